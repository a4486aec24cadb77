"""Leaving only the asset in the scene, for Blender's exporters. This spoils the open file."""

from collections.abc import Mapping
from typing import NamedTuple

import bpy
import numpy as np

from ...bake.plan.own_uv_layers import unused_name
from ...blender.data.arrays import read_colors
from ...blender.data.custom_properties import copy_properties
from ...blender.data.node_trees import feed
from ...blender.data.scratch import Scratch
from ...blender.materials.node_search import is_our_group, source_of
from ...blender.scene.snapshot import take_snapshots
from ...blender.scene.targets import has_shape_keys, make_target
from ...core.common.vectors import Floats, unit
from ...core.common.wording import quoted
from ...core.maps.encoding import Encoding
from ...core.maps.record import ATTRIBUTES
from ..job import ExportJob
from ..model.engine_mesh import write_colors
from ..model.exported_model import ExportedModel, ExportedObject, MaterialVariant
from ..model.members import find_members
from ..textures.map_conversion import convert_vertices
from .clips import gather_clips, warn_of_other_animation
from .conventions import follow_conventions
from .filtering import drop_our_properties, drop_unreadable_images
from .replacing import replace_object

MAP_ATTRIBUTE = ATTRIBUTES["vertex"]


class Staged(NamedTuple):
    materials: dict[MaterialVariant, bpy.types.Material]
    clips: list[str]
    unseen: list[bpy.types.Object]
    """Meshes that the engine is to load, but not to draw."""
    detail_levels: list[list[bpy.types.Object]]
    """Each family of LODs, finest first."""


def stage(
    job: ExportJob, model: ExportedModel, encodings: Mapping[str, Encoding], own_materials: bool
) -> Staged:
    """`encodings`, by space, are for vertex maps. Without `own_materials`, materials are bare names."""
    warnings, scene = job.report.warnings, bpy.context.scene
    for obj in [item.obj for item in model.objects if item.name not in scene.objects]:
        scene.collection.objects.link(obj)
    members = find_members([item.obj for item in model.objects], job.source.whole, warnings)
    if job.settings.animations:
        warn_of_other_animation([*(item.obj for item in model.objects), *members.helpers], warnings)
    materials = _make_materials(model, own_materials)
    _give_meshes(model, materials, encodings, warnings)

    kept = {item.obj: _with_mesh(item.obj, item.mesh) for item in model.objects}
    for item in model.objects:
        item.obj = kept[item.obj]
    kept |= {obj: _with_mesh(obj, _bare_mesh(obj)) for obj in members.colliders}
    kept |= {obj: replace_object(obj, None) if obj.type != "EMPTY" else obj for obj in members.pivots}
    kept |= {obj: obj.make_local() for obj in members.helpers}
    colliders = {kept[collider]: kept.get(owner) for collider, owner in members.colliders.items()}
    _keep_only(list(kept.values()), warnings)

    unseen, levels = follow_conventions(job, [item.obj for item in model.objects], colliders)
    for obj in set(bpy.data.objects) - set(scene.objects):
        obj.hide_render = True  # the glTF exporter follows children out of the scene
    drop_our_properties()
    drop_unreadable_images(materials.values(), warnings)
    return Staged(materials, gather_clips(job.settings.animations, warnings), unseen, levels)


def _make_materials(model: ExportedModel, own: bool) -> dict[MaterialVariant, bpy.types.Material]:
    for number, material in enumerate([each for each in bpy.data.materials if not each.library]):
        material.name = f"~{number}"
    materials = {}
    for variant, name in model.names.items():
        source = variant.stand_in or variant.material
        material = materials[variant] = source.copy() if own and source else bpy.data.materials.new(name)
        material.name = name
        if variant.material:
            copy_properties(variant.material, material)
        _bypass_our_groups(material)
    return materials


def _bypass_our_groups(material: bpy.types.Material) -> None:
    """Exporters cannot see through the group that shows a map in Blender."""
    tree = material.node_tree
    for socket in [link.to_socket for link in tree.links if is_our_group(link.from_node)] if tree else ():
        source = source_of(socket)
        tree.links.remove(socket.links[0])
        feed(socket, source)


def _give_meshes(
    model: ExportedModel,
    materials: Mapping[MaterialVariant, bpy.types.Material],
    encodings: Mapping[str, Encoding],
    warnings: list[str],
) -> None:
    """Objects that are alike in all that the engine gets share a mesh."""
    firsts: dict[object, ExportedObject] = {}
    for item in model.objects:
        first = firsts.setdefault(item if item.vertex_map else (item.rest.mesh, *item.variants), item)
        mesh = item.mesh = first.mesh
        if has_shape_keys(item.obj) and not getattr(mesh, "shape_keys", None):
            warnings.append(
                f'"{item.name}" lost its shape keys: under its modifiers they change its vertex count.'
            )
        if first != item:
            continue
        if item.vertex_map:
            colors = convert_vertices(item, item.vertex_map.record, encodings[item.variants[0].space])
            _put_colors_first(mesh, item.vertex_map.record.attribute, colors)
        mesh.materials.clear()
        for variant in item.variants:
            mesh.materials.append(materials[variant])
        mesh.polygons.foreach_set("material_index", item.slots)


def _put_colors_first(mesh: bpy.types.Mesh, baked: str, colors: Floats) -> None:
    """Engines read the first set. The artist's follow it."""
    own = {name: read_colors(mesh, name) for name in mesh.color_attributes.keys() if name != baked}  # noqa: SIM118
    while mesh.color_attributes:
        mesh.color_attributes.remove(mesh.color_attributes[0])
    for name, values in {unused_name(MAP_ATTRIBUTE, own): colors, **own}.items():
        write_colors(mesh, name, values)


def _bare_mesh(obj: bpy.types.Object) -> bpy.types.Mesh:
    """With its modifiers applied, and no materials, which an engine would make assets of."""
    scratch = Scratch()
    target = make_target(obj, take_snapshots([obj], scratch)[obj], scratch)
    mesh = target.mesh if target else bpy.data.meshes.new(obj.name)
    mesh.materials.clear()
    return mesh


def _with_mesh(obj: bpy.types.Object, mesh: bpy.types.Mesh) -> bpy.types.Object:
    """The object, or one in its place, that shows this mesh under no modifier but its rigs."""
    data = obj.data
    if data and data != mesh:
        name = data.name
        copy_properties(data, mesh)
        if not data.library:
            data.name = "~"
        mesh.name = mesh.name if name.startswith("~") and mesh.users else name
    obj = obj.make_local() if obj.type == "MESH" else replace_object(obj, mesh)
    obj.data = mesh
    if not data:
        mesh.name = obj.name
    for slot in obj.material_slots:
        slot.link = "DATA"
    for modifier in list(obj.modifiers):
        if modifier.type == "ARMATURE" and modifier.show_render:
            modifier.show_viewport = True
        else:
            obj.modifiers.remove(modifier)
    return obj


def _keep_only(objects: list[bpy.types.Object], warnings: list[str]) -> None:
    root = bpy.context.scene.collection
    for members in (root.children, root.objects):
        for member in list(members):
            members.unlink(member)
    for obj in objects:
        root.objects.link(obj)
        obj.hide_viewport, obj.hide_render, obj.instance_type = False, False, "NONE"
        if obj.type == "ARMATURE":
            obj.data.pose_position = "POSE"  # or its actions would export as standing still
    bpy.context.view_layer.update()
    if sheared := [obj for obj in objects if obj.parent and _is_sheared(obj)]:
        for obj, matrix in [(obj, obj.matrix_world.copy()) for obj in sheared]:
            obj.parent, obj.matrix_world = None, matrix
        names = quoted([obj.name for obj in sheared])
        warnings.append(
            f"Model files cannot hold the shear between {names} and the parent, so that link was cut."
        )


def _is_sheared(obj: bpy.types.Object) -> bool:
    """Model files hold a location, a rotation and a scale, and no more."""
    axes = unit(np.array(obj.matrix_local)[:3, :3].T)
    return bool(np.abs(np.triu(axes @ axes.T, 1)).max() > 1e-3)
