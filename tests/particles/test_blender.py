import bpy
import numpy as np
import pytest
from directional_ao import DiraoError, shade_particles
from directional_ao.bake_scripts.blender.data.node_trees import GeometryTree
from directional_ao.bake_scripts.particles.blender.attributes import read_attribute
from directional_ao.bake_scripts.particles.blender.objects import shade_objects
from directional_ao.bake_scripts.particles.blender.results import clear_results, results_data
from directional_ao.bake_scripts.particles.settings import ParticleSettings
from support.scenes import add_box, add_mesh

QUICK = {"samples": 12, "resolution": 128}
GRID = np.mgrid[-1:2, -1:2, -1:2].reshape(3, -1).T.astype(float)
MIDDLE = 13
EXPECTED = shade_particles(GRID, 0.5, **QUICK)
ORANGE = (0.8, 0.4, 0.1, 1)


def shade(*objects, **options):
    return shade_objects(objects, ParticleSettings(**QUICK, **options))


def add_vertices(name="Points", positions=GRID, color=None):
    obj = add_mesh(name, positions, [])
    if color:
        obj.data.color_attributes.new("Col", "FLOAT_COLOR", "POINT").data.foreach_set(
            "color", color * len(positions)
        )
    return obj


def add_nodes(obj, instances):
    graph = GeometryTree("Artist's")
    geometry = graph.add("NodeGroupInput")[0]
    if instances:
        cube = graph.add("MeshCube", {"Size": (2, 2, 2)})[0]
        geometry = graph.add("InstanceOnPoints", {0: geometry, "Instance": cube, "Scale": (0.5,) * 3})[0]
    else:
        geometry = graph.add("MeshToPoints", {0: geometry, "Radius": 0.5})[0]
    material = emitting("dirao_color", "INSTANCER" if instances else "GEOMETRY")
    geometry = graph.add("SetMaterial", {0: geometry, "Material": material})[0]
    obj.modifiers.new("Artist's", "NODES").node_group = graph.finish(geometry)
    return obj


def emitting(attribute, kind):
    material = bpy.data.materials.new("Glow")
    if not material.node_tree:
        material.use_nodes = True
    tree = material.node_tree
    node = tree.nodes.new("ShaderNodeAttribute")
    node.attribute_name, node.attribute_type = attribute, kind
    tree.links.new(node.outputs["Color"], tree.nodes["Material Output"].inputs["Surface"])
    return material


def rendered_color(scene, above, path):
    """What Cycles sees when it looks straight down at a point."""
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location = (*above, 10)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 0.1
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", str(path)
    bpy.ops.render.render(write_still=True)
    return bpy.data.images.load(str(path)).pixels[:3]


def data_blocks():
    return {
        block.name for blocks in (bpy.data.objects, bpy.data.meshes, bpy.data.node_groups) for block in blocks
    }


def test_loose_vertices_keep_their_colors_and_do_not_darken_twice(scene):
    obj = add_vertices(color=ORANGE)
    shade(obj, radius=0.5)
    obj.data.color_attributes.active_color_name = "dirao_color"
    shade(obj, radius=0.5)
    assert read_attribute(obj.data, "dirao_factor") == pytest.approx(EXPECTED, abs=0.01)
    assert read_attribute(obj.data, "dirao_color")[:, :3] == pytest.approx(
        np.outer(EXPECTED, ORANGE[:3]), abs=0.01
    )
    assert read_attribute(obj.data, "Col") == pytest.approx(np.tile(ORANGE, (27, 1)))
    assert not obj.modifiers


def test_a_point_cloud_object_is_shaded_with_its_own_radii(scene):
    if bpy.app.version < (4, 5):
        pytest.skip("point cloud objects are experimental before Blender 4.5")
    obj = add_vertices()
    obj.data.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [0.3] * 27)
    bpy.context.view_layer.objects.active = obj
    obj.select_set(True)
    bpy.ops.object.convert(target="POINTCLOUD")
    shade(obj)
    assert obj.type == "POINTCLOUD"
    assert read_attribute(obj.data, "dirao_factor") == pytest.approx(
        shade_particles(GRID, 0.3, **QUICK), abs=0.01
    )


@pytest.mark.parametrize("instances", [False, True])
def test_cycles_renders_the_shaded_color_of_generated_particles(scene, tmp_path, instances):
    obj = add_nodes(add_vertices(color=ORANGE), instances)
    shade(obj)
    shade(obj)
    top_middle = EXPECTED[MIDDLE + 1]
    assert top_middle < 0.9
    assert len(obj.modifiers) == 2
    color = rendered_color(scene, (0, 0), tmp_path / "render.exr")
    assert color == pytest.approx(np.array(ORANGE[:3]) * top_middle, abs=0.01)


def test_generated_particles_keep_their_shading_when_their_order_changes(scene, tmp_path):
    obj = add_nodes(add_vertices(), instances=False)
    shade(obj)
    obj.data.vertices.foreach_set("co", np.roll(GRID, 1, axis=0).ravel())
    obj.data.update()
    color = rendered_color(scene, (0, 0), tmp_path / "render.exr")
    assert color == pytest.approx([0.8 * EXPECTED[MIDDLE + 1]] * 3, abs=0.01)


def test_a_particle_system_gets_spheres_where_its_living_particles_are(scene):
    emitter = add_box("Emitter", location=(5, 0, 0))
    settings = emitter.modifiers.new("Dust", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.frame_start, settings.frame_end, settings.particle_size = 200, 1, 5, 0.1
    for frame in (1, 2, 3):
        scene.frame_set(frame)
    particles = emitter.evaluated_get(bpy.context.evaluated_depsgraph_get()).particle_systems[0].particles
    alive = np.array([particle.location for particle in particles if particle.alive_state == "ALIVE"])
    assert 0 < len(alive) < 200
    shade(emitter)
    shade(emitter, *emitter.children)
    (companion,) = emitter.children
    assert read_attribute(companion.data, "position") + np.array([5, 0, 0]) == pytest.approx(alive, abs=1e-5)
    factors = read_attribute(companion.data, "dirao_factor")
    assert factors == pytest.approx(shade_particles(alive, 0.1, **QUICK), abs=0.02)


def test_objects_shade_each_other_and_bent_normals_are_in_object_space(scene):
    roof = add_vertices("Roof", GRID[GRID[:, 2] == 1])
    below = add_vertices("Below", [(0, 0, 0)])
    below.rotation_euler.x = np.pi
    shade_objects([roof, below], ParticleSettings(radius=0.7, resolution=128))
    assert read_attribute(below.data, "dirao_ao")[0] < 0.7
    assert read_attribute(below.data, "dirao_bent_normal")[0, 2] > 0.95


def test_bent_normals_follow_a_quarter_turn(scene):
    pair = add_vertices("Pair", [(0, 0, 0), (1, 0, 0)])
    pair.rotation_euler.z = np.pi / 2
    bpy.context.view_layer.update()
    shade(pair, radius=0.5)
    away = read_attribute(pair.data, "dirao_bent_normal")[:, 0]
    assert away[0] < -0.7 and away[1] > 0.7


def test_linked_duplicates_each_get_their_own_result(scene):
    first = add_vertices()
    second = first.copy()
    second.location.z = 3
    scene.collection.objects.link(second)
    shade(first, second)
    top = [read_attribute(results_data(obj), "dirao_ao")[MIDDLE + 1] for obj in (first, second)]
    assert top[0] < top[1] / 2
    assert "dirao_ao" not in first.data.attributes


def test_vertices_of_faces_are_no_particles(scene):
    obj = add_mesh("Mixed", [*GRID, (9, 0, 0), (9, 1, 0), (9, 0, 1)], [(27, 28, 29)])
    assert shade(obj, radius=0.5).particles == 27
    assert read_attribute(obj.data, "dirao_factor") == pytest.approx([*EXPECTED, 1, 1, 1], abs=0.01)


def test_clearing_leaves_the_file_as_it_was(scene):
    objects = [add_vertices("Plain"), add_nodes(add_vertices("Nodes"), instances=True)]
    before = data_blocks()
    shade(*objects)
    shade(*objects)
    for obj in objects:
        clear_results(obj)
    assert data_blocks() == before
    assert [results_data(obj) for obj in objects] == [None, None]


def test_results_survive_saving(scene, tmp_path):
    shade(add_nodes(add_vertices(), instances=False))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shaded.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shaded.blend"))
    factors = read_attribute(results_data(bpy.data.objects["Points"]), "dirao_factor")
    assert factors == pytest.approx(EXPECTED, abs=0.01)


def test_an_object_with_no_particles_is_refused_and_nothing_is_left_behind(scene):
    box = add_box("Box")
    before = data_blocks()
    with pytest.raises(DiraoError, match="No particles"):
        shade(box)
    assert data_blocks() == before
