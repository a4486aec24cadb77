"""Leaving only the export in the scene, for Blender's exporters."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..errors import DiraoError
from ..maps.encoding import Encoding
from ..maps.record import ATTRIBUTES
from ..maps.vectors import unit
from ..scene.opening import last_line, require_addon
from ..scene.quiet import quiet
from .conversion import convert_vertices
from .meshes import write_colors
from .model import Finish, Model, Piece, armatures

MAP_ATTRIBUTE = ATTRIBUTES["vertex"]


def stage(model: Model, encodings: dict[str, Encoding], own_materials: bool) -> dict[Finish, str]:
    """Give the objects their meshes and materials, and return the materials' names, which Blender may cut.

    `encodings`, by space, are for maps in the vertices. Without `own_materials`, materials are bare names.
    """
    materials = _make_materials(model, own_materials)
    meshes: dict[object, bpy.types.Mesh] = {}
    for piece in model.pieces:
        if piece.vertex_map:
            colors = convert_vertices(piece, piece.vertex_map.record, encodings[piece.finishes[0].space])
            while piece.mesh.color_attributes:  # engines read one
                piece.mesh.color_attributes.remove(piece.mesh.color_attributes[0])
            write_colors(piece.mesh, MAP_ATTRIBUTE, colors)
        twins = piece if piece.vertex_map else (piece.rest.mesh, *piece.finishes)
        piece.mesh = meshes.setdefault(twins, piece.mesh)
        _dress(piece, [materials[finish] for finish in piece.finishes])
    _keep_only([piece.obj for piece in model.pieces])
    return {finish: material.name for finish, material in materials.items()}


def _make_materials(model: Model, own: bool) -> dict[Finish, bpy.types.Material]:
    for number, material in enumerate([each for each in bpy.data.materials if not each.library]):
        material.name = f"~{number}"
    materials = {}
    for finish, name in model.names.items():
        materials[finish] = (
            finish.material.copy() if own and finish.material else bpy.data.materials.new(name)
        )
        materials[finish].name = name
    return materials


def _dress(piece: Piece, materials: list[bpy.types.Material]) -> None:
    mesh, name = piece.mesh, piece.obj.data.name if piece.obj.data else piece.name
    mesh.materials.clear()
    for material in materials:
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", piece.slots)
    mesh.uv_layers.active = mesh.uv_layers[piece.tangent_layer]
    if piece.obj.library:  # or the FBX would add the library to its name
        piece.obj = piece.obj.make_local()
    if piece.obj.type != "MESH":
        piece.obj = _mesh_object(piece.obj, mesh)
    elif not piece.obj.data.library and piece.obj.data != mesh:
        piece.obj.data.name = "~"
    piece.obj.data, mesh.name = mesh, name
    for slot in piece.obj.material_slots:
        slot.link = "DATA"
    for modifier in list(piece.obj.modifiers):
        if modifier.type == "ARMATURE" and modifier.show_render:
            modifier.show_viewport = True
        else:
            piece.obj.modifiers.remove(modifier)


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


def run_exporter(operator: Callable[..., set[str]], suffix: str, **options: Any) -> bytes:
    require_addon(suffix)
    with TemporaryDirectory() as folder:
        path = Path(folder, f"model{suffix}")
        try:
            with quiet():
                operator(filepath=str(path), **options)
        except RuntimeError as error:
            raise DiraoError(
                f"Blender could not write the {suffix[1:].upper()}: {last_line(error)}."
            ) from error
        return path.read_bytes()
