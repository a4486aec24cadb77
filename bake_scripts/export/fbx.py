"""Writing the staged scene as FBX, in the axes that the maps assume."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bpy

from .model import Model
from .staging import run_exporter, unpose

_TANGENT_LAYERS = (b"LayerElementTangent", b"LayerElementBinormal")
_ADDERS = {
    "Z": "int8", "Y": "int16", "I": "int32", "L": "int64", "F": "float32", "D": "float64",
    "B": "bool", "C": "char", "R": "bytes", "S": "string",
    "b": "bool_array", "c": "byte_array", "i": "int32_array", "l": "int64_array",
    "f": "float32_array", "d": "float64_array",
}  # fmt: skip


def fbx_bytes(model: Model, animations: bool) -> bytes:
    unpose()
    layers = {piece.mesh.name: piece.mesh.uv_layers.find(piece.tangent_layer) for piece in model.pieces}
    return run_exporter(
        bpy.ops.export_scene.fbx,
        ".fbx",
        amend=(lambda path: _choose_tangents(path, layers)) if any(layers.values()) else None,
        apply_scale_options="FBX_SCALE_ALL",
        use_mesh_modifiers=False,
        mesh_smooth_type="FACE",
        use_tspace=True,
        colors_type="LINEAR",
        add_leaf_bones=False,
        bake_anim=animations and any(obj.animation_data for obj in bpy.context.scene.objects),
        bake_anim_use_nla_strips=False,
        path_mode="COPY",
        embed_textures=True,
    )


def _choose_tangents(path: Path, layers: Mapping[str, int]) -> None:
    """Blender writes tangents for every UV layer, and engines read the first: put the right ones there."""
    from io_scene_fbx import encode_bin, parse_fbx

    root, version = parse_fbx.parse(str(path))
    for geometry in next(each for each in root.elems if each.id == b"Objects").elems:
        if geometry.id == b"Geometry" and geometry.props[2] == b"Mesh":
            wanted = layers[geometry.props[1].partition(b"\0")[0].decode()]
            for kind in _TANGENT_LAYERS:
                found = [each for each in geometry.elems if each.id == kind]
                found[0].elems[:] = [
                    own if own.id == b"Name" else new
                    for own, new in zip(found[0].elems, found[wanted].elems, strict=True)
                ]

    def encoded(element: Any) -> Any:
        result = encode_bin.FBXElem(element.id)
        for kind, value in zip(element.props_type, element.props, strict=True):
            getattr(result, f"add_{_ADDERS[chr(kind)]}")(value)
        result.elems = [encoded(child) for child in element.elems]
        return result

    encode_bin.write(str(path), encoded(root), version)
