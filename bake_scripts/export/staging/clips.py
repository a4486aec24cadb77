"""Sorting a scene's animation into clips. Afterwards a clip is all the NLA tracks that have its name."""

import re
from collections.abc import Iterable
from typing import Any

import bpy

from ...core.common.wording import quoted

_UNNAMED_TRACK = re.compile(r"(NlaTrack|\[Action Stash\])(\.\d+)?")
_STRIP_SETTINGS = ("action_frame_start", "action_frame_end", "scale", "repeat", "use_reverse")
_POSES = ("pose.bones", "key_blocks")


def animatable() -> list[bpy.types.ID]:
    """What a model file can animate: the scene's objects and their shape keys."""
    objects = list(bpy.context.scene.objects)
    keys = (getattr(obj.data, "shape_keys", None) for obj in objects)
    return [*objects, *dict.fromkeys(filter(None, keys))]


def tracks_of(owner: bpy.types.ID) -> list[bpy.types.NlaTrack]:
    return list(owner.animation_data.nla_tracks) if owner.animation_data else []


def gather_clips(wanted: bool = True) -> list[str]:
    """An action is a clip, and so are the NLA tracks to which the artist or an importer gave one name."""
    owners, in_use = animatable(), _slots_in_use()
    for owner in [each for each in owners if each.animation_data]:
        _to_tracks(owner)
        for track in [] if wanted else tracks_of(owner):
            owner.animation_data.nla_tracks.remove(track)
    if not wanted:
        return []
    for action in [each for each in bpy.data.actions if not each.asset_data]:
        for slot in [each for each in getattr(action, "slots", [None]) if (action, each) not in in_use]:
            for owner in _fitting(action, slot, owners):
                _add_track(owner, action, slot)
    tracks = (track for owner in owners for track in tracks_of(owner) if track.strips)
    return sorted({track.name for track in tracks})


def copy_animation(source: bpy.types.Object, target: bpy.types.Object) -> None:
    old, new = source.animation_data, target.animation_data_create()
    new.action = old.action
    if slot := _slot_of(old):
        new.action_slot = slot
    for driver in old.drivers:
        new.drivers.from_existing(src_driver=driver)
    for track in old.nla_tracks:
        copy = new.nla_tracks.new()
        copy.name = track.name
        for strip in [each for each in track.strips if each.action]:
            _add_strip(copy, strip.action, _slot_of(strip), strip, int(strip.frame_start))


def _slots_in_use() -> set[tuple[bpy.types.Action, Any]]:
    """Before Blender 4.4 an action has no slots, and None stands for all of it."""
    owners = (each for each in (*bpy.data.objects, *bpy.data.shape_keys) if each.animation_data)
    users = (
        user
        for owner in owners
        for user in (owner.animation_data, *(strip for track in tracks_of(owner) for strip in track.strips))
    )
    return {(user.action, _slot_of(user)) for user in users if user.action}


def _slot_of(user: Any) -> Any:
    return getattr(user, "action_slot", None)


def _to_tracks(owner: bpy.types.ID) -> None:
    data = owner.animation_data
    data.use_tweak_mode, data.use_nla = False, True
    for track in tracks_of(owner):
        track.is_solo = track.mute = False
        if _UNNAMED_TRACK.fullmatch(track.name):
            for strip in [each for each in track.strips if each.action]:
                _add_track(owner, strip.action, _slot_of(strip), strip)
            data.nla_tracks.remove(track)
    strips = [strip for track in tracks_of(owner) for strip in track.strips]
    if data.action and all(strip.action != data.action for strip in strips):
        _add_track(owner, data.action, _slot_of(data))
    data.action = None


def _add_track(owner: bpy.types.ID, action: bpy.types.Action, slot: Any, like: Any = None) -> None:
    if not curves_of(action, slot) or any(track.name == action.name for track in tracks_of(owner)):
        return
    track = (owner.animation_data or owner.animation_data_create()).nla_tracks.new()
    track.name = action.name
    _add_strip(track, action, slot, like)


def _add_strip(
    track: bpy.types.NlaTrack, action: bpy.types.Action, slot: Any, like: Any, start: int = 0
) -> None:
    strip = track.strips.new(action.name, start, action)
    if slot:
        strip.action_slot = slot
    # Blender takes the range from the slot, but the slots of one action must stay in step.
    strip.action_frame_start, strip.action_frame_end = action.frame_range
    for setting in _STRIP_SETTINGS if like else ():
        setattr(strip, setting, getattr(like, setting))


def curves_of(action: bpy.types.Action, slot: Any) -> list[bpy.types.FCurve]:
    if not hasattr(action, "slots"):
        return list(action.fcurves)
    bags = (strip.channelbag(slot) for layer in action.layers for strip in layer.strips if slot)
    return [curve for bag in bags if bag for curve in bag.fcurves]


def _fitting(action: bpy.types.Action, slot: Any, owners: list[bpy.types.ID]) -> list[bpy.types.ID]:
    """For an action that nothing plays now: the owner that it names, or else all that it can pose."""
    paths = {curve.data_path for curve in curves_of(action, slot)}
    able = [owner for owner in owners if any(_has(owner, path) for path in paths)]
    if named := [owner for owner in able if slot and owner.name == slot.name_display]:
        return named
    if poses := [path for path in paths if path.startswith(_POSES)]:
        return [owner for owner in able if 2 * sum(_has(owner, path) for path in poses) > len(poses)]
    animated = [owner for owner in able if owner.animation_data and owner.id_type == "OBJECT"]
    is_for_another = slot and slot.name_display in bpy.data.objects
    return animated if len(animated) == 1 and not is_for_another else []


def _has(owner: bpy.types.ID, path: str) -> bool:
    try:
        owner.path_resolve(path)
    except ValueError:
        return False
    return True


def warn_of_other_animation(objects: Iterable[bpy.types.Object], warnings: list[str]) -> None:
    lost = set()
    for obj in objects:
        materials = [slot.material for slot in obj.material_slots if slot.material]
        for named, block in (
            (obj, obj.data),
            *((each, own) for each in materials for own in (each, each.node_tree)),
        ):
            data = getattr(block, "animation_data", None)
            if data and (data.action or data.nla_tracks):
                lost.add(named.name)
    if lost:
        warnings.append(
            f"Only transforms and shape keys can be animated, so {quoted(sorted(lost))} lost a clip."
        )
