"""Getting at a render's dependency graph, which Blender hands only to render engines.

A bake gives an engine one without the camera, the Render Result and the handlers of a render.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

import bpy

from ..data.scratch import Scratch

Result = TypeVar("Result")


def read_render_graph(
    objects: Sequence[bpy.types.Object], read: Callable[[bpy.types.Depsgraph], Result]
) -> Result:
    """Evaluate the objects for render at the current frame. The graph lives only as long as `read` runs."""
    outcome: Future[Result] = Future()

    class Reader(bpy.types.RenderEngine):
        bl_idname = "DIRAO_READER"
        bl_label = "Directional AO"

        def bake(self, graph: Any, obj: Any, kind: Any, passes: Any, width: Any, height: Any) -> None:
            try:
                outcome.set_result(read(graph))
            except BaseException as error:  # Blender would print it and carry on
                outcome.set_exception(error)

    bpy.utils.register_class(Reader)
    try:
        with Scratch() as scratch:
            scene = _private_scene(objects, scratch)
            scene.render.engine = Reader.bl_idname
            _start_bake(scene, scratch)
    finally:
        bpy.utils.unregister_class(Reader)
    return outcome.result(timeout=0)


def _private_scene(objects: Sequence[bpy.types.Object], scratch: Scratch) -> bpy.types.Scene:
    """A copy, so that drivers and nodes find what they expect, holding only the objects."""
    scene = scratch.add(bpy.context.scene.copy())
    scene.background_set = None
    scene.render.use_simplify = False
    scene.render.use_persistent_data = False
    if physics := scene.rigidbody_world:  # it would start over, and put the artist's objects back with it
        physics.collection = physics.constraints = None
    for members in (scene.collection.children, scene.collection.objects):
        for member in list(members):
            members.unlink(member)
    holder = scratch.add(bpy.data.collections.new("dirao"))
    holder.hide_viewport = True  # or calling an operator would evaluate everything for the viewport too
    for obj in objects:
        holder.objects.link(obj)
    scene.collection.children.link(holder)
    return scene


def _start_bake(scene: bpy.types.Scene, scratch: Scratch) -> None:
    """Bake a single triangle, only so that Blender calls the engine."""
    mesh = scratch.add(bpy.data.meshes.new("dirao"))
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [], [(0, 1, 2)])
    mesh.color_attributes.active_color = mesh.color_attributes.new("dirao", "FLOAT_COLOR", "POINT")
    triangle = scratch.add(bpy.data.objects.new("dirao", mesh))
    scene.collection.objects.link(triangle)
    with bpy.context.temp_override(
        scene=scene,
        view_layer=scene.view_layers[bpy.context.view_layer.name],
        object=triangle,
        active_object=triangle,
        selected_objects=[triangle],
    ):
        bpy.ops.object.bake(type="EMIT", target="VERTEX_COLORS", use_selected_to_active=False)
