"""Reading an FBX with ufbx, in a process of its own: its Python binding miscounts references, and crashes."""

import gc
import json
import os
import subprocess
import sys


def read_fbx(path):
    return json.loads(
        subprocess.run([sys.executable, "-P", __file__, path], capture_output=True, check=True).stdout
    )


def _columns(matrix):
    return [list(column) for column in (matrix.c0, matrix.c1, matrix.c2, matrix.c3)]


def _corners(attribute):
    values = [list(value) for value in attribute.values]
    return [values[index] for index in attribute.indices]


def _node(node):
    return {
        "parent": node.parent.name,
        "kind": type(node.attrib).__name__,
        "place": list(node.node_to_world.c3),
        "properties": {each.name: each.value_str or each.value_vec4[0] for each in node.props.props},
    }


def _take(stack):
    """Its length, and the first and last value of each curve that changes, by its element's name."""
    curves = [
        (each.element.name, curve) for each in stack.layers[0].anim_props for curve in each.anim_value.curves
    ]
    ends = [(name, [key.value for key in curve.keyframes]) for name, curve in curves if curve]
    moves = {name: [values[0], values[-1]] for name, values in ends if abs(values[-1] - values[0]) > 0.01}
    return {
        "seconds": stack.time_end - stack.time_begin,
        "moves": moves,
        "keyed": sorted({name for name, _ in ends}),
    }


def _mesh(node):
    mesh = node.mesh
    clusters = [cluster for skin in mesh.skin_deformers for cluster in skin.clusters]
    vectors = mesh.vertex_position, mesh.vertex_normal, mesh.vertex_tangent, mesh.vertex_bitangent
    materials = [material.name for material in node.materials]
    return {
        "parent": node.parent.name,
        "columns": _columns(node.geometry_to_world),
        "visible": node.visible,
        "sides": [face.num_indices for face in mesh.faces],
        "vectors": [_corners(attribute) for attribute in vectors],
        "uvs": [_corners(each.vertex_uv) for each in mesh.uv_sets],
        "colors": _corners(mesh.vertex_color) if mesh.vertex_color.exists else [],
        "materials": [materials[slot] for slot in mesh.face_material] if materials else [],
        "weighted_share": sum(cluster.num_weights for cluster in clusters) / mesh.num_vertices,
        "poses": [_columns(cluster.bone_node.node_to_world) for cluster in clusters],
        "bind_poses": [_columns(cluster.bind_to_world) for cluster in clusters],
        "shapes": [channel.name for each in mesh.blend_deformers for channel in each.channels],
    }


if __name__ == "__main__":
    gc.disable()
    import ufbx

    scene = ufbx.load_file(sys.argv[1])
    spare_references = list(scene.elements) * 1000
    meshes = {node.name: _mesh(node) for node in scene.nodes if node.mesh}
    nodes = {node.name: _node(node) for node in scene.nodes if node.parent}
    takes = {stack.name: _take(stack) for stack in scene.anim_stacks}
    print(json.dumps({"meshes": meshes, "nodes": nodes, "takes": takes}), flush=True)
    os._exit(0)
