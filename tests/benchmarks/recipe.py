"""The hand-made recipe, in Blender alone: recipe.py FILE.blend OBJECT SIZE OUT.png [HIGH_OBJECT]

It is at its fastest: three bakes of every texel, with world sampling off.
Prints its CPU time shared over all cores, which other load does not lengthen. Start-up is left out.
"""

import json
import os
import sys
import time

import bpy
import numpy as np

SAMPLES = 64


def new_tree(block):
    if bpy.app.version < (5, 0):
        block.use_nodes = True
    return block.node_tree


def main(path, name, size, output, high=""):
    bpy.ops.wm.open_mainfile(filepath=path)
    started, size = time.process_time(), int(size)
    scene, target = bpy.context.scene, bpy.data.objects[name]
    scene.render.engine, scene.world = "CYCLES", bpy.data.worlds.new("Sky")
    scene.world.cycles.sampling_method, scene.world.light_settings.distance = "NONE", 1e6
    scene.cycles.samples, scene.cycles.max_bounces = SAMPLES, 0
    scene.cycles.use_adaptive_sampling = scene.cycles.use_denoising = False
    bpy.context.view_layer.objects.active = target
    material = bpy.data.materials.new("White")
    for obj in scene.objects:
        obj.select_set(obj.name in (name, high))
        if obj.select_get():
            obj.data.materials.append(material)

    tree = new_tree(material)
    canvas = tree.nodes.active = tree.nodes.new("ShaderNodeTexImage")
    canvas.image = bpy.data.images.new("Pass", size, size, float_buffer=True, is_data=True)

    def bake(kind, **options):
        projection = {"use_selected_to_active": True, "cage_extrusion": 0.08} if high else {}
        bpy.ops.object.bake(type=kind, margin=8, margin_type="EXTEND", **projection, **options)
        pixels = np.empty((size, size, 4), np.float32)
        canvas.image.pixels.foreach_get(pixels.ravel())
        return pixels

    def under_sky(sign):
        sky = new_tree(scene.world)
        flip, clamp = sky.nodes.new("ShaderNodeVectorMath"), sky.nodes.new("ShaderNodeVectorMath")
        flip.operation, flip.inputs[1].default_value, clamp.operation = "MULTIPLY", (sign,) * 3, "MAXIMUM"
        chain = sky.nodes.new("ShaderNodeTexCoord"), flip, clamp, sky.nodes["Background"]
        for source, sink in zip(chain, chain[1:], strict=False):  # noqa: RUF007
            sky.links.new(source.outputs[0], sink.inputs[0])
        return bake("DIFFUSE", pass_filter={"DIRECT"})[..., :3]

    white = tree.nodes.new("ShaderNodeBsdfDiffuse")
    tree.links.new(white.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    tree.nodes.active = canvas
    moment = under_sky(1) - under_sky(-1)
    bent = moment / np.linalg.norm(moment, axis=2, keepdims=True).clip(1e-12)
    result = np.dstack([bent / 2 + 0.5, bake("AO")[..., 0]])
    image = bpy.data.images.new("Map", size, size, alpha=True, is_data=True)
    image.alpha_mode = "CHANNEL_PACKED"
    image.pixels.foreach_set(result.ravel())
    image.save(filepath=output)
    print(json.dumps({"seconds": (time.process_time() - started) / os.cpu_count()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
