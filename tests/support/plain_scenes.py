"""Scenes reduced to what a reference tracer understands."""

import bpy
import numpy as np
from directional_ao.bake_scripts.bake.plan.object_choice import choose_objects
from directional_ao.bake_scripts.bake.plan.planner import plan_bake
from directional_ao.bake_scripts.bake.settings import BakeSettings
from directional_ao.bake_scripts.blender.data.arrays import write_uvs


def add(name, mesh):
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def make_plain(name, uv=""):
    """The open scene in world space with no materials. The named object has one layer, "UVMap"."""
    settings = BakeSettings(uv=uv, texture_set="object", space="object")
    with plan_bake([bpy.data.objects[name]], settings) as plan:
        (map_plan,) = plan.occluder_groups[0].maps
        part = map_plan.receivers[0].part
        meshes = [(name, map_plan.receivers[0].mesh.copy(), part.matrix)]
        for occluder in plan.occluder_groups[0].occluders.members:
            others = [
                m for m in occluder.matrices if occluder.name != name or not np.allclose(m, part.matrix)
            ]
            meshes += [("Occluder", occluder.mesh.copy(), matrix) for matrix in others]
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.materials, *bpy.data.images])
    for each, mesh, matrix in meshes:
        mesh.materials.clear()
        add(each, mesh).matrix_world = matrix.T.tolist()
    target, uvs = meshes[0][1], np.zeros((len(meshes[0][1].loops), 2))
    uvs[part.corners] = part.uvs
    while target.uv_layers:
        target.uv_layers.remove(target.uv_layers[0])
    write_uvs(target, "UVMap", uvs)
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.transform_apply()
    assert choose_objects([name])
