"""Leaving only the export in the scene, for Blender's exporters."""

import bpy
import numpy as np
from mathutils import Matrix

from ...core.common.vectors import unit
from ...core.maps.encoding import Encoding
from ...core.maps.record import ATTRIBUTES
from ..textures.map_conversion import convert_vertices
from .engine_mesh import write_colors
from .exported_model import ExportedModel, ExportedObject, MaterialVariant, armatures

MAP_ATTRIBUTE = ATTRIBUTES["vertex"]


def prepare_scene(
    model: ExportedModel, encodings: dict[str, Encoding], own_materials: bool
) -> dict[MaterialVariant, str]:
    """Give the objects their meshes and materials, and return the materials' names, which Blender may cut.

    `encodings`, by space, are for maps in the vertices. Without `own_materials`, materials are bare names.
    """
    materials = _make_materials(model, own_materials)
    meshes: dict[object, bpy.types.Mesh] = {}
    for item in model.objects:
        if item.vertex_map:
            colors = convert_vertices(item, item.vertex_map.record, encodings[item.variants[0].space])
            while item.mesh.color_attributes:  # engines read one
                item.mesh.color_attributes.remove(item.mesh.color_attributes[0])
            write_colors(item.mesh, MAP_ATTRIBUTE, colors)
        twins = item if item.vertex_map else (item.rest.mesh, *item.variants)
        item.mesh = meshes.setdefault(twins, item.mesh)
        _assign_mesh_and_materials(item, [materials[variant] for variant in item.variants])
    _keep_only([item.obj for item in model.objects])
    return {variant: material.name for variant, material in materials.items()}


def _make_materials(model: ExportedModel, own: bool) -> dict[MaterialVariant, bpy.types.Material]:
    for number, material in enumerate([each for each in bpy.data.materials if not each.library]):
        material.name = f"~{number}"
    materials = {}
    for variant, name in model.names.items():
        materials[variant] = (
            variant.material.copy() if own and variant.material else bpy.data.materials.new(name)
        )
        materials[variant].name = name
    return materials


def _assign_mesh_and_materials(item: ExportedObject, materials: list[bpy.types.Material]) -> None:
    mesh, name = item.mesh, item.obj.data.name if item.obj.data else item.name
    mesh.materials.clear()
    for material in materials:
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", item.slots)
    mesh.uv_layers.active = mesh.uv_layers[item.tangent_layer]
    if item.obj.library:  # or the FBX would add the library to its name
        item.obj = item.obj.make_local()
    if item.obj.type != "MESH":
        item.obj = _mesh_object(item.obj, mesh)
    elif not item.obj.data.library and item.obj.data != mesh:
        item.obj.data.name = "~"
    item.obj.data, mesh.name = mesh, name
    for slot in item.obj.material_slots:
        slot.link = "DATA"
    for modifier in list(item.obj.modifiers):
        if modifier.type == "ARMATURE" and modifier.show_render:
            modifier.show_viewport = True
        else:
            item.obj.modifiers.remove(modifier)


def _mesh_object(original: bpy.types.Object, mesh: bpy.types.Mesh) -> bpy.types.Object:
    """An object cannot change its type, so a curve or a text is replaced."""
    name, original.name = original.name, "~"
    obj = bpy.data.objects.new(name, mesh)
    for setting in ("parent", "parent_type", "parent_bone", "matrix_parent_inverse", "matrix_basis"):
        setattr(obj, setting, getattr(original, setting))
    for child in original.children:
        inverse, child.parent = child.matrix_parent_inverse.copy(), obj
        child.matrix_parent_inverse = inverse
    return obj


def _keep_only(objects: list[bpy.types.Object]) -> None:
    """The objects stay, with their rigs and the empties above them."""
    kept = dict.fromkeys([*objects, *(rig for obj in objects for rig in armatures(obj))])
    for obj in list(kept):
        while (obj := obj.parent) and obj.type in ("EMPTY", "ARMATURE"):
            kept[obj] = None
    root = bpy.context.scene.collection
    for members in (root.children, root.objects):
        for member in list(members):
            members.unlink(member)
    for obj in kept:
        root.objects.link(obj)
        obj.hide_viewport, obj.instance_type = False, "NONE"
    bpy.context.view_layer.update()
    for obj in kept:
        if obj.parent and (obj.parent not in kept or _is_sheared(obj.matrix_local)):
            obj.parent, obj.matrix_world = None, obj.matrix_world.copy()
        if obj.type == "ARMATURE":
            obj.data.pose_position = "POSE"  # or its actions would export as standing still


def _is_sheared(matrix: Matrix) -> bool:
    """Model files hold a location, a rotation and a scale, and no more."""
    axes = unit(np.array(matrix)[:3, :3].T)
    return not np.allclose(axes @ axes.T, np.eye(3), atol=1e-3)


def unpose() -> None:
    """Put the scene's rigs in their rest pose, where their actions can still move them."""
    for rig in bpy.context.scene.objects:
        if rig.type == "ARMATURE":
            if rig.animation_data:
                rig.animation_data.use_tweak_mode = False
                rig.animation_data.action, rig.animation_data.use_nla = None, False
            for bone in rig.pose.bones:
                bone.matrix_basis = Matrix()
    bpy.context.view_layer.update()
