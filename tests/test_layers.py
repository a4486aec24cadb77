"""Imports point one way, so each room can be read and tested without those above it."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BLENDER = ("addon_utils", "bmesh", "bpy", "gpu", "mathutils")
TOP_ROOMS = ("addon", "bake_scripts.cli")
OUTER_ROOMS = (*TOP_ROOMS, *(f"bake_scripts.{room}" for room in ("batch", "export", "particles", "preview")))


def imports(path):
    """Every name that a file imports, even inside functions; ours start from the root."""
    package = ".".join(["root", *path.parent.relative_to(ROOT).parts])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}".removeprefix("root.") for alias in node.names)


@pytest.mark.parametrize(
    ("files", "forbidden"),
    [
        ("**/*.py", ("addon",)),
        ("background/*.py", OUTER_ROOMS),
        ("batch/*.py", TOP_ROOMS),
        ("export/**/*.py", (*TOP_ROOMS, "bake_scripts.batch", "bake_scripts.preview")),
        ("preview/*.py", (*TOP_ROOMS, "bake_scripts.export", "bake_scripts.particles")),
        ("tracer/*.py", (*OUTER_ROOMS, "bake_scripts.pipeline")),
        ("scene/**/*.py", (*OUTER_ROOMS, "bake_scripts.pipeline", "bake_scripts.tracer")),
        ("scene/uvs/*.py", BLENDER),
        ("particles/*.py", (*BLENDER, "bake_scripts.scene", "bake_scripts.particles.blender")),
        ("maps/*.py", (*BLENDER, *OUTER_ROOMS, "bake_scripts.scene", "bake_scripts.tracer")),
    ],
)
def test_a_room_imports_nothing_from_above(files, forbidden):
    paths = list((ROOT / "bake_scripts").glob(files))
    prefixes = tuple(f"{name}." for name in forbidden)
    assert paths
    assert not [(p.name, name) for p in paths for name in imports(p) if f"{name}.".startswith(prefixes)]
