"""Planning and storing bakes in tests, and scenes that need either."""

from typing import NamedTuple

import bpy
import numpy as np
from directional_ao.bake_scripts.bake.pipeline import bake
from directional_ao.bake_scripts.bake.plan.planner import plan_bake
from directional_ao.bake_scripts.bake.results.mesh_holders import copy_bake
from directional_ao.bake_scripts.bake.settings import BakeSettings
from directional_ao.bake_scripts.blender.data.arrays import read_pixels, read_uvs
from directional_ao.bake_scripts.blender.data.scratch import Scratch
from directional_ao.bake_scripts.blender.data.stored_maps import stored_maps
from directional_ao.bake_scripts.blender.scene.snapshot import take_snapshots
from directional_ao.bake_scripts.blender.scene.targets import make_target
from directional_ao.bake_scripts.core.common.vectors import transform_points

from .baking import bilinear
from .scenes import UNIT_UVS, add_mesh, add_quad

QUICK = {"size": 32, "quality": "draft", "distance": "none"}


class Planned(NamedTuple):
    """What outlives a plan's meshes."""

    maps: list
    occluders: list[set[str]]
    """The names that each map sees."""
    notes: list[str]
    warnings: list[str]

    @property
    def receiver(self):
        (only,) = (receiver for each in self.maps for receiver in each.receivers)
        return only


def planned(objects, **options):
    with plan_bake(objects, BakeSettings(**{"size": 256, **options})) as plan:
        pairs = [
            (each, {o.name for o in group.occluders.members})
            for group in plan.occluder_groups
            for each in group.maps
        ]
    return Planned(*map(list, zip(*pairs, strict=True)), plan.notes, plan.warnings)


def quick_bake(objects, folder=None, **options):
    return bake(objects, BakeSettings(**{**QUICK, **options}), folder)


def ao_near(obj, point):
    """The stored map's AO in the middle of the upward triangle nearest to a point, as an engine reads it."""
    (stored,) = stored_maps(obj)
    with Scratch() as scratch:
        target = make_target(obj, take_snapshots([obj], scratch)[obj], scratch)
        vertices, corners = target.triangles
        a, b, c = target.points[vertices.T]
        distances = np.linalg.norm((a + b + c) / 3 - point, axis=1)
        nearest = np.argmin(np.where(np.cross(b - a, c - a)[:, 2] > 0, distances, np.inf))
        if stored.baked_mesh:
            assert copy_bake(stored, target.mesh)
        uv = read_uvs(target.mesh, stored.record.uv_layer)[corners[nearest]].mean(axis=0)
    return bilinear(read_pixels(stored.image), [uv])[0, 3]


def world_points(part):
    return transform_points(part.positions, part.matrix)


def add_quads(name, uv_offsets, uv_scale=1.0):
    """Unit squares in one mesh, 20 apart along x, each with its UVs moved by an offset."""
    vertices = [(u - 0.5 + 20 * index, v - 0.5, 0) for index in range(len(uv_offsets)) for u, v in UNIT_UVS]
    uvs = np.array(UNIT_UVS) * uv_scale + np.array(uv_offsets)[:, None]
    return add_mesh(name, vertices, np.arange(len(vertices)).reshape(-1, 4), uvs)


def add_lid(x=0.0):
    """Leaves next to no sky to a unit square under it."""
    return add_quad("Lid", size=8, location=(x, 0, 0.2))


def add_duplicate(obj, x):
    duplicate = obj.copy()
    duplicate.location.x = x
    bpy.context.scene.collection.objects.link(duplicate)
    return duplicate


def add_collection(name, *objects, in_scene=True):
    collection = bpy.data.collections.new(name)
    for obj in objects:
        obj.users_collection[0].objects.unlink(obj)
        collection.objects.link(obj)
    if in_scene:
        bpy.context.scene.collection.children.link(collection)
    return collection


def add_instancer(name, collection):
    empty = bpy.data.objects.new(name, None)
    empty.instance_type, empty.instance_collection = "COLLECTION", collection
    bpy.context.scene.collection.objects.link(empty)
    return empty


def add_rig(obj):
    """One bone that moves the whole mesh."""
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    obj.vertex_groups.new(name="Bone").add(range(len(obj.data.vertices)), 1, "REPLACE")
    obj.modifiers.new("Armature", "ARMATURE").object = rig
    return rig


def textured_material(name, image=None):
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    tree = material.node_tree
    tree.nodes.active = node = tree.nodes.new("ShaderNodeTexImage")
    node.image = image or bpy.data.images.new(name, 4, 4)
    tree.links.new(node.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    return material


def give_materials(obj, *materials):
    """One for each face."""
    for index, material in enumerate(materials):
        obj.data.materials.append(material)
        obj.data.polygons[index].material_index = index


def enter_edit_mode(obj):
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")


def link_from_library(obj, path):
    """Move an object into a library, and link it back."""
    name = obj.name
    bpy.data.libraries.write(str(path), {obj})
    bpy.data.batch_remove([obj, obj.data])
    with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
        wanted.objects = [name]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    return wanted.objects[0]


def save_and_reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


def file_state():
    """Everything that an artist would miss."""
    kinds = ("objects", "meshes", "materials", "images", "scenes", "collections", "shape_keys", "node_groups")
    layer = bpy.context.view_layer
    return {
        **{kind: [(block.name, block.users) for block in getattr(bpy.data, kind)] for kind in kinds},
        "selected": [obj.name for obj in bpy.context.selected_objects],
        "active": layer.objects.active,
        "mode": bpy.context.mode,
        "engine": bpy.context.scene.render.engine,
        "attributes": [mesh.attributes.keys() for mesh in bpy.data.meshes],
        "properties": [list(obj.keys()) for obj in bpy.data.objects],
    }
