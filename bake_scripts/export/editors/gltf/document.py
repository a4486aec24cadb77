"""A glTF file as its own JSON, with the data behind it. Blender's reader decodes that data."""

import base64
import json
import logging
import struct
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ....blender.models.gltf_json import read_gltf_json
from ....core.common.local_paths import last_part, without_local_paths
from ....core.images.signatures import file_head, media_type
from ...textures.pixels import left_out
from ..file_mesh import CannotEdit
from ..side_files import SideFiles
from .references import Json, find_references, remove_unused

HEADER, CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
VERTEX_DATA, INDEX_DATA = 34962, 34963
COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}
_DATA = "dirao data"
"""In a buffer view, until the file is written: its bytes."""


class GltfFile:
    def __init__(self, path: Path) -> None:
        from io_scene_gltf2.io.imp.gltf2_io_binary import BinaryData
        from io_scene_gltf2.io.imp.gltf2_io_gltf import glTFImporter

        self.json, self._folder = read_gltf_json(path), path.parent
        if COMPRESSIONS.intersection(self.items("extensionsUsed")):
            raise CannotEdit("its meshes are compressed")
        self._reader = glTFImporter(str(path), {"import_user_extensions": [], "loglevel": logging.CRITICAL})
        self._reader.read()
        self._reader.log.flush()
        for accessor in self._reader.data.accessors or ():
            accessor.normalized = False  # the numbers are copied as they are stored
        for number, view in enumerate(self.items("bufferViews")):
            view[_DATA] = BinaryData.get_buffer_view(self._reader, number)
        self._decode = BinaryData.decode_accessor
        self._counts = {kind: len(items) for kind, items in self.json.items() if isinstance(items, list)}
        self._used = {(each.kind, each.number) for each in find_references(self.json)}

    def items(self, kind: str) -> list[Any]:
        return self.json.get(kind, [])

    def add(self, kind: str, item: Json) -> int:
        self.json.setdefault(kind, []).append(item)
        self._used.add((kind, len(self.json[kind]) - 1))
        return len(self.json[kind]) - 1

    def extend(self, item: Json, extension: str, value: Json) -> None:
        item.setdefault("extensions", {})[extension] = value
        self.json["extensionsUsed"] = list(dict.fromkeys([*self.items("extensionsUsed"), extension]))

    def read(self, accessor: int) -> np.ndarray:
        """(count, components), of an accessor that the file came with."""
        return self._decode(self._reader, accessor)

    def add_attribute(self, values: np.ndarray, like: Json | None = None) -> int:
        """`like` is an accessor of which these are some rows."""
        accessor = {
            key: value for key, value in (like or {}).items() if key not in ("bufferView", "byteOffset")
        }
        accessor |= {"count": len(values), "componentType": COMPONENTS[values.dtype.name]}
        accessor.setdefault("type", f"VEC{values.shape[1]}")
        if "min" in accessor:
            accessor |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        if accessor.pop("sparse", None) and "bufferView" not in (like or {}):
            accessor |= self._sparse(values)
        else:
            accessor["bufferView"] = self._add_rows(values)
        return self.add("accessors", accessor)

    def add_indices(self, indices: np.ndarray) -> int:
        values = indices.astype(np.uint16 if indices.max() < np.iinfo(np.uint16).max else np.uint32)
        view = self.add_view(values.tobytes(), target=INDEX_DATA)
        kind = COMPONENTS[values.dtype.name]
        return self.add(
            "accessors", {"bufferView": view, "componentType": kind, "count": len(values), "type": "SCALAR"}
        )

    def add_view(self, content: bytes, **more: int) -> int:
        return self.add("bufferViews", {"buffer": 0, _DATA: content, **more})

    def image_content(self, image: Json) -> bytes:
        """Empty if its file is missing or is no image."""
        if "bufferView" in image:
            return bytes(self.json["bufferViews"][image["bufferView"]][_DATA])
        if image.get("uri", "").startswith("data:"):
            return bytes(self._reader.load_uri(image["uri"]) or b"")
        path = self._file_of(image)
        return path.read_bytes() if path and media_type(file_head(path)) else b""

    def glb(self, warnings: list[str]) -> bytes:
        """One file, with its textures in it."""
        self._remove_unused()
        for image in [each for each in self.items("images") if "uri" in each]:
            if kind := media_type(content := self.image_content(image)):
                del image["uri"]
                image |= {"bufferView": self.add_view(content), "mimeType": kind}
            elif path := self._file_of(image):
                warnings.append(left_out(path.name))
                image["uri"] = quote(last_part(str(path)))
        binary = self._join_views()
        text = _aligned(json.dumps(without_local_paths(self.json), separators=(",", ":")).encode(), b" ")
        chunks = [
            CHUNK.pack(len(text), b"JSON"),
            text,
            *([CHUNK.pack(len(binary), b"BIN\0"), binary] if binary else []),
        ]
        return b"".join([HEADER.pack(b"glTF", 2, HEADER.size + sum(map(len, chunks))), *chunks])

    def gltf(self, stem: str, warnings: list[str]) -> dict[str, bytes]:
        """The files by name, the JSON last. A source that was a single file stays one."""
        embedded = all(each.get("uri", "").startswith("data:") for each in self.items("buffers"))
        beside = SideFiles(stem, warnings)
        ours = self.items("images")[self._counts.get("images", 0) :]
        linked = [(image, path) for image in self.items("images") if (path := self._file_of(image))]
        for image in [] if embedded else ours:
            image["uri"] = quote(
                beside.add(id(image), f"{image['name']}.png", partial(self.image_content, image))
            )
            del image["bufferView"]
        self._remove_unused()
        kept = set(map(id, self.items("images")))
        for image, path in [pair for pair in linked if id(pair[0]) in kept]:
            image["uri"] = quote(beside.copy_image(path) or last_part(str(path)))
        if binary := self._join_views():
            if embedded:
                uri = f"data:application/octet-stream;base64,{base64.b64encode(binary).decode()}"
            else:
                uri, beside.files[f"{stem}.bin"] = quote(f"{stem}.bin"), binary
            self.json["buffers"][0]["uri"] = uri
        return {**beside.files, f"{stem}.gltf": json.dumps(without_local_paths(self.json), indent=1).encode()}

    def _file_of(self, image: Json) -> Path | None:
        """None for an image that is inside the file or on the web."""
        uri = image.get("uri", "data:")
        scheme = uri.partition(":")[0].lower()
        if scheme in ("data", "http", "https"):
            return None
        return self._folder / unquote(urlsplit(uri).path if scheme == "file" else uri).replace("\\", "/")

    def _add_rows(self, values: np.ndarray) -> int:
        """Each vertex's data must start on a multiple of four bytes."""
        rows = np.ascontiguousarray(values).view(np.uint8)
        padding = -rows.shape[1] % 4
        stride = {"byteStride": rows.shape[1] + padding} if padding else {}
        return self.add_view(np.pad(rows, ((0, 0), (0, padding))).tobytes(), target=VERTEX_DATA, **stride)

    def _sparse(self, values: np.ndarray) -> Json:
        rows = np.flatnonzero(values.any(axis=1)).astype(np.uint32)
        if not len(rows):
            return {}
        indices = {"bufferView": self.add_view(rows.tobytes()), "componentType": COMPONENTS["uint32"]}
        stored = {"bufferView": self.add_view(values[rows].tobytes())}
        return {"sparse": {"count": len(rows), "indices": indices, "values": stored}}

    def kept_meshes(self) -> list[Json]:
        """Those that will be written: a node shows them, or none ever did."""
        shown = {node.get("mesh") for node in self.items("nodes")}
        meshes = enumerate(self.items("meshes"))
        return [mesh for number, mesh in meshes if number in shown or ("meshes", number) not in self._used]

    def _remove_unused(self) -> None:
        """A view can hold the data of many accessors, so what is gone is blanked in those that stay."""
        accessors, views = list(self.items("accessors")), list(self.items("bufferViews"))
        spans = {id(each): _span(each, views) for each in accessors if "bufferView" in each}
        remove_unused(self.json, self._used, self._counts)
        kept = {id(each) for each in self.items("accessors")}
        shared = {id(spans[key][0]): spans[key][0] for key in spans.keys() - kept}
        staying = {id(view) for view in self.items("bufferViews")}
        masks = {key: np.zeros(len(view[_DATA]), np.uint8) for key, view in shared.items() if key in staying}
        for is_kept in (False, True):
            for key, (view, start, count, stride, size) in spans.items():
                if id(view) in masks and (key in kept) == is_kept:
                    as_strided(masks[id(view)][start:], (count, size), (stride, 1))[:] = not is_kept
        for key, gone in masks.items():
            shared[key][_DATA] = np.where(gone, 0, np.frombuffer(shared[key][_DATA], np.uint8)).tobytes()

    def _join_views(self) -> bytes:
        pieces, offset = [], 0
        for view in self.items("bufferViews"):
            content = view.pop(_DATA)
            view |= {"buffer": 0, "byteOffset": offset, "byteLength": len(content)}
            pieces += [content, bytes(-len(content) % 4)]
            offset += len(content) + len(pieces[-1])
        first: Json = next(iter(self.json.pop("buffers", [])), {})
        if offset:
            self.json["buffers"] = [
                {key: value for key, value in first.items() if key != "uri"} | {"byteLength": offset}
            ]
        return b"".join(pieces)


def _span(accessor: Json, views: list[Json]) -> tuple[Json, int, int, int, int]:
    """Its view, and there its first byte, its rows, and the bytes between rows and in each."""
    view, kind = views[accessor["bufferView"]], accessor["type"]
    components = 1 if kind == "SCALAR" else int(kind[-1]) ** (2 if kind.startswith("MAT") else 1)
    name = next(name for name, code in COMPONENTS.items() if code == accessor["componentType"])
    size, start = components * np.dtype(name).itemsize, accessor.get("byteOffset", 0)
    stride = view.get("byteStride", size)
    return (
        view,
        start,
        max(min(accessor["count"], (len(view[_DATA]) - start - size) // stride + 1), 0),
        stride,
        size,
    )


def _aligned(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % 4)
