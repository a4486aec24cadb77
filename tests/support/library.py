"""Small model files, and running `dirao bake` on them."""

import json
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from directional_ao.bake_scripts.cli.main import main

QUICK = ("--size", "16", "--quality", "draft")


def write_obj(path, wall=1.0, uvs=True, extra=""):
    """A floor beside a wall."""
    corners = ["0 0 0", "0 0 1", "1 0 1", "1 0 0", f"0 {wall} 0", f"0 {wall} 1"]
    places = [".05 .05", ".05 .95", ".45 .95", ".45 .05", ".55 .05", ".55 .95", ".95 .95", ".95 .05"]
    faces = ["1/1 2/4 3/3 4/2", "1/5 5/8 6/7 2/6"] if uvs else ["1 2 3 4", "1 5 6 2"]
    lines = [extra, "o Corner", *(f"v {v}" for v in corners), *(f"vt {uv}" for uv in places * uvs)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([*lines, *(f"f {face}" for face in faces), ""]), "utf-8")
    return path


def write_blend(path, script=""):
    """A cube, with a script that Blender runs on opening the file if it is trusted."""
    import bpy

    from .scenes import add_box

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    add_box("Cube")
    if script:
        text = bpy.data.texts.new("on_open.py")
        text.write(script)
        text.use_module = True
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return path


def bake(*arguments):
    """The exit status and the report. With bpy loaded, a single model starts no second Blender."""
    import bpy  # noqa: F401

    with redirect_stdout(StringIO()) as printed:
        status = main(["bake", *QUICK, "--json", *map(str, arguments)])
    return status, json.loads(printed.getvalue() or "null")


def by_name(report):
    return {Path(asset["source"]).name: asset for asset in report["assets"]}


def snapshot(folder):
    """The content and the date of every file but the reports."""
    files = [path for path in folder.rglob("*") if path.is_file() and "dirao-report" not in path.name]
    return {
        path.relative_to(folder).as_posix(): (path.read_bytes(), path.stat().st_mtime_ns) for path in files
    }
