"""Drawing with the preview, and reading numbers back from its pictures."""

from itertools import product
from types import SimpleNamespace

import bpy
import numpy as np
from directional_ao import bake
from directional_ao.bake_scripts.bake.plan.object_choice import choose_objects
from directional_ao.bake_scripts.bake.settings import BakeSettings
from directional_ao.bake_scripts.blender.data.image_files import read_image
from directional_ao.bake_scripts.blender.data.node_trees import add_node, empty_tree, set_surface
from directional_ao.bake_scripts.blender.data.quiet import quiet
from directional_ao.bake_scripts.blender.data.stored_maps import StoredMap, store_maps
from directional_ao.bake_scripts.blender.models.opening import open_model
from directional_ao.bake_scripts.core.geometry.directions import axes_facing
from directional_ao.bake_scripts.core.maps.encoding import Encoding
from directional_ao.bake_scripts.core.maps.record import MapRecord
from directional_ao.bake_scripts.preview.drawing.camera import HALF_FIELD_OF_VIEW, View, direction_from
from directional_ao.bake_scripts.preview.drawing.materials import CLAY_ALBEDO
from directional_ao.bake_scripts.preview.drawing.sky import studio_sky
from directional_ao.bake_scripts.preview.pictures.offscreen_renderer import OffscreenRenderer, shrink
from directional_ao.bake_scripts.preview.settings import STRIPS, PictureSettings
from mathutils import Matrix

from .scenes import add_box, add_material, new_image
from .shapes import feed_normal_map


def from_above(side=8, width=1.0, centre=(0, 0), top=50.0):
    """A parallel view straight down, of what lies under the height `top`."""
    matrix = Matrix.Diagonal((2 / width, 2 / width, -1 / 100, 1)) @ Matrix.Translation(
        (-centre[0], -centre[1], 100 - top)
    )
    return View(matrix, (0, 0, 1, 0), (side, side))


def renderer(objects, view=None, baking=None, **options):
    settings = PictureSettings(**{"mode": "combined", **options})
    return OffscreenRenderer(objects, settings, BakeSettings(**baking or {}), view or from_above())


def displayed(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * np.abs(light) ** (1 / 2.4) - 0.055)


def read_ao(drawn):
    return displayed(drawn.light(mode="ao")[..., 0])


def read_bent(drawn):
    return displayed(drawn.light(mode="bent-normal")[..., :3]) * 2 - 1


def new_map(colors, ao, slots=None, **encoding):
    """From RGB as a file would hold it; one color fills the map."""
    colors = np.broadcast_to(colors, (8, 8, 3))
    image = new_image(np.dstack([colors, np.broadcast_to(ao, (8, 8))]))
    return StoredMap(MapRecord(Encoding(**encoding), uv_layer="UVMap"), image, slots)


def give_map(obj, colors, ao, **encoding):
    store_maps(obj, [new_map(colors, ao, **encoding)])


def paint(obj, color=(1, 1, 1), roughness=0.5):
    """Add a material, and return its Principled BSDF."""
    shader = add_material(obj)
    shader.inputs["Base Color"].default_value = (*color, 1)
    shader.inputs["Roughness"].default_value = roughness
    return shader


def feed_image(socket, pixels, output="Color"):
    node = socket.id_data.nodes.new("ShaderNodeTexImage")
    node.image = new_image(pixels, "Texture")
    socket.id_data.links.new(node.outputs[output], socket)
    return node


def add_normal_map(shader, direction):
    feed_normal_map(shader, np.tile(direction, (2, 2, 1)))


def new_world(scene):
    """The Background node of a new world."""
    scene.world = bpy.data.worlds.new("Sky")
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    return scene.world.node_tree.nodes["Background"]


def show_hdri(scene, path):
    background = new_world(scene)
    texture = background.id_data.nodes.new("ShaderNodeTexEnvironment")
    texture.image = bpy.data.images.load(str(path))
    background.id_data.links.new(texture.outputs[0], background.inputs["Color"])


def render(scene, path, side=8, samples=64):
    """Linear pixels from the scene's camera, with light that comes straight from the sky or a lamp."""
    scene.render.engine, scene.cycles.samples = "CYCLES", samples
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.cycles.max_bounces, scene.cycles.filter_width = 0, 0.01
    scene.render.resolution_x = scene.render.resolution_y = side
    scene.render.film_transparent = True
    scene.render.image_settings.file_format, scene.render.image_settings.color_mode = "OPEN_EXR", "RGBA"
    scene.render.filepath = str(path)
    with quiet():
        bpy.ops.render.render(write_still=True)
    return read_image(path)


def add_camera(scene):
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    return scene.camera


def open_and_bake(models, name, **options):
    """Open one of the real models and bake all of it. Returns its objects."""
    open_model(next((models / name).glob("*.gl*")))
    objects = choose_objects()
    bake(objects, BakeSettings(**options))
    return objects


def against_cycles(objects, settings, folder, samples=128):
    """Clay under the settings' sky: the preview's three ways and a Cycles render, and where all cover."""
    scene = bpy.context.scene
    for obj in objects:
        obj.data.materials.clear()  # or the preview would cut holes that the render lacks
    drawn = OffscreenRenderer(objects, settings)
    pictures = {name: drawn.light(mode="directional-ambient", occlusion=name) for name in STRIPS}

    show_hdri(scene, settings.hdri or studio_sky(settings.sky))
    tree = scene.world.node_tree
    tree.nodes["Background"].inputs["Strength"].default_value = settings.sky_strength
    turned = add_node(tree, "Mapping", add_node(tree, "TexCoord").outputs[0], vector_type="TEXTURE")
    turned.inputs["Rotation"].default_value.z = np.radians(settings.sky_rotation)
    tree.links.new(turned.outputs[0], tree.nodes["Environment Texture"].inputs[0])
    clay = bpy.data.materials.new("Clay")
    set_surface(clay, add_node(empty_tree(clay), "BsdfDiffuse", (*[CLAY_ALBEDO] * 3, 1)).outputs[0])
    bpy.context.view_layer.material_override = clay
    camera = add_camera(scene)
    camera.data.angle = 2 * HALF_FIELD_OF_VIEW
    back = direction_from(settings.view_rotation, settings.view_elevation)
    camera.matrix_world = (
        Matrix.Translation(drawn.view.eye[:3]) @ Matrix(axes_facing(back).T.tolist()).to_4x4()
    )
    pictures["cycles"] = render(scene, folder / "cycles.exr", drawn.view.size[0], samples)
    return pictures, (pictures["cycles"][..., 3] > 0.999) & (pictures["plain"][..., 3] > 0)


def error_against_cycles(pictures, covered, name):
    """The rms error in linear light, as a share of the render's mean."""
    truth, drawn = (shrink(pictures[each].clip(0, 1))[shrink(covered) == 1, :3] for each in ("cycles", name))
    return float(np.sqrt(np.mean((drawn - truth) ** 2)) / truth.mean())


def add_baked_boxes(count):
    """Objects that each have their own mesh, material and map, and a real viewport's context."""
    for index in range(count):
        obj = add_box(f"Box {index}", (0.05,) * 3, (index % 10 / 10 - 0.45, index // 10 / 10 - 0.45, 0))
        feed_image(paint(obj).inputs["Base Color"], np.ones((4, 4, 4)))
        give_map(obj, (0.5, 0.5, 1), 0.5)
    area = next(area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D")
    bpy.context.view_layer.update()
    names = {"scene": bpy.context.scene, "view_layer": bpy.context.view_layer}
    return SimpleNamespace(space_data=area.spaces.active, **names)


def add_pavilion():
    """Suzanne under a roof, among walls and columns, where each surface sees another part of the sky."""
    objects = [
        add_box("Floor", (5.2, 4.2, 0.2), (0, 0, -0.1)),
        add_box("Roof", (4.2, 2.2, 0.2), (0, 0.6, 2.5)),
        add_box("Wall", (1.9, 0.25, 2.4), (0, 1.4, 1.2)),
        add_box("Plinth", (1.1, 1.1, 0.4), (0, -0.1, 0.2)),
    ]
    for x, y in product((-1.8, 1.8), (-0.2, 1.4)):
        objects.append(add_box("Column", (0.4, 0.4, 2.4), (x, y, 1.2)))
    for x, y, radius in ((-1.2, -1.3, 0.45), (1.5, -1.3, 0.3)):
        bpy.ops.mesh.primitive_uv_sphere_add(
            segments=48, ring_count=24, radius=radius, location=(x, y, radius)
        )
        bpy.ops.object.shade_smooth()
        objects.append(bpy.context.object)
    bpy.ops.mesh.primitive_monkey_add(size=1.7, location=(0, -0.1, 1.15))
    bpy.ops.object.shade_smooth()
    bpy.context.object.modifiers.new("Smooth", "SUBSURF").levels = 2
    return [*objects, bpy.context.object]
