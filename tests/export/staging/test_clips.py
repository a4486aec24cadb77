"""Each clip arrives as one clip, with its name and its speed."""

import bpy
import numpy as np
import pytest
from support.exports import add_animated_rig, add_smile, export_here, store_map
from support.fbx_reader import read_fbx
from support.gltf import Glb
from support.model_files import GltfDraft, exported
from support.plans import add_rig
from support.scenes import add_quad

BOTH = pytest.mark.parametrize("to", ["unity", "gltf"])


def add_action(obj, name, to, frames=(1, 25)):
    """It moves the object along X, and stays the active one."""
    if obj.animation_data:
        obj.animation_data.action = None
    for frame, x in zip(frames[::-1], (to, 0), strict=True):
        obj.location.x = x
        obj.keyframe_insert("location", index=0, frame=frame)
    obj.animation_data.action.name, obj.animation_data.action.use_fake_user = name, True
    return obj.animation_data.action


def push_down(obj, track_name=None):
    data = obj.animation_data
    track = data.nla_tracks.new()
    track.name = track_name or track.name
    strip, data.action = track.strips.new("Strip", 1, data.action), None
    return strip


def clips(model):
    """Each one's seconds, and where along X it takes each node that it moves."""
    if model.suffix == ".fbx":
        takes = read_fbx(model)["takes"].items()
        found = {
            name: (take["seconds"], {node: ends[1] for node, ends in take["moves"].items()})
            for name, take in takes
        }
    else:
        file, found = Glb(model), {}
        for clip in file.document.get("animations", ()):
            ends = {
                file.document["nodes"][each["target"]["node"]]["name"]: file.array(
                    clip["samplers"][each["sampler"]]["output"]
                )
                for each in clip["channels"]
                if each["target"]["path"] == "translation"
            }
            seconds = max(file.array(each["input"]).max() for each in clip["samplers"])
            found[clip["name"]] = (
                seconds,
                {name: keys[-1, 0] for name, keys in ends.items() if np.ptp(keys[:, 0])},
            )
    return {
        name: (round(float(time), 2), {k: round(float(v), 2) for k, v in ends.items()})
        for name, (time, ends) in found.items()
    }


@BOTH
def test_active_spare_and_stashed_actions_are_a_clip_each(scene, tmp_path, to):
    scene.render.fps, door = 48, store_map(add_quad("Door"))
    add_action(door, "Shake", 1)
    add_action(door, "Slow", 2)
    push_down(door).scale = 2
    add_action(door, "Open", 3)
    expected = {"Shake": (0.5, {"Door": 1}), "Slow": (1, {"Door": 2}), "Open": (0.5, {"Door": 3})}
    assert clips(export_here([door], tmp_path, to=to).model) == expected


@BOTH
def test_tracks_of_one_name_are_one_clip_and_leave_the_rest_alone(scene, tmp_path, to):
    left, right, fan = (store_map(add_quad(name)) for name in ("Left", "Right", "Fan"))
    for leaf, x in ((left, -1), (right, 1)):
        add_action(leaf, leaf.name, x)
        push_down(leaf, "Open")
    add_action(fan, "Spin", 5, (11, 23))
    model = export_here([left, right, fan], tmp_path, to=to).model
    assert clips(model) == {"Open": (1, {"Left": -1, "Right": 1}), "Spin": (0.5, {"Fan": 5})}
    assert to == "gltf" or read_fbx(model)["takes"]["Spin"]["keyed"] == ["Fan"]


@BOTH
def test_a_curve_keeps_its_clip_and_none_leave_on_request(scene, tmp_path, to):
    bpy.ops.object.text_add()
    add_action(bpy.context.object, "Slide", 2)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert clips(exported(tmp_path / "a.blend", to)) == {"Slide": (1, {"Text": 2})}
    assert clips(exported(tmp_path / "a.blend", to, "--no-animations")) == {}


def test_a_rigs_spare_action_starts_from_rest(scene, tmp_path):
    quad = store_map(add_quad("Quad"))
    rig = add_animated_rig(quad)
    turn, rig.animation_data.action = rig.animation_data.action, None
    turn.name, turn.use_fake_user, bone = "A turn", True, rig.pose.bones[0]
    for frame, x in ((1, 0), (25, 2)):
        bone.location.x = x
        bone.keyframe_insert("location", frame=frame)
    rig.animation_data.action.name = "B step"
    takes = read_fbx(export_here([quad], tmp_path).model)["takes"]
    assert (list(takes), takes["B step"]["moves"]) == (
        ["A turn", "B step"],
        {"Bone": pytest.approx([0, 2], abs=1e-3)},
    )


def test_a_gltf_clip_at_another_rate_keeps_its_length_and_its_keys(scene, tmp_path):
    draft, times = GltfDraft(), np.arange(32, dtype=np.float32) / 30
    nodes = [draft.node(name, draft.quad()) for name in ("Left", "Right")]
    sampler = {
        "input": draft.accessor(times),
        "output": draft.accessor(times[:, None] * np.float32([3, 0, 0])),
    }
    channels = [{"sampler": 0, "target": {"node": node, "path": "translation"}} for node in nodes]
    draft.add("animations", name="Open", channels=channels, samplers=[sampler])
    assert clips(exported(draft.save(tmp_path / "a.gltf"), "unity")) == {
        "Open": (1.03, {"Left": 3.1, "Right": 3.1})
    }


def test_a_shape_keys_clip_arrives_and_a_materials_is_named(scene, tmp_path):
    face = store_map(add_quad("Face"))
    face.data.materials.append(material := bpy.data.materials.new("Blush"))
    material.keyframe_insert("diffuse_color")
    add_smile(face, {25: 1, 1: 0})
    report = export_here([face], tmp_path)
    (take,) = read_fbx(report.model)["takes"].values()
    assert take["moves"]["Smile"] == [0, 100] and '"Blush" lost a clip' in report.warnings[0]


@BOTH
def test_strips_in_a_row_muted_strips_and_assets_are_clips_by_their_actions(scene, tmp_path, to):
    door, lid = (store_map(add_quad(name)) for name in ("Door", "Lid"))
    add_action(lid, "Lift", 9)
    add_action(door, "Spare", 4).asset_mark()
    walk = add_action(door, "Walk", 1)
    add_action(door, "Run", 2)
    push_down(door, "Locomotion").mute = True
    door.animation_data.nla_tracks[0].strips.new("Walk", 50, walk)
    door.name = "Gate"
    found = clips(export_here([door, lid], tmp_path, to=to).model)
    assert found == {"Lift": (1, {"Lid": 9})} | {
        name: (1, {"Gate": x}) for name, x in (("Spare", 4), ("Walk", 1), ("Run", 2))
    }


@BOTH
def test_a_bone_follows_its_hidden_target(scene, tmp_path, to):
    quad = store_map(add_quad("Quad"))
    scene.collection.objects.link(target := bpy.data.objects.new("Target", None))
    add_rig(quad).pose.bones[0].constraints.new("COPY_LOCATION").target = target
    add_action(target, "Reach", 3)
    target.hide_render = True
    assert clips(export_here([quad], tmp_path, to=to).model) == {"Reach": (1, {"Target": 3, "Bone": 3})}


@BOTH
def test_a_usd_transform_arrives_at_its_own_rate(scene, tmp_path, to):
    scene.render.fps, scene.frame_end = 30, 31
    add_action(add_quad("Door"), "Open", 2, (1, 31))
    bpy.ops.wm.usd_export(filepath=str(tmp_path / "a.usda"), export_animation=True)
    assert clips(exported(tmp_path / "a.usda", to)) == {"Animation": (1, {"Door": 2})}


def test_an_fbx_bone_that_starts_at_its_parents_end_still_moves(scene, tmp_path):
    rig = add_rig(add_quad("Quad"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    root, hand = rig.data.edit_bones[0], rig.data.edit_bones.new("Hand")
    hand.parent, hand.head, hand.tail = root, root.tail, root.tail * 2
    bpy.ops.object.mode_set(mode="OBJECT")
    for frame, x in ((25, 1), (1, 0)):
        rig.pose.bones["Hand"].location.x = x
        rig.pose.bones["Hand"].keyframe_insert("location", frame=frame)
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "a.fbx"), add_leaf_bones=False)
    assert list(clips(exported(tmp_path / "a.fbx", "gltf")).values()) == [(1, {"Hand": 1})]
