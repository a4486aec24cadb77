"""Marking each imported object with the glTF node or USD prim that it came from. Names are not enough."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..data.bundled_libraries import bundled_module

ELEMENT = "directional_ao_element"
OURS, REPLACED = "directional_ao", "replaced"
"""In the extras of a glTF occlusion texture of ours: the artist's own, whose slot it took."""


class glTF2ImportUserExtension:
    """Blender's importer looks for this name in every add-on."""

    def gather_import_gltf_before_hook(self, gltf: Any) -> None:
        """An earlier bake is not the artist's occlusion, or its shadows would outlive it."""
        for material in gltf.data.materials or ():
            texture = material.occlusion_texture
            if texture and isinstance(texture.extras, dict) and OURS in texture.extras:
                replaced = texture.extras[OURS].get(REPLACED)
                material.occlusion_texture = replaced and type(texture).from_dict(replaced)

    def gather_import_node_after_hook(self, vnode: Any, node: Any, obj: bpy.types.Object, gltf: Any) -> None:
        if obj.type == "MESH":  # one of a node's GPU instances has the node as its parent
            obj[ELEMENT] = vnode.parent if vnode.mesh_node_idx is None else vnode.mesh_node_idx


@contextmanager
def marking_nodes() -> Iterator[None]:
    preferences = bpy.context.preferences
    was_dirty, addon = preferences.is_dirty, preferences.addons.new()
    addon.module = __name__
    try:
        yield
    finally:
        preferences.addons.remove(addon)
        preferences.is_dirty = was_dirty


@contextmanager
def marking_prims() -> Iterator[None]:
    """Blender tells the prims from 4.4 on."""

    class PrimMarker(bpy.types.USDHook):
        bl_idname, bl_label = "dirao_prims", "Directional AO"

        @staticmethod
        def on_import(context: Any) -> bool:
            for path, blocks in context.get_prim_map().items() if bpy.app.version >= (4, 4) else ():
                for obj in blocks:
                    if isinstance(obj, bpy.types.Object):
                        obj[ELEMENT] = str(path)
            return True

    bundled_module("pxr.Usd")  # the hook's arguments are its types
    bpy.utils.register_class(PrimMarker)
    try:
        yield
    finally:
        bpy.utils.unregister_class(PrimMarker)
