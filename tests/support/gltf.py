"""Reading and validating a GLB without Blender."""

import base64
import io
import json
import shutil
import struct
import subprocess
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest

VALIDATOR = Path(__file__).parents[2] / "build/npm/node_modules/gltf-validator"
VALIDATE = """
const read = file => new Uint8Array(require("fs").readFileSync(file));
const beside = async uri => read(require("path").join(process.argv[2], "..", decodeURIComponent(uri)));
require(process.argv[1]).validateBytes(read(process.argv[2]), {externalResourceFunction: beside})
    .then(report => console.log(JSON.stringify(report.issues)));
"""
DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
needs_validator = pytest.mark.skipif(
    not (shutil.which("node") and VALIDATOR.is_dir()),
    reason="needs Khronos's validator: npm install --no-save --prefix build/npm gltf-validator",
)


def validator_complaints(path):
    """The codes of errors and warnings."""
    output = subprocess.run(["node", "-e", VALIDATE, VALIDATOR, path], capture_output=True, check=True).stdout
    return [message["code"] for message in json.loads(output)["messages"] if message["severity"] < 2]


class Glb:
    """Or a .gltf file."""

    def __init__(self, path):
        self._folder, content = path.parent, path.read_bytes()
        if content.startswith(b"glTF"):
            (length,) = struct.unpack_from("<I", content, 12)
            content, binary = content[20 : 20 + length], content[28 + length :]
        self.document = json.loads(content)
        self._buffers = [
            self._load(each["uri"]) if "uri" in each else binary for each in self.document.get("buffers", ())
        ]

    def node(self, name):
        return next(node for node in self.document["nodes"] if node.get("name") == name)

    def primitives(self, name):
        return self.document["meshes"][self.node(name)["mesh"]]["primitives"]

    def order(self, primitive):
        """The vertex of each corner, with strips and fans taken apart."""
        count = self.document["accessors"][next(iter(primitive["attributes"].values()))]["count"]
        indices = self.array(primitive["indices"]).ravel() if "indices" in primitive else np.arange(count)
        steps = range(len(indices) - 2)
        if primitive.get("mode") == 5:
            return indices[[k for i in steps for k in (i, i + 1 + i % 2, i + 2 - i % 2)]]
        return (
            indices[[k for i in steps for k in (0, i + 1, i + 2)]] if primitive.get("mode") == 6 else indices
        )

    def corners(self, primitive, attribute):
        """(triangles, 3, k)"""
        return self.array(primitive["attributes"][attribute])[self.order(primitive).reshape(-1, 3)]

    def image(self, texture):
        source = self.document["textures"][texture["index"]]["source"]
        return io.BytesIO(self.image_bytes(self.document["images"][source]))

    def image_bytes(self, image):
        return self._view(image) if "bufferView" in image else self._load(image["uri"])

    def array(self, index):
        accessor = self.document["accessors"][index]
        dtype, shape = DTYPES[accessor["componentType"]], (accessor["count"], WIDTHS[accessor["type"]])
        values = self._rows(accessor, dtype, shape) if "bufferView" in accessor else np.zeros(shape, dtype)
        if sparse := accessor.get("sparse"):
            rows = self._rows(
                sparse["indices"], DTYPES[sparse["indices"]["componentType"]], (sparse["count"], 1)
            )
            values[rows.ravel()] = self._rows(sparse["values"], dtype, (sparse["count"], shape[1]))
        return values

    def _rows(self, owner, dtype, shape):
        size = np.dtype(dtype).itemsize
        stride = self.document["bufferViews"][owner["bufferView"]].get("byteStride", size * shape[1])
        return np.ndarray(shape, dtype, self._view(owner), owner.get("byteOffset", 0), (stride, size)).copy()

    def _view(self, owner):
        view = self.document["bufferViews"][owner["bufferView"]]
        start = view.get("byteOffset", 0)
        return self._buffers[view["buffer"]][start : start + view["byteLength"]]

    def _load(self, uri):
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        file = self._folder / unquote(uri)
        return file.read_bytes() if file.is_file() else b""
