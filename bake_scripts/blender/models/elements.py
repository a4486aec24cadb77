"""Marking each imported object with the glTF node or USD prim that it came from. Names are not enough.

The same hooks add what the importers leave out.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import bpy

from ..data.bundled_libraries import bundled_module

ELEMENT = "directional_ao_element"
VISIBILITY = "KHR_node_visibility"
MOST_FPS = 32767
OURS, REPLACED = "directional_ao", "replaced"
"""In the extras of a glTF occlusion texture of ours: the artist's own, whose slot it took."""


class glTF2ImportUserExtension:
    """Blender's importer looks for this name in every add-on."""

    extensions = (SimpleNamespace(name=VISIBILITY, required=True),)
    """Those that a file may require, although the importer does not know them."""

    def gather_import_gltf_before_hook(self, gltf: Any) -> None:
        """An earlier bake is not the artist's occlusion, or its shadows would outlive it."""
        self._shown = _nodes_in_the_scene(gltf.data)
        for material in gltf.data.materials or ():
            texture = material.occlusion_texture
            if texture and isinstance(texture.extras, dict) and OURS in texture.extras:
                replaced = texture.extras[OURS].get(REPLACED)
                material.occlusion_texture = replaced and type(texture).from_dict(replaced)

    def gather_import_node_after_hook(self, vnode: Any, node: Any, obj: bpy.types.Object, gltf: Any) -> None:
        visibility = (getattr(node, "extensions", None) or {}).get(VISIBILITY, {})
        is_alternative = node is not None and id(node) not in self._shown
        is_inherited = bool(obj.parent and obj.parent.hide_render)
        obj.hide_render = visibility.get("visible") is False or is_alternative or is_inherited
        if obj.type == "MESH":  # one of a node's GPU instances has the node as its parent
            obj[ELEMENT] = vnode.parent if vnode.mesh_node_idx is None else vnode.mesh_node_idx


def _nodes_in_the_scene(document: Any) -> set[int]:
    """Their ids. The others are of further scenes, or coarser levels of detail."""
    nodes = document.nodes or []
    waiting = (
        list(document.scenes[document.scene or 0].nodes or ()) if document.scenes else list(range(len(nodes)))
    )
    shown: set[int] = set()
    while waiting:
        if id(node := nodes[waiting.pop()]) not in shown:
            shown.add(id(node))
            waiting += node.children or ()
    # Unity's exporter gives the scene's root a parent outside the scene, which must not hide it.
    return shown | {id(node) for node in nodes if node.mesh is None and node.children}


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


def can_mark_prims() -> bool:
    """Blender tells the prims from 4.4 on. Without the library whose types those are, a hook crashes it."""
    return bpy.app.version >= (4, 4) and bundled_module("pxr.Usd") is not None


@contextmanager
def marking_prims() -> Iterator[None]:
    if not can_mark_prims():
        yield
        return

    class PrimMarker(bpy.types.USDHook):
        bl_idname, bl_label = "dirao_prims", "Directional AO"

        @staticmethod
        def on_import(context: Any) -> bool:
            # The importer makes a frame of each time code, but leaves the scene at its own rate.
            rate, render = context.get_stage().GetTimeCodesPerSecond(), bpy.context.scene.render
            if rate > 0:
                render.fps = min(max(round(rate), 1), MOST_FPS)
                render.fps_base = render.fps / rate
            for path, blocks in context.get_prim_map().items():
                for obj in blocks:
                    if isinstance(obj, bpy.types.Object):
                        obj[ELEMENT] = str(path)
            return True

    bpy.utils.register_class(PrimMarker)
    try:
        yield
    finally:
        bpy.utils.unregister_class(PrimMarker)
