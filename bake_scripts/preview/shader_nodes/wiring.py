"""Putting the node group between a material's shader and its inputs. No node of the artist's is removed."""

from collections.abc import Sequence

import bpy
from bpy.types import Material, MaterialSlot, Node, NodeSocket, NodeTree, Object

from ...blender.data.node_trees import add_node, feed
from ...blender.data.stored_maps import StoredMap, is_linked, stored_maps
from ...blender.materials.node_search import is_our_group, principled, surface_nodes
from .node_group import NAME, new_group

PASSED_THROUGH = ("Color", "Normal")
SHARES = ("AO Strength", "Bend")


def has_nodes(material: Material | None) -> bool:
    return bool(material and material.node_tree and any(map(is_our_group, material.node_tree.nodes)))


def add_nodes(objects: Sequence[Object]) -> tuple[list[Material], list[str]]:
    """Wire each object's maps into its materials. Returns those, and why any other was left as it is."""
    problems: list[str] = []
    users: dict[tuple[Material | None, object], tuple[StoredMap, list[MaterialSlot]]] = {}
    for obj in objects:
        maps = stored_maps(obj)
        if is_linked(obj) or any(stored.baked_mesh for stored in maps):
            problems.append(
                f'"{obj.name}" has its map on a copy. Make it a plain local mesh, and bake again.'
            )
            continue
        if not obj.material_slots:
            obj.data.materials.append(None)
        for index, slot in enumerate(obj.material_slots):
            stored = next((each for each in maps if each.slots is None or index in each.slots), None)
            if stored and slot.material and not _shader(slot.material):
                problems.append(
                    f'"{slot.material.name}" has no Principled or Diffuse BSDF outside of groups.'
                )
            elif stored:
                users.setdefault((slot.material, (stored.image, stored.record)), (stored, []))[1].append(slot)
    trees: dict[object, NodeTree] = {}
    wired = []
    for (material, key), (stored, slots) in users.items():
        trees[key] = trees.get(key) or new_group(stored)
        wired.append(_own_material(material, slots))
        _insert(wired[-1], trees[key])
    return wired, list(dict.fromkeys(problems))


def remove_nodes(material: Material) -> None:
    """Join again whatever the group stood between."""
    tree = material.node_tree
    for node in list(filter(is_our_group, tree.nodes)):
        for name in PASSED_THROUGH:
            for socket in [link.to_socket for link in node.outputs[name].links]:
                _hand_over(node.inputs[name], socket)
        group = node.node_tree
        tree.nodes.remove(node)
        if not group.users:
            bpy.data.node_groups.remove(group)


def _shader(material: Material) -> Node | None:
    nodes = [principled(material), *(node for node in surface_nodes(material) if node.type == "BSDF_DIFFUSE")]
    return next((node for node in nodes if node and node.id_data == material.node_tree), None)


def _own_material(material: Material | None, slots: list[MaterialSlot]) -> Material:
    """A material that only these slots use, since it can hold only one map: the same one, or a copy."""
    ours = {(slot.id_data, slot.slot_index) for slot in slots}
    if material and not is_linked(material):
        every = (slot for obj in bpy.data.objects for slot in obj.material_slots if slot.material == material)
        if all((slot.id_data, slot.slot_index) in ours for slot in every):
            return material
    own = material.copy() if material else bpy.data.materials.new(slots[0].id_data.name)
    if bpy.app.version < (5, 0):
        own.use_nodes = True
    for slot in slots:
        if slot.id_data.data.users > 1 or is_linked(slot.id_data.data):
            slot.link = "OBJECT"
        slot.material = own
    return own


def _insert(material: Material, group: NodeTree) -> None:
    earlier = next(filter(is_our_group, material.node_tree.nodes), None)
    shares = {name: earlier.inputs[name].default_value for name in SHARES} if earlier else {}
    remove_nodes(material)
    shader = _shader(material)
    assert shader
    node = add_node(material.node_tree, "Group", node_tree=group, label=NAME, width=180)
    node.parent, node.location = shader.parent, (shader.location.x - 210, shader.location.y + 230)
    for name, value in shares.items():
        node.inputs[name].default_value = value
    for name, socket in zip(PASSED_THROUGH, (shader.inputs[0], shader.inputs["Normal"]), strict=True):
        _hand_over(socket, node.inputs[name])
        feed(socket, node.outputs[name])


def _hand_over(source: NodeSocket, target: NodeSocket) -> None:
    """Give one input the link and the color of another."""
    if source.type == target.type == "RGBA":
        target.default_value = source.default_value
    for link in source.links:
        source.id_data.links.new(link.from_socket, target).is_muted = link.is_muted
