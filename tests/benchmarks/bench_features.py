"""Every feature as a whole process, on a small and a large input, and one bake through each way in."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import DIRAO, ROOT, row, run, script, table
from PIL import Image

IN_PYTHON = """
import sys, bpy, directional_ao
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
directional_ao.bake(bpy.data.objects, folder=sys.argv[2])
"""
IN_THE_PANEL = """
import sys, bpy, directional_ao
directional_ao.register()
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.ops.object.select_all(action="SELECT")
bpy.ops.directional_ao.bake()
"""


def write_hills(path, size):
    """Noise that tiles, with the spectrum of terrain."""
    waves = np.hypot(*np.meshgrid(np.fft.rfftfreq(size), np.fft.fftfreq(size))) * size + 3
    heights = np.fft.irfft2(np.fft.rfft2(np.random.default_rng(0).normal(size=(size, size))) / waves**2)
    Image.fromarray(np.uint16((heights - heights.min()) / np.ptp(heights) * 65535)).save(path)


def features(folder, triangles, size):
    model, pair, hills, out = (folder / name for name in ("ring.blend", "pair.blend", "hills.png", "out"))
    script("subjects.py", "sculpt", model, triangles)
    script("subjects.py", "sculpt", folder / "bare.blend", triangles, 0)
    script("subjects.py", "sculpt", folder / "tiles.blend", triangles, 2)
    script("subjects.py", "sculpt_pair", pair, triangles, triangles // 100)
    write_hills(hills, size)
    bake = ["bake", "-o", out, "--force", "--size", size]
    commands = {
        "--help": ["--help"],
        "check": ["check", model],
        "bake to vertices": [*bake, model, "--target", "vertex"],
        "bake": [*bake, model],
        "bake with unwrapping": [*bake, folder / "bare.blend"],
        "bake two UDIM tiles": [*bake, folder / "tiles.blend"],
        "bake high to low": [*bake, pair],
        "relief": ["relief", hills, "-o", folder / "relief.png"],
        "preview a bake": ["preview", model, "-o", folder / "p.png", "--maps", out, "--mode", "combined"],
        "export a bake to Unity": ["export", model, "-o", folder / "unity", "--maps", out],
    }
    return {label: run(*DIRAO, *words) for label, words in commands.items()}


def ways_in(folder, triangles):
    model, portable = folder / "ring.blend", folder / "ring.obj"  # an older Blender cannot read the first
    for path in (model, portable):
        script("subjects.py", "sculpt", path, triangles)
    launcher = [
        ROOT / "tools" / "blender",
        "--background",
        "--python",
        ROOT / "bake_scripts" / "dirao.py",
        "--",
    ]
    commands = {
        "dirao bake": [*DIRAO, "bake", model, "-o", folder / "command"],
        "blender --background, from OBJ": [*launcher, "bake", portable, "-o", folder / "blender"],
        "Python": [sys.executable, "-c", IN_PYTHON, model, folder / "python"],
        "The panel's operator": [sys.executable, "-c", IN_THE_PANEL, model],
    }
    return {label: run(*command) for label, command in commands.items()}


with TemporaryDirectory() as small, TemporaryDirectory() as large:
    runs = features(Path(small), 5000, 512), features(Path(large), 500_000, 2048)
    table("dirao", "5,000 triangles, 512 px", "500,000 triangles, 2048 px")
    for label in runs[0]:
        row(label, *(f"{each[label].seconds:.2f} s, {each[label].gigabytes:.2f} GB" for each in runs))
    runs = ways_in(Path(small), 5000), ways_in(Path(large), 500_000)
    table("A 2048 px bake", "5,000 triangles", "500,000 triangles")
    for label in runs[0]:
        row(label, *(f"{each[label].seconds:.1f} s" for each in runs))
