"""The preview's cost for each frame, and its error against Cycles."""

import sys
import timeit
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import bpy
import directional_ao
import gpu
from directional_ao.addon.preview import viewport
from directional_ao.bake_scripts.preview.drawing import device
from directional_ao.bake_scripts.preview.settings import STRIPS, PictureSettings

HERE = Path(__file__).resolve().parent
MODELS = HERE.parents[2] / "shared" / "assets" / "models"
sys.path.insert(0, str(HERE.parent))
from support.pictures import (  # noqa: E402
    add_baked_boxes,
    add_pavilion,
    against_cycles,
    error_against_cycles,
    from_above,
    open_and_bake,
)

SKIES = ("sunset", "forest")


def frame_times(count):
    """Milliseconds for the whole handler, and for the handler with its draw calls taken out."""
    bpy.ops.wm.read_homefile(use_empty=True)
    context, view = add_baked_boxes(count), from_above(16)
    context.scene.directional_ao_preview.enabled = True

    def best():
        return min(timeit.repeat(lambda: viewport.draw_scene(context, view), number=1, repeat=100)) * 1000

    with device.RenderTarget(view.size, ["RGBA8"]).bound(clear=True):
        whole = best()
        (gpu_scene,) = viewport.kept.viewport_scenes.values()
        for submesh in (submesh for placed in gpu_scene.models for submesh in placed.model.shape.submeshes):
            vars(submesh)["batch"] = SimpleNamespace(draw_instanced="".format)
        return whole, best()


def frames():
    directional_ao.register()
    print(f"| Textured objects | Python, ms a frame | With {gpu.platform.renderer_get()}, ms |")
    print("|--:|--:|--:|")
    for count in (10, 100, 400):
        whole, python = frame_times(count)
        print(f"| {count} | {python:.2f} | {whole:.2f} |")
    directional_ao.unregister()


def baked_models():
    options = {"size": 512, "normal_maps": False, "cutouts": False}
    bpy.ops.wm.read_homefile(use_empty=True)
    objects = add_pavilion()
    directional_ao.bake(objects, directional_ao.BakeSettings(size=256))
    yield "pavilion", objects
    for name in ("monobloc_chair", "flight_helmet") if MODELS.is_dir() else ():
        yield name, open_and_bake(MODELS, name, **options)


def errors():
    print("\n| Model | Sky | No AO | Plain AO | Directional AO |\n|---|---|--:|--:|--:|")
    for name, objects in baked_models():
        for sky in SKIES:
            settings = PictureSettings(sky=sky, sky_strength=0.5, picture_size=128, materials=False)
            with TemporaryDirectory() as folder:
                pictures, covered = against_cycles(objects, settings, Path(folder))
            shares = " | ".join(f"{error_against_cycles(pictures, covered, way):.1%}" for way in STRIPS)
            print(f"| {name} | {sky} | {shares} |", flush=True)


if __name__ == "__main__":
    device.start()
    frames()
    errors()
