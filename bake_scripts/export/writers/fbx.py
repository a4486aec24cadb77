"""Writing the prepared scene as FBX, in the axes that the maps assume."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import bpy

from ...blender.models.fbx_document import children, edited_fbx
from ..model.exported_model import ExportedModel
from ..model.to_scene import unpose
from .blender_exporters import run_exporter


def fbx_bytes(model: ExportedModel, animations: bool) -> bytes:
    unpose()
    layers = {item.mesh.name: item.mesh.uv_layers.find(item.tangent_layer) for item in model.objects}
    return run_exporter(
        bpy.ops.export_scene.fbx,
        ".fbx",
        partial(_put_tangents_first, layers) if any(layers.values()) else None,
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


def _put_tangents_first(layers: Mapping[str, int], path: Path) -> None:
    """Blender writes tangents for every UV layer, and engines read the first. `layers` is by mesh name."""
    with edited_fbx(path) as root:
        for geometry in children(children(root, b"Objects")[0], b"Geometry"):
            _, name, kind = geometry.props
            wanted = layers[name.partition(b"\0")[0].decode()] if kind == b"Mesh" else 0
            for vectors in (b"LayerElementBinormal", b"LayerElementTangent") if wanted else ():
                first, other = (children(geometry, vectors)[index].elems for index in (0, wanted))
                first[-1], other[-1] = other[-1], first[-1]  # the array is a layer's last child
