"""Zips one of everything that users keep: write_files.py OUT.zip

Run it once for each format version, with that version's code and the oldest supported bpy.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import directional_ao
from directional_ao import BakeSettings, ExportSettings

JOB = """version = 1
inputs = ["post.glb"]
output = "baked"
[defaults]
size = "32x16"
quality = "draft"
flip-green = true
[[override]]
match = "post.*"
format = "tga"
keep-passes = true
"""
PANELS = {
    "directional_ao": {
        **{"size": (96, 48), "quality": "final", "space": "world", "target": "vertex", "axes": "gltf"},
        **{"flip_green": True, "format": "png16", "keep_passes": True, "uv": "UVMap", "texture_set": "atlas"},
        **{"occluders": "self", "ground": True, "distance": "relative", "distance_relative": 40},
        **{"falloff": "linear", "ignore_backfaces": True, "cutouts": False, "normal_maps": False},
        **{"pairing": "none", "projection_distance": 0.25, "device": "cpu", "folder": "//maps"},
    },
    "directional_ao_export": {"to": "godot", "pipeline": "hdrp", "name": "Yard", "package": True},
    "directional_ao_preview": {"mode": "cone-shadow", "sky": "forest", "live": True, "attenuation": 2},
    "directional_ao_relief": {"depth": 0.5, "edges": "mirror"},
    "directional_ao_composite": {"sky_space": "object", "color_space": "srgb"},
    "directional_ao_particles": {"resolution": "256", "radius": 0.5},
}


def add_cube(name, x):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(x, 0, 0.6))
    bpy.context.object.name = name
    return bpy.context.object


def write(folder):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    directional_ao.register()
    post = add_cube("Post", 0)
    bpy.ops.export_scene.gltf(filepath=str(folder / "post.glb"))
    bpy.ops.mesh.primitive_plane_add(size=400)
    linked, arrayed, colored = add_cube("Linked", 20), add_cube("Arrayed", 40), add_cube("Colored", 60)
    arrayed.modifiers.new("Array", "ARRAY")
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "yard.blend"), compress=True)

    directional_ao.bake([post, arrayed], BakeSettings(size=32, space="tangent"))
    directional_ao.bake([linked], BakeSettings(size=32, format="exr", distance=5), "//maps")
    directional_ao.bake([colored], BakeSettings(target="vertex"))
    for group, values in PANELS.items():
        for name, value in values.items():
            setattr(getattr(bpy.context.scene, group), name, value)
    for part in ("Assets", "ProjectSettings"):
        (folder / "Game" / part).mkdir(parents=True)
    directional_ao.export([post], ExportSettings(), folder / "Game")
    directional_ao.export([post], ExportSettings(to="godot"), folder / "godot")
    bpy.ops.wm.save_mainfile(compress=True)

    (folder / "job.toml").write_text(JOB)
    subprocess.run([sys.executable, "-m", "directional_ao", "bake", "job.toml"], cwd=folder, check=True)
    for report in folder.glob("baked/dirao-report.*"):  # every run writes them anew
        report.unlink()


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        write(Path(temporary))
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", temporary)
