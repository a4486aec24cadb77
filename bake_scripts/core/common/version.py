"""The version of Directional AO. The zip, the wheel and a checkout all hold the manifest."""

import tomllib
from pathlib import Path

_MANIFEST = Path(__file__).parents[3] / "blender_manifest.toml"
VERSION: str = tomllib.loads(_MANIFEST.read_text("utf-8"))["version"]
