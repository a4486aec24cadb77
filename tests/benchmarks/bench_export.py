"""The time to export a baked model: in this process, as the command does, and through a worker."""

import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from directional_ao import BakeSettings, ExportSettings, bake, export
from directional_ao.bake_scripts.bake.plan.object_choice import choose_objects
from directional_ao.bake_scripts.blender.data.quiet import quiet
from directional_ao.bake_scripts.blender.models.opening import open_model
from directional_ao.bake_scripts.export.job import ExportSource
from directional_ao.bake_scripts.export.pipeline import bake_and_export
from directional_ao.bake_scripts.export.written_model import write_model

MODELS = Path(__file__).resolve().parents[3] / "shared" / "assets" / "models"
CASES = {
    "monobloc_chair/plastic_monobloc_chair_01_1k.gltf": 2048,
    "dutch_ship/dutch_ship_medium_1k.gltf": 1024,
    "flight_helmet/FlightHelmet.gltf": 2048,
    "fox/Fox.glb": 512,
    "knight/Knight.glb": 512,
}
TARGETS = {
    "Unity": {},
    "Unity, object space": {"space": "object"},
    "HDRP": {"pipeline": "hdrp"},
    "Unreal": {"to": "unreal"},
    "glTF": {"to": "gltf"},
}


def export_here(options, folder, source):
    given = ExportSettings(**options), folder, BakeSettings(), ExportSource(None, source, whole=True)
    bake_and_export(choose_objects(), *given, disposable=True)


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
        export_here(options, folder / name, None)
        seconds.append(time.perf_counter() - start)
    for write in (
        partial(export_here, {"to": "gltf"}, folder / "edited"),
        partial(write_model, folder=folder),
    ):
        open_model(folder / "baked.blend")
        start = time.perf_counter()
        write(source=MODELS / model)
        seconds.append(time.perf_counter() - start)
    print(f"| {model.partition('/')[0]} | {size} | {' | '.join(f'{s:.1f}' for s in seconds)} |", flush=True)


if __name__ == "__main__":
    columns = [*TARGETS, "glTF, edited", "The bake's model"]
    print(f"| Model | Map size | Unity, from Python (s) | {' (s) | '.join(columns)} (s) |")
    print("|---" * (3 + len(columns)) + "|")
    for model, size in CASES.items():
        with TemporaryDirectory() as folder:
            row(model, size, Path(folder).resolve())
