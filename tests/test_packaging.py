"""The files that describe the package agree with each other and with the code."""

import ast
import re
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
MANIFEST = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
FROM_BLENDER = ("pxr", "addon_utils", "bl_", "blf", "bmesh", "bpy", "gpu", "io_", "mathutils")


def names(requirements):
    return {Requirement(line).name.lower() for line in requirements}


def test_the_extension_and_the_wheel_have_one_version():
    assert MANIFEST["version"] == PROJECT["version"]


def test_every_dependency_is_locked_by_version_alone():
    lock = (ROOT / "tools" / "constraints.txt").read_text().splitlines()
    extras = [line for extra in PROJECT["optional-dependencies"].values() for line in extra]
    assert names(PROJECT["dependencies"] + extras) <= names(lock), "run make lock"
    assert all("==" in line and "://" not in line for line in lock)


def test_every_library_that_the_code_imports_is_shipped():
    imported = set()
    for path in [*(ROOT / "addon").rglob("*.py"), *(ROOT / "bake_scripts").rglob("*.py")]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    libraries = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names
    declared = names(PROJECT["dependencies"] + PROJECT["optional-dependencies"]["farm"])
    assert {name.lower() for name in libraries if not name.startswith(FROM_BLENDER)} <= declared


def test_no_code_edits_the_import_path_or_other_add_ons():
    """The extension site forbids both."""
    edits = re.compile(
        r"sys\.path\.|sys\.path *[+\[=]|addsitedir|addon_utils\.(en|dis)able|addon_(en|dis)able"
    )
    paths = [*(ROOT / "addon").rglob("*.py"), *(ROOT / "bake_scripts").rglob("*.py")]
    assert not [path.name for path in paths if edits.search(path.read_text("utf-8"))]
