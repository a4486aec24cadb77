"""A shader node group that applies one map, in EEVEE and in Cycles."""

import bpy

from ...blender.data.node_trees import Value, add_node, calculate, calculate_vector, spread_out
from ...blender.data.stored_maps import PROPERTY, StoredMap
from ...core.maps.record import MapRecord

NAME = "Directional AO"


def new_group(stored: StoredMap) -> bpy.types.NodeTree:
    """Color comes out darkened by the AO, and Normal bent towards the open sky."""
    tree = bpy.data.node_groups.new(NAME, "ShaderNodeTree")
    tree[PROPERTY] = stored.record.to_json()
    _declare_sockets(tree)
    given = add_node(tree, "NodeGroupInput").outputs
    smooth = add_node(tree, "NewGeometry").outputs["Normal"]
    unlinked = calculate(
        tree, "LESS_THAN", calculate_vector(tree, "DOT_PRODUCT", *[given["Normal"]] * 2), 1e-4
    )
    normal = calculate_vector(tree, "MULTIPLY_ADD", smooth, unlinked, given["Normal"])

    color, ao = _read_map(tree, stored)
    bent = smooth if stored.record.target == "vertex-occlusion" else _decode(tree, color, stored.record)
    # Only a texture has the normal map baked in.
    change = calculate_vector(tree, "SUBTRACT", bent, normal if stored.image else smooth)
    bent = calculate_vector(
        tree, "NORMALIZE", calculate_vector(tree, "MULTIPLY_ADD", change, given["Bend"], normal)
    )
    factor = calculate(tree, "MULTIPLY_ADD", calculate(tree, "SUBTRACT", ao, 1), given["AO Strength"], 1)
    darkened = calculate_vector(tree, "MULTIPLY", given["Color"], factor)

    add_node(tree, "NodeGroupOutput", darkened, bent, ao)
    spread_out(tree)
    return tree


def _declare_sockets(tree: bpy.types.NodeTree) -> None:
    def declare(side: str, kind: str, name: str, description: str) -> bpy.types.NodeTreeInterfaceSocket:
        return tree.interface.new_socket(
            name, description=description, in_out=side, socket_type=f"NodeSocket{kind}"
        )

    declare("INPUT", "Color", "Color", "The base color")
    declare("INPUT", "Vector", "Normal", "The normal without occlusion").hide_value = True
    for name, text in (("AO Strength", "darkens the color"), ("Bend", "turns the normal to the open sky")):
        share = declare("INPUT", "Float", name, f"How much the map {text}")
        share.default_value, share.min_value, share.max_value = 1, 0, 1
    declare("OUTPUT", "Color", "Color", "The base color, darkened")
    declare("OUTPUT", "Vector", "Normal", "The bent normal")
    declare("OUTPUT", "Float", "AO", "1 where the surface is open")


def _read_map(tree: bpy.types.NodeTree, stored: StoredMap) -> tuple[Value, Value]:
    if stored.image:
        uvs = add_node(tree, "UVMap", uv_map=stored.record.uv_layer).outputs[0]
        extension = "CLIP" if stored.image.source == "TILED" else "EXTEND"
        outputs = add_node(tree, "TexImage", uvs, image=stored.image, extension=extension).outputs
    else:
        outputs = add_node(tree, "VertexColor", layer_name=stored.record.attribute).outputs
    if stored.record.target == "vertex-occlusion":
        return None, calculate(tree, "SUBTRACT", 1, outputs["Color"])
    return outputs["Color"], outputs["Alpha"]


def _decode(tree: bpy.types.NodeTree, color: Value, record: MapRecord) -> Value:
    """Back to Blender's axes; its Normal Map node then knows each space."""
    centred = calculate_vector(tree, "SUBTRACT", color, (0.5, 0.5, 0.5))
    axes = [
        calculate_vector(tree, "DOT_PRODUCT", centred, column.tolist()) for column in record.encoding.matrix.T
    ]
    color = calculate_vector(tree, "ADD", add_node(tree, "CombineXYZ", *axes).outputs[0], (0.5, 0.5, 0.5))
    node = add_node(
        tree, "NormalMap", None, color, space=record.encoding.space.upper(), uv_map=record.uv_layer
    )
    return node.outputs[0]
