"""Imports point one way, so each room can be read and tested without those above it."""

import ast
from collections import Counter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SOURCES = sorted([*(ROOT / "addon").rglob("*.py"), *(ROOT / "bake_scripts").rglob("*.py")])
BLENDER = {"addon_utils", "blf", "bmesh", "bpy", "gpu", "mathutils"}
# From the bottom up. A room imports from itself and from earlier lines, never from the rooms beside it.
LAYERS = """
core/common
core/images core/geometry
core/uv
core/sampling
core/maps
blender/data
blender/materials
blender/occluders
blender/scene
blender/models
bake/settings bake/report
bake/tracer
bake/plan
bake/sources bake/results
bake
background
compositing relief preview export particles/settings particles/elements
particles/cloud
particles/shading
particles/files
particles
batch
cli
addon
"""
HEIGHTS = {room: height for height, line in enumerate(LAYERS.splitlines()) for room in line.split()}
MOST_FILES = 12


def imports(path):
    """Every name that a file imports, even inside functions; ours start with "root"."""
    package = ".".join(["root", *path.parent.relative_to(ROOT).parts])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def room_of(parts):
    parts = [part.removesuffix(".py") for part in parts if part not in ("root", "bake_scripts")]
    return next((room for room in ("/".join(parts[:2]), parts[0]) if room in HEIGHTS), None)


def test_a_room_imports_only_from_below():
    wrong = []
    for path in SOURCES:
        ours = [name for name in imports(path) if name.startswith("root.")]
        own = room_of(path.relative_to(ROOT).parts)
        for name in ours:
            other = room_of(name.split("."))
            if other != own and HEIGHTS[other] >= HEIGHTS[own]:
                wrong.append((own, path.name, name))
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize("room", ["core", "particles/files", "particles/shading", "batch/jobs"])
def test_the_numpy_rooms_never_import_blender(room):
    paths = list((ROOT / "bake_scripts" / room).rglob("*.py"))
    names = [(path.name, name) for path in paths for name in imports(path)]
    assert paths
    assert [(file, name) for file, name in names if name.partition(".")[0] in BLENDER] == []


def test_no_folder_is_too_full_to_take_in():
    counts = Counter(path.parent for path in SOURCES if path.name != "__init__.py")
    assert {folder: count for folder, count in counts.items() if count > MOST_FILES} == {}


def test_each_class_name_has_one_meaning():
    trees = (ast.parse(path.read_text("utf-8")) for path in SOURCES)
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
