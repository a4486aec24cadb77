"""How the bake agrees with the Flight Helmet's own AO, and what it loses by not tracing mapped normals."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from directional_ao.bake_scripts.bake.pipeline import bake_maps
from directional_ao.bake_scripts.bake.plan.planner import plan_bake
from directional_ao.bake_scripts.bake.settings import BakeSettings
from directional_ao.bake_scripts.bake.sources.normal_offsets import read_normal_offsets
from directional_ao.bake_scripts.bake.tracer.devices import CPU
from directional_ao.bake_scripts.bake.tracer.skies import RayLimit
from directional_ao.bake_scripts.bake.tracer.tracer import Tracer
from directional_ao.bake_scripts.blender.data.arrays import read_part
from directional_ao.bake_scripts.blender.data.image_files import read_image
from directional_ao.bake_scripts.blender.models.opening import open_model
from directional_ao.bake_scripts.core.geometry.probes import facing
from directional_ao.bake_scripts.core.maps.occlusion_map import OFFSET_STEP, leaned
from directional_ao.bake_scripts.core.sampling.occlusion import Budget, moments
from directional_ao.bake_scripts.core.uv.raster import coverage, spans
from directional_ao.bake_scripts.core.uv.texel_map import TexelMap
from measuring import MODELS, row, table

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.reference import rms
from support.scenes import angle_between

HELMET = MODELS / "flight_helmet" / "FlightHelmet.gltf"
POINTS, RAYS = 2000, 1024


def against_the_author(folder):
    table("Part", "At the defaults", "Where ours sees the sky", "Within 6 cm, ignoring backfaces")
    open_model(HELMET)
    for obj in [obj for obj in bpy.data.objects if obj.type == "MESH"]:
        texture_set = obj.active_material.name.replace("HoseMat", "RubberWoodMat")
        path = HELMET.with_name(f"FlightHelmet_Materials_{texture_set}_OcclusionRoughMetal.png")
        theirs = read_image(path)[..., 0]
        size = theirs.shape[::-1]
        plain, short = (
            read_image(bake_maps([obj], BakeSettings(size=size, uv="UVMap", **more), folder).maps[0].path)[
                ..., 3
            ]
            for more in ({}, {"distance": 0.06, "ignore_backfaces": True})
        )
        uvs = read_part(obj.name, obj.data, np.eye(4), "UVMap").uvs
        used = coverage(spans((uvs - np.floor(uvs.mean(axis=1, keepdims=True))) * size, *size), *size) > 0
        cases = (plain, used), (plain, used & (plain > 0.05)), (short, used)
        row(obj.name, *(f"{np.corrcoef(ours[mask], theirs[mask])[0, 1]:.2f}" for ours, mask in cases))


def against_tracing_mapped_normals():
    table("Object", "Lean of the normal map, rms", "AO rms", "Angle rms", "Ignoring the map")
    for model, name in (
        (HELMET, "LeatherParts_low"),
        (MODELS / "monobloc_chair/plastic_monobloc_chair_01_1k.gltf", "plastic_monobloc_chair_01"),
        (MODELS / "dutch_ship/dutch_ship_medium_1k.gltf", "dutch_ship_medium_hull"),
    ):
        open_model(model)
        settings = BakeSettings(size=1024)
        with plan_bake([bpy.data.objects[name]], settings) as plan, Tracer(CPU) as tracer:
            receivers = plan.occluder_groups[0].maps[0].receivers
            surface = TexelMap([receiver.part for receiver in receivers], *settings.size)
            samples = np.random.default_rng(0).choice(np.flatnonzero(surface.blocks.patches >= 0), POINTS)
            normal_offsets = (
                read_normal_offsets(surface, surface.normals(), receivers, CPU).reshape(3, -1)[:, samples]
                * OFFSET_STEP
            )
            probes = surface.probes(samples)
            trace = partial(tracer.trace, plan.occluder_groups[0].occluders, RayLimit())
            smooth = planes(trace(probes, Budget(RAYS)))
            ao, mapped = leaned(smooth[:3], smooth[3], probes.normals.T, normal_offsets)
            faces, normals = facing(probes.face_normals, mapped.T)
            traced = planes(trace(replace(probes, face_normals=faces, normals=normals), Budget(RAYS)))
        truth, lit = moments(traced[:3], traced[3], normals.T).T, traced[3] > 0.1
        errors = [
            (rms(each - traced[3]), rms(angle_between(moments(smooth[:3], each, normal).T, truth)[lit]))
            for each, normal in ((ao.clip(0, 1), mapped), (smooth[3], probes.normals.T))
        ]
        lean = f"{rms(angle_between(normals, probes.normals)):.0f}°"
        row(name, lean, f"{errors[0][0]:.3f}", f"{errors[0][1]:.1f}°", "{:.3f}, {:.1f}°".format(*errors[1]))


def planes(found):
    return np.vstack([found.sky.residuals, found.ao])


if MODELS.is_dir():
    with TemporaryDirectory() as temporary:
        against_the_author(Path(temporary))
    against_tracing_mapped_normals()
