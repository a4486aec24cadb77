"""The JSON of a glTF or a GLB file, with all that Blender's importer leaves out."""

import json
from pathlib import Path
from typing import Any

GLB_JSON_START = 20


def read_gltf_json(source: Path) -> dict[str, Any]:
    with source.open("rb") as file:
        header = file.read(GLB_JSON_START)
        is_binary = header.startswith(b"glTF")
        return json.loads(
            file.read(int.from_bytes(header[12:16], "little")) if is_binary else header + file.read()
        )
