"""The version of Directional AO. The zip, the wheel and a checkout all hold the manifest."""

import tomllib
from pathlib import Path

VERSION: str = tomllib.loads((Path(__file__).parents[1] / "blender_manifest.toml").read_text("utf-8"))[
    "version"
]
