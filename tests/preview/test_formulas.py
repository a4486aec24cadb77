"""Each lighting model, as the GPU draws it, against the same model worked out here."""

import shutil
import subprocess

import bpy
import numpy as np
import pytest
from directional_ao.bake_scripts.core.common.errors import DiraoError
from directional_ao.bake_scripts.core.images.formats import write_image
from directional_ao.bake_scripts.preview.drawing.device import shader_source
from support.pictures import displayed, give_map, paint, renderer, show_hdri
from support.scenes import add_quad

STEP = 1 / 255
ALBEDO = np.array([0.8, 0.5, 0.2])
UP = np.array([0, 0, 1.0])
SUN = np.array([np.sqrt(3) / 2, 0, 0.5])  # on the right, 30 degrees up
LIT = 0.5
ROUGHNESS = 0.6

AO = np.linspace(0, 1, 64).reshape(8, 8)
BENT = np.random.default_rng(1).normal(size=(8, 8, 3)) * 0.4 + UP
BENT /= np.linalg.norm(BENT, axis=2, keepdims=True)


def sphere(rows):
    """The directions and solid angles of an equirectangular image's pixels, laid out as in Cycles."""
    latitude = ((np.arange(rows) + 0.5) / rows - 0.5)[:, None] * np.pi
    longitude = (0.5 - (np.arange(2 * rows) + 0.5) / (2 * rows)) * 2 * np.pi
    parts = np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)
    directions = np.stack(np.broadcast_arrays(*parts), axis=-1)
    return directions, np.hypot(directions[..., 0], directions[..., 1]) * (np.pi / rows) ** 2


def radiance(d):
    """Quadratic, so that nine harmonics hold it exactly."""
    x, y, z = np.moveaxis(d, -1, 0)
    channels = (
        0.5 + 0.3 * x + 0.2 * y * z,
        0.4 + 0.2 * z + 0.3 * x * y,
        0.3 + 0.1 * y + 0.4 * x * x + 0.2 * x * z,
    )
    return np.stack(channels, axis=-1)


def sky_light(normals):
    directions, angles = (each.reshape(-1, *each.shape[2:]) for each in sphere(96))
    return (np.maximum(normals @ directions.T, 0) * angles) @ radiance(directions) / np.pi


def overlap(first, second, between):
    """Oat and Sander's solid angle shared by two caps, from their half-angles."""
    smaller = np.minimum(first, second)
    with np.errstate(divide="ignore"):
        t = np.clip(1 - (between - abs(first - second)) / (first + second - abs(first - second)), 0, 1)
    return 2 * np.pi * (1 - np.cos(smaller)) * (3 * t**2 - 2 * t**3)


def through_cone(direction, spread):
    passing = overlap(np.arcsin(np.sqrt(AO)), spread, np.arccos(BENT @ direction))
    return np.minimum(passing / overlap(np.pi / 2, spread, np.arccos(direction[2])), 1)[..., None]


def hemisphere(heights):
    return (1 - heights[..., None]) / 2 * np.array([1, 0, 0]) + (1 + heights[..., None]) / 2 * np.array(
        [0, 1, 1]
    )


def bounced():
    a, b, g = 2.0404 * ALBEDO - 0.3324, 0.6417 - 4.7951 * ALBEDO, 2.7552 * ALBEDO + 0.6903
    ao = AO[..., None]
    return np.maximum(ao, a * ao**3 + b * ao**2 + g * ao)


def attenuated(block, strength=4):
    return np.clip(LIT - block * strength * (1 - LIT), 0, 1)[..., None]


def sunlit(lit):
    return 0.25 * ALBEDO * 0.9 + 0.75 * lit * ALBEDO * 0.9


@pytest.fixture(scope="module")
def hdri(tmp_path_factory):
    path = tmp_path_factory.mktemp("sky") / "sky.exr"
    write_image(path, np.dstack([radiance(sphere(64)[0]), np.ones((64, 128))]).astype(np.float32))
    return path


@pytest.fixture
def quad(scene):
    obj = add_quad("Quad")
    paint(obj, ALBEDO, ROUGHNESS)
    give_map(obj, BENT / 2 + 0.5, AO)
    return obj


@pytest.fixture
def drawn(quad, hdri):
    sun = {
        "sun_rotation": 90,
        "sun_elevation": 30,
        "sun_strength": 0.9,
        "ambient_factor": 0.25,
        "softness": 20,
    }
    return renderer([quad], hdri=hdri, sky_rotation=0, sky_color="00ffff", ground_color="ff0000", **sun)


def reflection():
    return sky_light(UP) * through_cone(UP, np.arccos(10 ** -(ROUGHNESS**2)))


def combined():
    direct = np.minimum(attenuated(1 - AO), LIT * through_cone(SUN, np.radians(20)))
    ambient = 0.8 * sky_light(BENT) + 0.2 * hemisphere(BENT[..., 2]) + 0.25 * 0.9
    cosine, alpha = np.cos(np.radians(30)), ROUGHNESS**2
    highlight = 0.04 * alpha**2 / (cosine**2 * (alpha**2 - 1) + 1) ** 2 / (4 * cosine**2)
    diffuse = ALBEDO * (0.75 * 0.9 * direct + ambient * bounced())
    return 0.55 * (diffuse + 0.04 * reflection() + 0.9 * direct * highlight)


EXPECTED = {
    "ambient-term": lambda: sunlit(LIT),
    "hemisphere": lambda: ALBEDO * hemisphere(BENT[..., 2]) * AO[..., None],
    "directional-ambient": lambda: ALBEDO * sky_light(BENT) * AO[..., None],
    "multi-bounce": lambda: ALBEDO * sky_light(BENT) * bounced(),
    "attenuated": lambda: sunlit(attenuated(1 - AO)),
    "cone-shadow": lambda: sunlit(LIT * through_cone(SUN, np.radians(20))),
    "specular-occlusion": reflection,
    "combined": combined,
}


def assert_shows(light, expected):
    assert np.abs(light[..., :3] - expected).max() < STEP


@pytest.mark.parametrize("mode", EXPECTED)
def test_lighting_model(drawn, mode):
    assert_shows(drawn.light(mode=mode), EXPECTED[mode]())


def test_inspection_views_show_the_numbers_themselves(drawn):
    moment = BENT * (2 / 3 * (1 - np.cos(np.arcsin(np.sqrt(AO))) ** 3))[..., None]
    assert_shows(displayed(drawn.light(mode="ao")), AO[..., None])
    assert_shows(displayed(drawn.light(mode="bent-normal")), BENT / 2 + 0.5)
    assert_shows(displayed(drawn.light(mode="positive")), np.maximum(AO[..., None] + moment, 0) / 2)
    assert_shows(displayed(drawn.light(mode="negative")), np.maximum(AO[..., None] - moment, 0) / 2)


def test_split_screen_has_no_ao_then_plain_then_directional(drawn):
    light = drawn.light(mode="directional-ambient", occlusion="split")
    assert_shows(light[:, :3], ALBEDO * sky_light(UP))
    assert_shows(light[:, 3:5], ALBEDO * sky_light(UP) * AO[:, 3:5, None])
    assert_shows(light[:, 5:], EXPECTED["directional-ambient"]()[:, 5:])


def test_per_vertex_light_is_interpolated_between_the_corners(drawn):
    u, v = np.meshgrid(*[(np.arange(8) + 0.5) / 8] * 2)
    between = AO[0, 0] + u * (AO[0, -1] - AO[0, 0]) + v * (AO[-1, 0] - AO[0, 0])
    assert_shows(drawn.light(mode="hemisphere-vertex"), ALBEDO * (0, 1, 1) * between[..., None])


def test_height_map_takes_the_place_of_ao(drawn, tmp_path):
    write_image(tmp_path / "height.png", np.dstack([AO.T] * 3 + [np.ones((8, 8))]))
    light = drawn.light(mode="attenuated", height_map=tmp_path / "height.png", attenuation=2)
    assert_shows(light, sunlit(attenuated(1 - AO.T, 2)))


def test_attenuation_fades_as_the_sun_climbs(drawn):
    lit = np.sin(np.radians(60))  # at 30 degrees, lit and 1 - lit are the same
    expected = np.clip(lit - (1 - AO) * 4 * (1 - lit), 0, 1)[..., None]
    assert_shows(drawn.light(mode="attenuated", sun_elevation=60), sunlit(expected))


def test_cone_shadow_is_near_the_true_share_of_the_sun_in_the_cone(drawn):
    directions, angles = sphere(256)
    disc = directions @ SUN > np.cos(np.radians(20))
    inside = np.sqrt(1 - AO)[..., None] < BENT @ directions[disc].T
    shadow = drawn.light(mode="cone-shadow", ambient_factor=0, sun_strength=1)[..., 0] / (ALBEDO[0] * LIT)
    assert np.abs(shadow - inside @ angles[disc] / angles[disc].sum()).max() < 0.1


def test_an_open_surface_is_never_shadowed(scene):
    drawn = renderer([add_quad("Bare")], sun_elevation=5, softness=60)
    for mode in ("cone-shadow", "attenuated"):
        assert_shows(drawn.light(mode=mode), drawn.light(mode="ambient-term")[..., :3])


def test_turning_the_sky_turns_its_light(drawn):
    turned_back = np.stack([BENT[..., 1], -BENT[..., 0], BENT[..., 2]], axis=-1)
    light = drawn.light(mode="directional-ambient", sky_rotation=90, sky_strength=0.5)
    assert_shows(light, 0.5 * ALBEDO * sky_light(turned_back) * AO[..., None])


def test_the_scenes_world_gives_the_light_that_cycles_sees(scene, quad, hdri):
    show_hdri(scene, hdri)
    before = len(bpy.data.scenes), len(bpy.data.objects), len(bpy.data.meshes)
    light = renderer([quad], sky="world", sky_rotation=0).light(mode="directional-ambient")
    assert_shows(light, EXPECTED["directional-ambient"]())
    assert (len(bpy.data.scenes), len(bpy.data.objects), len(bpy.data.meshes)) == before


def test_a_sun_lamp_gives_direction_and_color(scene, drawn):
    lamp = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    scene.collection.objects.link(lamp)
    lamp.rotation_euler, lamp.data.energy, lamp.data.color = (np.radians(60), 0, 0), np.pi, (1, 0.5, 0.25)
    bpy.context.view_layer.update()
    assert_shows(drawn.light(mode="ambient-term", sun="Sun", ambient_factor=0), ALBEDO * (1, 0.5, 0.25) * 0.5)
    with pytest.raises(DiraoError, match=r'no sun lamp "sun2"\. Did you mean "Sun"'):
        drawn.light(sun="sun2")


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="needs glslang")
def test_the_library_compiles_as_hlsl(tmp_path):
    entry = "float4 main() : SV_Target { return dirao_multi_bounce(0.5, float3(1, 1, 1)).xyzz; }"
    (tmp_path / "a.hlsl").write_text(f"#define DIRAO_HLSL\n{shader_source('lighting.glsl')}\n{entry}")
    subprocess.run(
        ["glslangValidator", "-D", "-V", "-S", "frag", "-e", "main", "a.hlsl"], cwd=tmp_path, check=True
    )
