"""Writing the staged scene as FBX, in the axes that the maps assume."""

import bpy

from .fbx_tangents import put_tangents_first
from .model import Model
from .staging import run_exporter, unpose


def fbx_bytes(model: Model, animations: bool) -> bytes:
    unpose()
    layers = {piece.mesh.name: piece.mesh.uv_layers.find(piece.tangent_layer) for piece in model.pieces}
    content = run_exporter(
        bpy.ops.export_scene.fbx,
        ".fbx",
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
    return put_tangents_first(content, layers) if any(layers.values()) else content
