"""Writing the prepared scene as a binary glTF whose materials have our occlusion."""

import json
import struct
from collections.abc import Mapping
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.common.vectors import length
from .blender_exporters import run_exporter

HEADER, CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
REPEAT, CLAMP_TO_EDGE, LINEAR, LINEAR_MIPMAP_LINEAR = 10497, 33071, 9729, 9987


class Occlusion(NamedTuple):
    name: str
    png: bytes
    """With AO in red."""
    channel: int
    clamp: bool


def glb_bytes(occlusions: Mapping[str, Occlusion], animations: bool, tangents: bool) -> bytes:
    """`occlusions` are by material name."""
    content = run_exporter(
        bpy.ops.export_scene.gltf,
        ".glb",
        export_format="GLB",
        use_active_scene=True,
        export_tangents=tangents,
        export_animations=animations,
    )
    document, binary = _unpack(content)
    _mend_tangents(document, binary)
    textures: dict[str, int] = {}
    for material in document.get("materials", []):
        # Blender splits a material with UDIM textures, and appends the tile.
        occlusion = occlusions.get(material["name"]) or occlusions.get(material["name"].rpartition(".")[0])
        if occlusion:
            if occlusion.name not in textures:
                textures[occlusion.name] = _add_texture(document, binary, occlusion)
            material["occlusionTexture"] = {"index": textures[occlusion.name], "texCoord": occlusion.channel}
    return _pack(document, binary)


def _mend_tangents(document: dict[str, Any], binary: bytearray) -> None:
    """Blender gives slivers a tangent of zero, which glTF forbids."""
    for attributes in (each["attributes"] for mesh in document["meshes"] for each in mesh["primitives"]):
        if "TANGENT" in attributes:
            accessor = document["accessors"][attributes["TANGENT"]]
            start = document["bufferViews"][accessor["bufferView"]]["byteOffset"]
            tangents = np.frombuffer(binary, "<f4", 4 * accessor["count"], start).reshape(-1, 4)[:, :3]
            tangents[length(tangents) < 0.5] = 1, 0, 0


def _add_texture(document: dict[str, Any], binary: bytearray, occlusion: Occlusion) -> int:
    def add(kind: str, **item: object) -> int:
        document.setdefault(kind, []).append(item)
        return len(document[kind]) - 1

    view = add("bufferViews", buffer=0, byteOffset=len(binary), byteLength=len(occlusion.png))
    binary += _aligned(occlusion.png, b"\0")
    document["buffers"][0]["byteLength"] = len(binary)
    wrap = CLAMP_TO_EDGE if occlusion.clamp else REPEAT
    return add(
        "textures",
        source=add("images", name=occlusion.name, bufferView=view, mimeType="image/png"),
        sampler=add("samplers", magFilter=LINEAR, minFilter=LINEAR_MIPMAP_LINEAR, wrapS=wrap, wrapT=wrap),
    )


def _unpack(content: bytes) -> tuple[dict[str, Any], bytearray]:
    start = HEADER.size + CHUNK.size
    end = start + CHUNK.unpack_from(content, HEADER.size)[0]
    return json.loads(content[start:end]), bytearray(content[end + CHUNK.size :])


def _pack(document: dict[str, Any], binary: bytearray) -> bytes:
    text = _aligned(json.dumps(document, separators=(",", ":")).encode(), b" ")
    chunks = b"".join([CHUNK.pack(len(text), b"JSON"), text, CHUNK.pack(len(binary), b"BIN\0"), binary])
    return HEADER.pack(b"glTF", 2, HEADER.size + len(chunks)) + chunks


def _aligned(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % 4)
