import json

import bpy
from directional_ao import BakeSettings, check
from directional_ao.bake_scripts.cli.main import main
from support.plans import add_quads, add_rig, file_state, give_materials, textured_material
from support.scenes import add_box


def test_check_says_what_a_bake_would_do_and_changes_nothing(scene):
    objects = [add_quads("Stacked", [(0, 0)] * 2), add_quads("Tiled", [(0, 0), (1, 0)])]
    before = file_state()
    findings = check(objects)
    assert findings.headline == "3 maps of 2048 px for 2 objects, in a scene of 8 triangles."
    assert list(map(str, findings.maps)) == [
        'Stacked: 4 triangles, object space, new UV layer "DirectionalAO_UV"',
        'Tiled: 4 triangles, object space, UV layer "UVMap", tiles 1001, 1002',
    ]
    assert (findings.warnings, file_state()) == ([], before)


def test_check_warns_of_what_would_spoil_the_map(scene):
    stacked, inverted, mirrored = add_quads("Stacked", [(0, 0)] * 2), add_box("Inverted"), add_box("Mirrored")
    inverted.data.flip_normals()
    mirrored.scale.x = -1
    add_rig(stacked)
    image = bpy.data.images.new("Lost", 4, 4)
    image.source, image.filepath = "FILE", "lost.png"
    give_materials(inverted, textured_material("Lost", image))
    warnings = check([stacked, inverted, mirrored], BakeSettings(uv="UVMap", space="object")).warnings
    expected = ["lost.png", "overlaps itself on 100%", '"Stacked" deforms', '"Inverted" is inside out']
    assert [part in line for part, line in zip(expected, warnings, strict=True)] == [True] * 4


def test_the_command_goes_on_after_a_bad_file(scene, tmp_path, capfd):
    add_box("Box")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "good.blend"))
    (tmp_path / "bad.glb").write_text("no model")
    assert main(["check", str(tmp_path / "good.blend")]) == 0
    assert 'map: Box: 12 triangles, object space, UV layer "UVMap"' in capfd.readouterr().out
    assert main(["check", str(tmp_path), "--json"]) == 1
    bad, good = json.loads(capfd.readouterr().out)["assets"]
    assert "damaged" in bad["error"]
    assert (good["error"], good["maps"][0]["objects"]) == ("", ["Box"])
