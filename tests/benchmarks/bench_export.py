"""The time to export a baked model: in this process, as the command does, and through a worker."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from directional_ao import BakeSettings, ExportSettings, bake, export
from directional_ao.bake_scripts.bake.plan.object_choice import choose_objects
from directional_ao.bake_scripts.blender.data.quiet import quiet
from directional_ao.bake_scripts.blender.models.opening import open_model
from directional_ao.bake_scripts.export.pipeline import bake_and_export

MODELS = Path(__file__).resolve().parents[3] / "shared" / "assets" / "models"
CASES = {
    "monobloc_chair/plastic_monobloc_chair_01_1k.gltf": 2048,
    "dutch_ship/dutch_ship_medium_1k.gltf": 1024,
    "fox/Fox.glb": 512,
}
TARGETS = {
    "Unity": {},
    "Unity, object space": {"space": "object"},
    "HDRP": {"pipeline": "hdrp"},
    "Unreal": {"to": "unreal"},
    "glTF": {"to": "gltf"},
}


def row(model, size, folder):
    open_model(MODELS / model)
    bake(choose_objects(), BakeSettings(size=size, quality="draft"))
    with quiet():
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "baked.blend"))
    start = time.perf_counter()
    export(choose_objects(), None, folder / "worker")
    seconds = [time.perf_counter() - start]
    for name, options in TARGETS.items():
        open_model(folder / "baked.blend")
        start = time.perf_counter()
        bake_and_export(choose_objects(), ExportSettings(**options), folder / name, None, disposable=True)
        seconds.append(time.perf_counter() - start)
    print(f"| {model.partition('/')[0]} | {size} | {' | '.join(f'{s:.1f}' for s in seconds)} |", flush=True)


if __name__ == "__main__":
    print(f"| Model | Map size | Unity, from Python (s) | {' (s) | '.join(TARGETS)} (s) |")
    print("|---" * (3 + len(TARGETS)) + "|")
    for model, size in CASES.items():
        with TemporaryDirectory() as folder:
            row(model, size, Path(folder).resolve())
