"""Where an object keeps its shaded particles.

Its own points take attributes directly. Generated points and instances get them from a last modifier.
A particle system can hold no attributes, so it gets a companion object of spheres.
"""

from typing import Any

import bpy
import numpy as np

from ...blender.data.node_trees import add_node, empty_tree
from ...core.common.vectors import Floats
from .attributes import AO, COLOR, FACTOR, TYPES, remove_attributes, write_attributes
from .nodes import RESULTS_NODE, spheres_tree, transfer_tree
from .sources import SYSTEM, Source

NAME = "Directional AO Particles"
COMPANION = "dirao_particle_systems"

Values = dict[str, Floats]


def store_results(obj: bpy.types.Object, results: list[tuple[Source, Values]]) -> None:
    systems = [result for result in results if result[0].kind == SYSTEM]
    geometry = [result for result in results if result[0].kind != SYSTEM]
    _remove_modifier(obj)
    if systems:
        _store_in_companion(obj, systems)
    if len(geometry) == 1 and _is_own_data(obj):
        write_attributes(obj.data, _on_every_vertex(*geometry[0]))
    elif geometry:
        holder = bpy.data.objects.new(f"{obj.name} Shading", _results_mesh(obj, geometry))
        colors = {source.kind: source.color_name for source, _ in geometry}
        obj.modifiers.new(NAME, "NODES").node_group = transfer_tree(NAME, holder, colors)


def clear_results(obj: bpy.types.Object) -> None:
    _remove_modifier(obj)
    if companion := companion_of(obj):
        mesh = companion.data
        bpy.data.objects.remove(companion)
        _remove_if_unused(mesh)
    obj.pop(COMPANION, None)
    if obj.type in ("MESH", "POINTCLOUD") and obj.data.is_editable and not obj.data.override_library:
        remove_attributes(obj.data)


def results_data(obj: bpy.types.Object) -> Any:
    """The mesh or point cloud that has the object's shaded particles, in its space; None if it has none."""
    if modifier := _modifier(obj):
        holder = modifier.node_group.nodes[RESULTS_NODE].inputs["Object"].default_value
        return holder and holder.data
    is_shaded = obj.type in ("MESH", "POINTCLOUD") and all(name in obj.data.attributes for name in TYPES)
    return obj.data if is_shaded else None


def has_shaded_instances(obj: bpy.types.Object) -> bool:
    nodes = modifier.node_group.nodes if (modifier := _modifier(obj)) else ()
    return any(getattr(node, "domain", "") == "INSTANCE" for node in nodes)


def companion_of(obj: bpy.types.Object) -> bpy.types.Object | None:
    """A duplicated emitter inherits the pointer, but not the companion."""
    companion = obj.get(COMPANION)
    return companion if companion and companion.parent == obj and companion.users_collection else None


def _is_own_data(obj: bpy.types.Object) -> bool:
    data = obj.data
    alone = data.users - data.use_fake_user == 1 and not data.library and not data.override_library
    return obj.type in ("MESH", "POINTCLOUD") and alone and not obj.modifiers


def _on_every_vertex(source: Source, values: Values) -> Values:
    """The vertices of faces count as white and open."""
    if source.loose is None:
        return values
    filled: Values = {}
    for name, array in values.items():
        filled[name] = np.full((len(source.loose), *array.shape[1:]), name in (FACTOR, COLOR, AO), np.float32)
        filled[name][source.loose] = array
    return filled


def _results_mesh(obj: bpy.types.Object, results: list[tuple[Source, Values]]) -> bpy.types.Mesh:
    anchors = np.concatenate([source.anchors for source, _ in results], dtype=np.float32)
    mesh = bpy.data.meshes.new(f"{obj.name} Shading")
    mesh.vertices.add(len(anchors))
    mesh.attributes["position"].data.foreach_set("vector", anchors.ravel())
    write_attributes(mesh, {name: np.concatenate([v[name] for _, v in results]) for name in results[0][1]})
    return mesh


def _store_in_companion(obj: bpy.types.Object, results: list[tuple[Source, Values]]) -> None:
    mesh = _results_mesh(obj, results)
    if companion := companion_of(obj):  # the artist may have given it a material or nodes
        old, companion.data = companion.data, mesh
        for material in old.materials:
            mesh.materials.append(material)
        _remove_if_unused(old)
        return
    companion = obj[COMPANION] = bpy.data.objects.new(f"{obj.name} Particles", mesh)
    companion.parent = obj
    companion.modifiers.new("Spheres", "NODES").node_group = spheres_tree(f"{NAME} Spheres", _material())
    editable = [collection for collection in obj.users_collection if collection.is_editable]
    (editable[0] if editable else bpy.context.scene.collection).objects.link(companion)


def _material() -> bpy.types.Material:
    if material := bpy.data.materials.get(NAME):
        return material
    material = bpy.data.materials.new(NAME)
    tree = empty_tree(material)
    color = add_node(tree, "Attribute", attribute_name=COLOR, location=(-220, 0))
    surface = add_node(tree, "BsdfPrincipled", {"Base Color": color.outputs["Color"]})
    add_node(tree, "OutputMaterial", surface.outputs[0], location=(300, 0))
    return material


def _modifier(obj: bpy.types.Object) -> Any:
    for modifier in obj.modifiers:
        tree = getattr(modifier, "node_group", None)
        if tree and tree.name.startswith(NAME) and RESULTS_NODE in tree.nodes:
            return modifier
    return None


def _remove_modifier(obj: bpy.types.Object) -> None:
    if modifier := _modifier(obj):
        tree, mesh = modifier.node_group, results_data(obj)
        holder = tree.nodes[RESULTS_NODE].inputs["Object"].default_value
        obj.modifiers.remove(modifier)
        for block in (tree, holder, mesh):
            _remove_if_unused(block)


def _remove_if_unused(block: Any) -> None:
    if block and not block.users:
        bpy.data.batch_remove([block])
