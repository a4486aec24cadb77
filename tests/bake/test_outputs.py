import bpy
import directional_ao
import numpy as np
import pytest
from directional_ao.bake_scripts.bake.pipeline import bake_maps
from directional_ao.bake_scripts.blender.data.arrays import read
from directional_ao.bake_scripts.blender.data.image_files import read_image
from directional_ao.bake_scripts.blender.data.stored_maps import stored_maps
from support.baking import PLAIN, bake_all, bake_map, split
from support.scenes import add_box, add_material, add_quad, angle_between
from support.shapes import add_corner_scene, add_image_node, add_normal_map, add_wall


def settings(**options):
    return directional_ao.BakeSettings(**{**PLAIN, **options})


def vertex_colors(obj, **options):
    directional_ao.bake([obj], settings(**options))
    return read(obj.data.color_attributes[stored_maps(obj)[0].record.attribute].data, "color", 4)


@pytest.mark.parametrize("file_format", ["png", "exr"])
def test_kept_passes_are_the_two_skies_and_the_ao(scene, tmp_path, file_format):
    floor = add_quad("Floor")
    add_wall()
    (baked,) = bake_maps([floor], settings(keep_passes=True, format=file_format), tmp_path).maps
    positive, negative, ao = (
        read_image(baked.passes[name])[..., :3] for name in ("positive", "negative", "ao")
    )
    assert (positive - negative).mean(axis=(0, 1)) == pytest.approx((-2 / (3 * np.pi), 0, 1 / 3), abs=0.005)
    assert positive + negative == pytest.approx(ao, abs=1e-4)
    assert ao[..., 0] == pytest.approx(split(read_image(baked.path)).ao, abs=0.003)
    assert angle_between(positive - negative, split(read_image(baked.path)).bent).max() < 0.5


@pytest.mark.parametrize("space", ["object", "tangent", "world"])
def test_vertices_hold_the_bent_normal_and_ao(scene, space):
    floor = add_quad("Floor", 0.5)
    floor.rotation_euler.z = np.pi / 2
    add_wall()
    baked = split(vertex_colors(floor, target="vertex", space=space))
    assert baked.ao == pytest.approx(0.5, abs=0.01)
    assert angle_between(baked.bent, (-2 / np.pi, 0, 1) if space == "world" else (0, 2 / np.pi, 1)).max() < 1


def test_the_occlusion_term_is_one_where_blocked(scene):
    floor = add_quad("Floor")
    assert vertex_colors(floor, target="vertex-occlusion")[:, :3] == pytest.approx(0, abs=1e-3)
    add_box("Room", (3, 3, 3))
    assert vertex_colors(floor, target="vertex-occlusion")[:, :3] == pytest.approx(1, abs=1e-3)


def test_a_buried_vertex_makes_no_black_blob(scene):
    floor = add_quad("Floor")
    add_box("Pebble", (0.1, 0.1, 0.1), (0.5, 0.5, 0))
    assert split(vertex_colors(floor, target="vertex")).ao.min() > 0.9


def test_tiny_triangles_get_one_probe_each_and_the_right_values(scene):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=20, y_subdivisions=20, size=0.002)
    patch = bpy.context.object
    add_quad("Floor", 0.5, (0, 0, -0.01)).select_set(True)
    bpy.ops.object.join()
    add_wall()
    ao = split(vertex_colors(patch, target="vertex")).ao[: 4 * 20 * 20]
    assert ao.mean() == pytest.approx(0.5, abs=0.005)
    assert ao.std() < 0.03


def test_the_same_scene_gives_the_same_pixels(scene):
    floor, _ = add_corner_scene()
    assert np.array_equal(*(bake_all([floor], size=64)[1][0] for _ in range(2)))


def test_progress_only_rises_and_ends_at_one(scene, tmp_path):
    shares = []
    bake_maps(add_corner_scene(), settings(), tmp_path, lambda done, _: shares.append(done))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


def test_a_missing_gpu_is_named_and_the_preferences_stay(scene):
    with pytest.raises(directional_ao.DiraoError, match=r"no (metal|optix) device"):
        for device in ("metal", "optix"):  # no machine has both
            bake_map(add_quad("Floor"), device=device)
    assert bpy.context.preferences.addons["cycles"].preferences.compute_device_type == "NONE"
    assert bake_all([add_quad("Floor")], device="cpu")[0].device == "CPU"


def file_state():
    kinds = ("objects", "meshes", "materials", "images", "scenes", "worlds", "node_groups", "collections")
    trees = [material.node_tree for material in bpy.data.materials]
    return (
        [[(block.name, block.users) for block in getattr(bpy.data, kind)] for kind in kinds],
        [
            ([(node.name, node.select) for node in tree.nodes], tree.nodes.active, len(tree.links))
            for tree in trees
        ],
        [image.pixels[:] for image in bpy.data.images],
        (bpy.context.mode, bpy.context.object, bpy.context.selected_objects, bpy.context.scene.render.engine),
    )


@pytest.mark.parametrize("fail_at", [None, 0.3])
def test_the_artists_file_is_untouched_also_after_an_error(scene, tmp_path, fail_at):
    floor, box = add_corner_scene()
    add_normal_map(floor, [[(0.6, 0, 0.8)]])
    for obj in (floor, box):
        shader = add_material(obj)
        tree = shader.id_data
        tree.nodes.active = add_image_node(tree, np.full((4, 4, 4), 0.5))
        tree.links.new(tree.nodes.active.outputs["Alpha"], shader.inputs["Alpha"])
    bpy.ops.object.mode_set(mode="EDIT")
    before = file_state()

    def progress(done, _):
        if fail_at and done > fail_at:
            raise KeyboardInterrupt

    try:
        bake_maps([floor, box], settings(), tmp_path, progress)
    except KeyboardInterrupt:
        assert fail_at
    assert file_state() == before


def test_vertices_in_a_dark_place_stay_dark(scene):
    floor = add_quad("Floor")
    add_quad("Lid", 2, (0, 0, 0.05))
    assert split(vertex_colors(floor, target="vertex")).ao.max() < 0.01


def test_passes_with_nowhere_to_go_are_refused(scene):
    with pytest.raises(directional_ao.DiraoError, match="needs a folder"):
        directional_ao.bake([add_quad("Floor")], settings(keep_passes=True))


def test_a_forced_layer_with_nan_uvs_is_refused_by_name(scene):
    floor = add_quad("Floor", uvs=[(0, 0), (1, 0), (np.nan, 1), (0, 1)])
    with pytest.raises(directional_ao.DiraoError, match="Floor"):
        bake_map(floor, uv="UVMap")
