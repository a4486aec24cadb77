import bpy
import pytest
from directional_ao.bake_scripts.blender.data.stored_maps import stored_maps
from support.scenes import add_box


def test_a_refused_export_keeps_its_bake_and_consent_lasts_for_one_export(addon, scene, tmp_path):
    box, chosen = add_box("Box"), scene.directional_ao_export
    scene.directional_ao.size = 16, 16
    with pytest.raises(RuntimeError, match="Choose a folder"):
        bpy.ops.directional_ao.export()

    package = tmp_path / "Box.unitypackage"
    package.write_text("precious")
    chosen.folder, chosen.package = str(tmp_path), True
    with pytest.raises(RuntimeError, match="is not from an earlier export"):
        bpy.ops.directional_ao.export()
    assert stored_maps(box) and package.read_text() == "precious"

    chosen.overwrite = True
    assert bpy.ops.directional_ao.export() == {"FINISHED"}
    assert package.stat().st_size > 1000 and not chosen.overwrite and len(box.data.polygons) == 6

    box.data.vertices[0].co.z += 0.1
    with pytest.raises(RuntimeError, match="changed after the bake"):
        bpy.ops.directional_ao.export()
    chosen.outdated_maps = True
    assert bpy.ops.directional_ao.export() == {"FINISHED"}
    assert not chosen.outdated_maps
