"""Model files with more in them than Blender knows, and baking and exporting them as the command does."""

import base64
import io
import json

import numpy as np
from directional_ao.bake_scripts.cli.main import main
from PIL import Image

from .library import bake

SMALL = "--size", "32", "--quality", "draft", "--distance", "none"
CODES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "float32": 5126}
CORNERS = np.float32([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)])
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
TRIANGLES = np.uint16(SIDES)[:, [0, 1, 2, 0, 2, 3]].ravel()


def data_uri(content, kind="application/octet-stream"):
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def png_bytes(color, size=4):
    Image.new("RGB", (size, size), color).save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()


class GltfDraft:
    """All the data is in one view, as some exporters put it."""

    def __init__(self):
        self.document, self._data = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}, b""

    def add(self, kind, **item):
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def accessor(self, values, **more):
        rows = values.reshape(len(values), -1)
        kind = {1: "SCALAR", 16: "MAT4"}.get(rows.shape[1], f"VEC{rows.shape[1]}")
        bounds = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        offset, self._data = len(self._data), self._data + values.tobytes() + bytes(-values.nbytes % 4)
        place = {"bufferView": 0, "byteOffset": offset, "componentType": CODES[values.dtype.name]}
        return self.add("accessors", **place, count=len(rows), type=kind, **bounds, **more)

    def cube(self, scale=1.0, **attributes):
        """A primitive of eight vertices, which any UV layout must split."""
        attributes = {
            name: self.accessor(each) for name, each in {"POSITION": CORNERS * scale, **attributes}.items()
        }
        return {"attributes": attributes, "indices": self.accessor(TRIANGLES)}

    def quad(self, **more):
        """A primitive that faces up and has fit UVs."""
        points = np.float32([(0, 0, 1), (1, 0, 1), (1, 0, 0), (0, 0, 0)])
        attributes = {"POSITION": self.accessor(points), "TEXCOORD_0": self.accessor(points[:, ::2].copy())}
        return {"attributes": attributes, "indices": self.accessor(np.uint16([0, 1, 2, 0, 2, 3])), **more}

    def node(self, name, *primitives, **more):
        mesh = {"mesh": self.add("meshes", primitives=list(primitives))} if primitives else {}
        self.document["scenes"][0]["nodes"].append(number := self.add("nodes", name=name, **mesh, **more))
        return number

    def texture(self, uri):
        return self.add("textures", source=self.add("images", uri=uri))

    def save(self, path):
        self.document["buffers"] = [{"byteLength": len(self._data), "uri": data_uri(self._data)}]
        self.document["bufferViews"] = [{"buffer": 0, "byteLength": len(self._data)}]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(self.document))
        return path


def written(source, *flags):
    """The model that `dirao bake` writes for a source."""
    status, report = bake(source, "-o", source.parent / "maps", *flags)
    assert status == 0, report
    return next((source.parent / "maps").rglob(f"*_dirao{source.suffix}"))


def export_file(source, output, *flags):
    """The exit status of `dirao export`."""
    return main(["export", str(source), "-o", str(output), *SMALL, *map(str, flags)])


def exported(source, to, *flags):
    folder = source.parent / to
    assert export_file(source, folder, "--to", to, *flags) == 0
    return next(folder.rglob("*.glb" if to in ("gltf", "godot") else "*.fbx"))


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
