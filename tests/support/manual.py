"""The pages of the manual, their examples, and tiny stand-ins for the files that those name."""

import re
import shlex
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

from .scenes import add_box

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LAUNCHER = re.compile(r"(?:\$ )?(?:\S*dirao|blender .*dirao(?:\.py --)?) (.*)")


def blocks(page, *languages):
    return [code for language, code in FENCE.findall(page.read_text("utf-8")) if language in languages]


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def commands(page):
    """The arguments of each `dirao` command, however it is started."""
    lines = "".join(blocks(page, "", "sh", "console")).replace("\\\n", "").splitlines()
    return [shlex.split(match[1], comments=True) for line in lines if (match := LAUNCHER.fullmatch(line))]


def new_scene(names):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return [add_box(name, location=(0.1 * index, 0, 0)) for index, name in enumerate(names)]


def write_stand_in(path, objects=()):
    """A file of the kind that `path` names, unless an earlier example wrote it. A folder gets one model."""
    path = Path(str(path).replace("*", "any"))
    if path.exists():
        return
    path = path if path.suffix else path / "crate.glb"
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix in MODEL_WRITERS:
        new_scene(objects or ["Box"])
        MODEL_WRITERS[path.suffix](str(path.resolve()))
    elif path.suffix in PARTICLE_FILES:
        path.write_text(PARTICLE_FILES[path.suffix])
    else:
        # As a positive and a negative sky, these are an open floor.
        blue = 42 if "neg" in path.stem else 212
        color = (127, 127, blue) if re.search("pos|neg", path.stem) else (254, 254, 254)
        Image.fromarray(np.full((8, 8, 3), color, np.uint8)).save(path)


MODEL_WRITERS = {
    ".blend": lambda path: bpy.ops.wm.save_as_mainfile(filepath=path, copy=True),
    ".glb": lambda path: bpy.ops.export_scene.gltf(filepath=path),
    ".gltf": lambda path: bpy.ops.export_scene.gltf(filepath=path, export_format="GLTF_SEPARATE"),
    ".fbx": lambda path: bpy.ops.export_scene.fbx(filepath=path),
    ".obj": lambda path: bpy.ops.wm.obj_export(filepath=path),
}
PARTICLE_FILES = {
    ".csv": "x,y,z\n0,0,0\n1,0,0\n0,1,0\n",
    ".pdb": "ATOM      1  C   GLY A   1       0.000   0.000   0.000  1.00  0.00           C\nEND\n",
    ".lammpstrj": "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\n"
    "ITEM: ATOMS id type x y z\n1 1 1 1 1\n2 1 2 1 1\n",
}
