import numpy as np

BALL_OF_POINTS = """
import numpy as np
points = np.random.default_rng(0).uniform(-3, 3, (9000, 3))
points = points[(np.linalg.norm(points, axis=1) < 3) & (np.sin(points * 2).prod(axis=1) > 0)]
mesh = bpy.data.meshes.new("Points")
mesh.from_pydata(points.tolist(), [], [])
mesh.color_attributes.new("Col", "FLOAT_COLOR", "POINT")
mesh.color_attributes["Col"].data.foreach_set("color", (0.1, 0.8, 0.1, 1) * len(points))
obj = bpy.data.objects.new("Points", mesh)
bpy.context.scene.collection.objects.link(obj)
obj.select_set(True)
bpy.context.view_layer.objects.active = obj
bpy.ops.ed.undo_push()
"""


def green_share(pixels):
    return np.mean(pixels[..., 1] > 1.5 * pixels[..., [0, 2]].max(axis=-1) + 5)


def test_shaded_particles_show_as_spheres_until_they_are_cleared(window):
    window.run(BALL_OF_POINTS)
    before = green_share(window.screenshot("particles_before"))
    window.run("bpy.ops.directional_ao.shade_particles()")
    assert green_share(window.screenshot("particles_shaded")) > before + 0.03
    window.run("bpy.ops.directional_ao.clear_particles()")
    assert green_share(window.screenshot("particles_cleared")) < before + 0.002
