"""What the Bake button adds to a bake, and how long it holds the window."""

import time

import bpy
import directional_ao
from directional_ao.addon.bake.operators import BakeOperator
from directional_ao.addon.common import jobs
from directional_ao.addon.common.selection import selected_targets


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def build_scene(subdivisions):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=subdivisions, y_subdivisions=subdivisions, size=4)
    bpy.context.object.location.z = -1
    bpy.ops.mesh.primitive_monkey_add()
    bpy.context.scene.directional_ao.size_menu = "1024"


def freeze_and_cancel():
    job = jobs.running = jobs.RunningJob("Bake")
    freeze = seconds(BakeOperator().start, bpy.context, job.worker)
    while job.done < 0.1 and not job.worker.poll(job.progress):
        time.sleep(0.01)
    return freeze, seconds(jobs.stop)


def main():
    directional_ao.register()
    rows = []
    for subdivisions in (10, 1000):
        build_scene(subdivisions)
        freeze, cancel = freeze_and_cancel()
        settings = directional_ao.BakeSettings(size=1024)
        in_python = seconds(directional_ao.bake, selected_targets(bpy.context), settings)
        button = seconds(bpy.ops.directional_ao.bake)
        times = " | ".join(f"{each:.2f} s" for each in (in_python, button, freeze, cancel))
        rows.append(f"| {2 * subdivisions**2 + 968:,} | {times} |")
    directional_ao.unregister()
    print("| Triangles in the scene | `bake()`, 1024 px | Bake button | Window held at the click | Cancel |")
    print("|---|---|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
