"""The time from an open scene to a plan: the snapshot, judging UVs and unwrapping."""

import time
from pathlib import Path

import bpy
import numpy as np
from directional_ao.bake_scripts.bake.plan.object_choice import choose_objects
from directional_ao.bake_scripts.bake.plan.planner import plan_bake
from directional_ao.bake_scripts.bake.settings import BakeSettings
from directional_ao.bake_scripts.blender.models.opening import open_model
from directional_ao.bake_scripts.core.uv.raster import signed_areas

MODELS = Path(__file__).resolve().parents[3] / "shared" / "assets" / "models"
SHIP = MODELS / "dutch_ship" / "dutch_ship_medium_1k.gltf"
HELMET = MODELS / "flight_helmet" / "FlightHelmet.gltf"


def row(label, objects, **options):
    start = time.process_time()
    with plan_bake(objects, BakeSettings(**options)) as plan:
        parts = [[r.part for r in each.receivers] for group in plan.occluder_groups for each in group.maps]
    seconds = time.process_time() - start
    used = np.mean([sum(np.abs(signed_areas(part.uvs)).sum() for part in each) for each in parts])
    triangles = sum(len(part.vertices) for each in parts for part in each)
    print(f"| {label} | {triangles:,} | {seconds:.2f} | {used:.0%} |", flush=True)


def tori(count, segments, uvs):
    """Rings with 2 * segments² triangles each."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.mesh.primitive_grid_add(
        x_subdivisions=segments, y_subdivisions=segments, size=2 * np.pi, calc_uvs=uvs
    )
    first = bpy.context.object
    flat = np.empty(len(first.data.vertices) * 3, np.float32)
    first.data.vertices.foreach_get("co", flat)
    u, v, _ = flat.reshape(-1, 3).T
    radius = 1 + 0.3 * np.cos(v)
    first.data.vertices.foreach_set(
        "co", np.c_[radius * np.cos(u), radius * np.sin(u), 0.3 * np.sin(v)].ravel()
    )
    for index in range(1, count):
        ring = bpy.data.objects.new(f"Ring{index}", first.data.copy())
        ring.location.z = index
        bpy.context.scene.collection.objects.link(ring)
    return choose_objects()


def main():
    print("| Scene | Target triangles | CPU seconds | Map used |\n|---|---|---|---|")
    if MODELS.is_dir():
        open_model(HELMET)
        row("Helmet, the leather on its own UVs", choose_objects(["LeatherParts_low"]), uv="UVMap")
        row("Helmet, no options", choose_objects())
        open_model(SHIP)
        row("Ship, no options", choose_objects())
        row("Ship, one new atlas", choose_objects(), texture_set="atlas")
    row("200 objects with fit UVs", tori(200, 16, uvs=True))
    row("200 objects, one new atlas", choose_objects(), texture_set="atlas")
    row("200 objects, a new layer each", tori(200, 16, uvs=False))
    row("2,000 objects with fit UVs", tori(2000, 16, uvs=True))
    for segments in (316, 1000):
        row("One object with fit UVs", tori(1, segments, uvs=True))
        row("One object, a new layer", tori(1, segments, uvs=False))


if __name__ == "__main__":
    main()
