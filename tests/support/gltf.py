"""Reading and validating a GLB without Blender."""

import io
import json
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

VALIDATOR = Path(__file__).parents[2] / "build/npm/node_modules/gltf-validator"
VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[2]));
require(process.argv[1]).validateBytes(bytes).then(report => console.log(JSON.stringify(report.issues)));
"""
needs_validator = pytest.mark.skipif(
    not (shutil.which("node") and VALIDATOR.is_dir()),
    reason="needs Khronos's validator: npm install --no-save --prefix build/npm gltf-validator",
)


def validator_complaints(path):
    """The codes of errors and warnings."""
    output = subprocess.run(["node", "-e", VALIDATE, VALIDATOR, path], capture_output=True, check=True).stdout
    return [message["code"] for message in json.loads(output)["messages"] if message["severity"] < 2]


class Glb:
    def __init__(self, path):
        content = path.read_bytes()
        (length,) = struct.unpack_from("<I", content, 12)
        self.document, self._binary = json.loads(content[20 : 20 + length]), content[28 + length :]

    def corners(self, primitive, attribute):
        """(triangles, 3, k)"""
        return self._array(primitive["attributes"][attribute])[
            self._array(primitive["indices"]).reshape(-1, 3)
        ]

    def image(self, texture):
        source = self.document["textures"][texture["index"]]["source"]
        return io.BytesIO(self._view(self.document["images"][source]))

    def _array(self, index):
        accessor = self.document["accessors"][index]
        dtype = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        return np.frombuffer(self._view(accessor), dtype).reshape(accessor["count"], -1)

    def _view(self, owner):
        view = self.document["bufferViews"][owner["bufferView"]]
        return self._binary[view["byteOffset"] :][: view["byteLength"]]
