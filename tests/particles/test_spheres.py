import numpy as np
import pytest
from directional_ao.bake_scripts.particles.blender.attributes import read_attribute
from directional_ao.bake_scripts.particles.blender.objects import shade_objects
from directional_ao.bake_scripts.particles.blender.spheres import Spheres
from directional_ao.bake_scripts.particles.settings import ParticleSettings
from directional_ao.bake_scripts.preview.drawing import device
from directional_ao.bake_scripts.preview.drawing.camera import View
from directional_ao.bake_scripts.preview.drawing.lighting import Lighting
from directional_ao.bake_scripts.preview.settings import PreviewSettings
from mathutils import Matrix
from support.scenes import add_mesh

SIDE = 64


def draw_from_above(positions, mode):
    """The shaded object, and the linear pixels of a parallel view of the square from -2 to 2."""
    device.start()
    obj = add_mesh("Points", positions, [])
    shade_objects([obj], ParticleSettings(radius=1, resolution=128))
    view = View(Matrix.Diagonal((0.5, 0.5, -0.1, 1)), (0, 0, 1, 0), (SIDE, SIDE))
    lighting = Lighting(
        PreviewSettings(mode=mode, sky_color="ffffff", ground_color="ffffff"), np.zeros((9, 3))
    )
    target = device.RenderTarget((SIDE, SIDE), ["RGBA32F"])
    with target.bound(clear=True):
        Spheres(obj.data).draw(Matrix.Translation((0.5, 0, 0)), view, lighting)
    return obj, target.read()


def test_a_lone_particle_is_a_round_ball_where_its_object_puts_it(scene):
    _, pixels = draw_from_above([(0, 0, 0)], "bent-normal")
    assert pixels[..., 3].mean() == pytest.approx(np.pi / 16, rel=0.08)
    assert np.argwhere(pixels[..., 3]).mean(axis=0) == pytest.approx([31.5, 39.5], abs=0.1)
    assert pixels[32, 40, :3] == pytest.approx([0.214, 0.214, 1], abs=0.03)  # (0.5, 0.5, 1) on a display


def test_under_a_white_sky_each_sphere_shows_its_shaded_color(scene):
    ring = [(np.cos(angle) * 1.4, np.sin(angle) * 1.4, 0.4) for angle in np.arange(6) * np.pi / 3]
    obj, pixels = draw_from_above([(0, 0, 0), *ring], "hemisphere")
    color = read_attribute(obj.data, "dirao_color")[0, :3]
    assert color[0] < 0.7
    assert pixels[32, 40, :3] == pytest.approx(color, abs=0.005)
