"""Drawing with the preview, and reading numbers back from its pictures."""

import bpy
import numpy as np
from directional_ao.bake_scripts.maps.encoding import Encoding
from directional_ao.bake_scripts.maps.record import MapRecord
from directional_ao.bake_scripts.preview.camera import View
from directional_ao.bake_scripts.preview.picture import Studio
from directional_ao.bake_scripts.preview.settings import PictureSettings
from directional_ao.bake_scripts.scene.image_files import read_image
from directional_ao.bake_scripts.scene.stored import StoredMap, store_maps
from directional_ao.bake_scripts.settings import BakeSettings
from mathutils import Matrix


def from_above(side=8, width=1.0, centre=(0, 0), top=50.0):
    """A parallel view straight down, of what lies under the height `top`."""
    matrix = Matrix.Diagonal((2 / width, 2 / width, -1 / 100, 1)) @ Matrix.Translation((-centre[0], -centre[1], 100 - top))
    return View(matrix, (0, 0, 1, 0), (side, side))


def studio(objects, view=None, bake=None, **options):
    settings = PictureSettings(**{"mode": "combined", **options})
    return Studio(objects, settings, BakeSettings(**bake or {}), view or from_above())


def displayed(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * np.abs(light) ** (1 / 2.4) - 0.055)


def read_ao(drawn):
    return displayed(drawn.light(mode="ao")[..., 0])


def read_bent(drawn):
    return displayed(drawn.light(mode="bent-normal")[..., :3]) * 2 - 1


def new_image(pixels, name="Map"):
    pixels = np.asarray(pixels, np.float32)
    image = bpy.data.images.new(name, *pixels.shape[1::-1], alpha=True, float_buffer=True, is_data=True)
    image.alpha_mode = "CHANNEL_PACKED"
    image.pixels.foreach_set(pixels.ravel())
    return image


def new_map(colors, ao, slots=None, **encoding):
    """From RGB as a file would hold it; one color fills the map."""
    colors = np.broadcast_to(colors, (8, 8, 3))
    image = new_image(np.dstack([colors, np.broadcast_to(ao, (8, 8))]))
    return StoredMap(MapRecord(Encoding(**encoding), uv_layer="UVMap"), image, slots)


def give_map(obj, colors, ao, **encoding):
    store_maps(obj, [new_map(colors, ao, **encoding)])


def paint(obj, color=(1, 1, 1), roughness=0.5):
    """Add a material, and return its Principled BSDF."""
    material = bpy.data.materials.new("Paint")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    obj.data.materials.append(material)
    shader = material.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = (*color, 1)
    shader.inputs["Roughness"].default_value = roughness
    return shader


def feed_image(socket, pixels, output="Color"):
    node = socket.id_data.nodes.new("ShaderNodeTexImage")
    node.image = new_image(pixels, "Texture")
    socket.id_data.links.new(node.outputs[output], socket)
    return node


def add_normal_map(shader, direction):
    node = shader.id_data.nodes.new("ShaderNodeNormalMap")
    feed_image(node.inputs["Color"], np.tile([*(np.array(direction) / 2 + 0.5), 1], (2, 2, 1)))
    shader.id_data.links.new(node.outputs[0], shader.inputs["Normal"])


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
    bpy.ops.render.render(write_still=True)
    return read_image(path)


def add_camera(scene):
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    return scene.camera
