"""Occluders whose effect is known in closed form, and materials for them."""

import bpy
import numpy as np

from .scenes import add_box, add_material, add_mesh, add_quad, new_image

ENDLESS = 2000


def add_wall(x=0.5):
    """Endless, standing on z = 0 and facing -x."""
    return add_mesh(
        "Wall",
        [(x, -ENDLESS, -1), (x, -ENDLESS, ENDLESS), (x, ENDLESS, ENDLESS), (x, ENDLESS, -1)],
        [range(4)],
    )


def add_ceiling(z=0.5):
    """Endless, with its back to the floor."""
    return add_quad("Ceiling", ENDLESS, (0, 0, z))


def add_well(half_angle, radius=50):
    """Leaves a cone of sky open above the origin."""
    turns = np.linspace(0, 2 * np.pi, 128, endpoint=False)
    ring = np.c_[np.cos(turns), np.sin(turns)] * radius
    vertices = [(*xy, z) for z in (-1, radius / np.tan(np.radians(half_angle))) for xy in ring]
    return add_mesh("Well", vertices, [(i, (i + 1) % 128, (i + 1) % 128 + 128, i + 128) for i in range(128)])


def add_monkey():
    bpy.ops.mesh.primitive_monkey_add()
    bpy.ops.object.shade_smooth()
    return bpy.context.object


def add_corner_scene():
    """A floor with a box off its middle, which no turn or mirror maps onto itself."""
    return add_quad("Floor"), add_box("Box", (0.3, 0.2, 0.4), (0.2, 0.1, 0.25))


def add_image_node(tree, pixels):
    """A data texture from (height, width, 4)."""
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image, node.interpolation = new_image(pixels, "Texture"), "Closest"
    return node


def add_normal_map(obj, directions):
    return feed_normal_map(add_material(obj), directions)


def feed_normal_map(shader, directions):
    """A tangent-space normal map from (height, width, 3)."""
    tree = shader.id_data
    colors = np.asarray(directions) / 2 + 0.5
    texture = add_image_node(tree, np.dstack([colors, np.ones(colors.shape[:2])]))
    normal_map = tree.nodes.new("ShaderNodeNormalMap")
    tree.links.new(texture.outputs["Color"], normal_map.inputs["Color"])
    tree.links.new(normal_map.outputs[0], shader.inputs["Normal"])
    return tree, normal_map
