"""The skies here are baked the way a tutorial does it: by Cycles alone, into Blender's own images."""

import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.blender.data.image_files import read_image
from directional_ao.bake_scripts.cli.main import main
from directional_ao.bake_scripts.core.images.formats import write_image
from directional_ao.bake_scripts.core.maps.encoding import Encoding
from directional_ao.bake_scripts.core.maps.record import MapRecord, read_record
from PIL import Image
from support.scenes import UP, add_mesh, add_quad, angle_between

SKIES = {"half": (0.5, 0.5), "clamped": (1, 0)}
SAVED_AS = {"float.exr": (True, True), "data.png": (False, True), "srgb.png": (False, False)}
TILT = np.arctan2(2 / (3 * np.pi), 1 / 3)
AWAY_FROM_THE_WALL = (np.sin(TILT), 0, np.cos(TILT))


@pytest.fixture(scope="module")
def by_hand(tmp_path_factory):
    """A floor beside an endless wall in the left half of the image, and open ground in the right half."""
    folder = tmp_path_factory.mktemp("by hand")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 512, 0
    left = add_quad("Floor", 0.1, (0.1, 0, 0), [(0, 0), (0.5, 0), (0.5, 1), (0, 1)])
    right = add_quad("Roof", 0.1, (5, 0, 600), [(0.5, 0), (1, 0), (1, 1), (0.5, 1)])
    add_mesh("Wall", [(0, -500, -1), (0, 500, -1), (0, 500, 500), (0, -500, 500)], [range(4)])
    material = bpy.data.materials.new("White")
    scene.world = bpy.data.worlds.new("Sky")
    if bpy.app.version < (5, 0):
        material.use_nodes = scene.world.use_nodes = True
    nodes, links = scene.world.node_tree.nodes, scene.world.node_tree.links
    scale, clamp = nodes.new("ShaderNodeVectorMath"), nodes.new("ShaderNodeVectorMath")
    scale.operation, clamp.operation = "MULTIPLY_ADD", "MAXIMUM"
    links.new(nodes.new("ShaderNodeTexCoord").outputs["Generated"], scale.inputs[0])
    links.new(scale.outputs[0], clamp.inputs[0])
    links.new(clamp.outputs[0], nodes["Background"].inputs["Color"])
    scene.world.cycles.sampling_method = "NONE"
    nodes = material.node_tree.nodes
    white, target = nodes.new("ShaderNodeBsdfDiffuse"), nodes.new("ShaderNodeTexImage")
    material.node_tree.links.new(white.outputs[0], nodes["Material Output"].inputs[0])
    nodes.active = target
    for obj in (left, right):
        obj.data.materials.append(material)
        obj.select_set(True)
    bpy.context.view_layer.objects.active = left
    bpy.ops.object.join()

    passes = {
        f"{sky}{sign:+}": (sign * gain, offset) for sky, (gain, offset) in SKIES.items() for sign in (1, -1)
    }
    for name, (gain, offset) in {**passes, "ao": (0, 1)}.items():
        scale.inputs[1].default_value, scale.inputs[2].default_value = [gain] * 3, [offset] * 3
        for ending, (is_float, is_data) in SAVED_AS.items():
            target.image = image = bpy.data.images.new(name, 8, 4, float_buffer=is_float, is_data=is_data)
            bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT"}, margin=0)
            image.file_format = "OPEN_EXR" if is_float else "PNG"
            image.save(filepath=str(folder / f"{name} {ending}"))
    return folder


def composite(folder, names, output, *flags):
    return main(["composite", *(str(folder / name) for name in names), "-o", str(output), *flags])


@pytest.mark.parametrize("ending", SAVED_AS)
@pytest.mark.parametrize(
    "names", [("half+1", "half-1"), ("half+1", "half-1", "ao"), ("clamped+1", "clamped-1", "ao")]
)
def test_a_bake_made_by_hand_gives_the_known_answers(by_hand, names, ending, tmp_path):
    assert composite(by_hand, [f"{name} {ending}" for name in names], tmp_path / "map.png") == 0
    pixels = read_image(tmp_path / "map.png")
    assert read_record(tmp_path / "map.png").encoding == Encoding("world", "unity")
    for half, ao, direction in ((pixels[:, :4], 0.5, AWAY_FROM_THE_WALL), (pixels[:, 4:], 1, UP)):
        mean = half.mean((0, 1))
        assert mean[3] == pytest.approx(ao, abs=0.01)
        assert angle_between((mean[:3] * 2 - 1) * (-1, 1, 1), direction) < 1


@pytest.mark.parametrize("ending", SAVED_AS)
def test_clamped_skies_ask_for_the_ao(by_hand, ending, tmp_path, capsys):
    assert composite(by_hand, [f"clamped+1 {ending}", f"clamped-1 {ending}"], tmp_path / "map.png") == 1
    assert "Give the AO image" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_it_is_told_the_axes_of_the_skies(by_hand, tmp_path):
    names = ["half+1 float.exr", "half-1 float.exr"]
    composite(by_hand, names, tmp_path / "map.exr", "--sky-axes", "gltf", "--axes", "blender")
    assert angle_between(read_image(tmp_path / "map.exr")[0, -1, :3] * 2 - 1, (0, -1, 0)) < 1


def write_passes(folder, moments, ao, record):
    for name, colors in (("p.exr", (ao + moments) / 2), ("n.exr", (ao - moments) / 2)):
        write_image(folder / name, np.dstack([colors, np.ones(colors.shape[:2])]), record and record.texts)


def test_kept_passes_keep_their_record_and_buried_texels_borrow_a_direction(tmp_path):
    record = MapRecord(Encoding("object", "unity-y-up", flip_green=True), uv_layer="Light", distance=2.0)
    ao = np.float32([[[0.5], [0.0]]])
    write_passes(tmp_path, ao * (0.3, 0.4, 0), ao, record)
    assert composite(tmp_path, ["p.exr", "n.exr"], tmp_path / "map.png", "--sixteen-bit") == 0
    assert read_record(tmp_path / "map.png") == record
    expected = np.array([[[0.8, 0.9, 0.5, 0.5], [0.8, 0.9, 0.5, 0]]])
    assert read_image(tmp_path / "map.png") == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("names", "output", "message"),
    [
        (["a.png", "large.png"], "map.png", "is 4x4 but"),
        (["a.png", "missing.png"], "map.png", "no such file"),
        (["a.png", "a.png"], "map.png", "different files"),
        (["a.png", "b.png"], "a.png", "different files"),
        (["a.png", "b.png"], "map.jpg", "ends in .png"),
    ],
)
def test_bad_input_gets_one_line(names, output, message, tmp_path, capsys):
    for name, side in (("a.png", 4), ("b.png", 4), ("large.png", 8)):
        Image.new("RGB", (side, side), "grey").save(tmp_path / name)
    assert composite(tmp_path, names, tmp_path / output) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
