"""Live occlusion: how soon it shows and settles, and how near it comes to the bake."""

import sys
import time
from pathlib import Path

import bpy  # noqa: F401
import gpu
import numpy as np
from directional_ao import BakeSettings
from directional_ao.bake_scripts.preview.drawing import device
from directional_ao.bake_scripts.preview.drawing.lighting import Lighting
from directional_ao.bake_scripts.preview.live.occluder_groups import group_models
from directional_ao.bake_scripts.preview.live.occlusion import Live
from directional_ao.bake_scripts.preview.pictures.offscreen_renderer import OffscreenRenderer, shrink
from directional_ao.bake_scripts.preview.settings import PictureSettings, PreviewSettings

HERE = Path(__file__).resolve().parent
MODELS = HERE.parents[2] / "shared" / "assets" / "models"
sys.path.insert(0, str(HERE.parent))
from support.pictures import open_and_bake, read_ao, read_bent  # noqa: E402
from support.scenes import angle_between  # noqa: E402


def times(renderer, objects):
    """Seconds to the first picture, for a typical step and the longest, and to the last light."""
    settings, lighting = BakeSettings(), Lighting(PreviewSettings(), np.zeros((9, 3)))
    start = time.perf_counter()
    live = Live(renderer.view.size)
    live.restart(
        group_models(renderer.models, renderer.models, objects, settings), renderer.view, lighting, settings
    )
    marks = [start, time.perf_counter()]
    while not live.converged:
        live.refine(seconds=0)
        marks.append(time.perf_counter())
    first, *steps = np.diff(marks)
    return first, np.median(steps), max(steps), marks[-1] - start


def measure(name):
    objects = open_and_bake(MODELS, name)
    baked, live = (
        OffscreenRenderer(objects, PictureSettings(mode="ao", live=live)) for live in (False, True)
    )
    covered = shrink(baked.light()[..., 3]) == 1
    ao = shrink(read_ao(live) - read_ao(baked))[covered]
    angles = angle_between(shrink(read_bent(live)), shrink(read_bent(baked)))[covered]
    first, step, longest, last = times(live, objects)
    errors = f"{np.sqrt(np.mean(ao**2)):.4f} | {np.sqrt(np.mean(angles**2)):.1f}°"
    print(
        f"| {name} | {errors} | {first:.2f} | {step * 1e3:.0f} | {longest * 1e3:.0f} | {last:.1f} |",
        flush=True,
    )


if __name__ == "__main__":
    device.start()
    print(f"800 × 800 pixels on {gpu.platform.renderer_get()}\n")
    print("| Model | AO rms | Angle rms | First picture, s | Step, ms | Longest, ms | Converged, s |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for model in ("monobloc_chair", "flight_helmet") if MODELS.is_dir() else ():
        measure(model)
