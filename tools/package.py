"""Build the wheel, and from it one extension zip for each platform, in dist/."""

import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import tomli_w
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "dist"
EXTENSION_TOOL = Path(bpy.utils.system_resource("SCRIPTS")) / "addons_core/bl_pkg/cli/blender_ext.py"

PYTHONS = ("3.11", "3.13")
IN_BLENDER = {"bpy", "numpy"}
PLATFORMS = {
    # Blender's name: the wheel tags that the oldest system it supports accepts, and any further library
    "linux-x64": (["manylinux_2_28_x86_64", "manylinux2014_x86_64"], []),
    "windows-x64": (["win_amd64"], ["colorama"]),
    "macos-arm64": (["macosx_11_0_arm64"], []),
    "macos-x64": (["macosx_11_0_x86_64"], []),
}


def python(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, *arguments], check=True)


def build_wheel() -> Path:
    python("-m", "build", "--quiet", "--outdir", DIST, ROOT)
    return next(DIST.glob("*.whl"))


def download_wheels(platform: str, folder: Path) -> None:
    tags, further = PLATFORMS[platform]
    lock = (ROOT / "tools" / "constraints.txt").read_text().splitlines()
    # Without their markers, which pip would judge by this machine and not by the platform.
    pins = {line.partition("==")[0]: line.split()[0] for line in lock}
    required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    names = {Requirement(line).name.lower() for line in required} - IN_BLENDER
    wanted = [pins[name] for name in (*sorted(names), *further)]
    for version in PYTHONS:
        target = [f"--python-version={version}", *(f"--platform={tag}" for tag in tags)]
        python("-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder, *target, *wanted)


def build_zip(wheel: Path, platform: str, scratch: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(scratch)
    source = scratch / "directional_ao"
    shutil.copy(ROOT / "LICENSE", source)
    download_wheels(platform, source / "wheels")

    manifest_path = source / "blender_manifest.toml"
    manifest = tomllib.loads(manifest_path.read_text())
    manifest["platforms"] = [platform]
    manifest["wheels"] = sorted(f"./wheels/{path.name}" for path in (source / "wheels").iterdir())
    manifest_path.write_text(tomli_w.dumps(manifest))

    built = DIST / f"{manifest['id']}-{manifest['version']}-{platform.replace('-', '_')}.zip"
    python(EXTENSION_TOOL, "build", "--source-dir", source, "--output-filepath", built)
    python(EXTENSION_TOOL, "validate", built)


def main(platforms: list[str]) -> None:
    shutil.rmtree(DIST, ignore_errors=True)
    wheel = build_wheel()
    for platform in platforms or PLATFORMS:
        with TemporaryDirectory() as scratch:
            build_zip(wheel, platform, Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
