"""Actions, their slots and NLA tracks, alike in every Blender. Before 4.4 a slot is None."""

from collections.abc import Iterable
from typing import Any

import bpy

POSES = ("pose.bones", "key_blocks")
MOVES = (*POSES, "location", "rotation_", "scale")
NOT_EXPORTED = ("hide_", "color", "modifiers", "visible_")
"""What else of an object can have keys."""
_STRIP_SETTINGS = ("action_frame_start", "action_frame_end", "scale", "repeat", "use_reverse")


def animatable() -> list[bpy.types.ID]:
    """What a model file can animate: the scene's objects and their shape keys."""
    objects = list(bpy.context.scene.objects)
    keys = (getattr(obj.data, "shape_keys", None) for obj in objects)
    return [*objects, *dict.fromkeys(filter(None, keys))]


def tracks_of(owner: bpy.types.ID) -> list[bpy.types.NlaTrack]:
    return list(owner.animation_data.nla_tracks) if owner.animation_data else []


def slot_of(user: Any) -> Any:
    return getattr(user, "action_slot", None)


def curves_of(action: bpy.types.Action, slot: Any) -> list[bpy.types.FCurve]:
    if not hasattr(action, "slots"):
        return list(action.fcurves)
    bags = (strip.channelbag(slot) for layer in action.layers for strip in layer.strips if slot)
    return [curve for bag in bags if bag for curve in bag.fcurves]


def frame_range(tracks: Iterable[bpy.types.NlaTrack]) -> tuple[float, float]:
    strips = [strip for track in tracks for strip in track.strips]
    return min(each.frame_start for each in strips), max(each.frame_end for each in strips)


def add_track(owner: bpy.types.ID, action: bpy.types.Action, slot: Any, like: Any = None) -> None:
    is_idle = all(each.data_path.startswith(NOT_EXPORTED) for each in curves_of(action, slot))
    if is_idle or any(track.name == action.name for track in tracks_of(owner)):
        return
    track = (owner.animation_data or owner.animation_data_create()).nla_tracks.new()
    track.name = action.name
    add_strip(track, action, slot, like)


def add_strip(track: bpy.types.NlaTrack, action: bpy.types.Action, slot: Any, like: Any) -> None:
    """It starts where its action does, so that it stays in step with whatever follows the frame."""
    strip = track.strips.new(action.name, int(action.frame_range[0]), action)
    if slot:
        strip.action_slot = slot
    # Blender takes the range from the slot, but the slots of one action must stay in step.
    strip.action_frame_start, strip.action_frame_end = action.frame_range
    for setting in _STRIP_SETTINGS if like else ():
        setattr(strip, setting, getattr(like, setting))


def copy_animation(source: bpy.types.Object, target: bpy.types.Object) -> None:
    old, new = source.animation_data, target.animation_data_create()
    new.action = old.action
    if slot := slot_of(old):
        new.action_slot = slot
    for driver in old.drivers:
        new.drivers.from_existing(src_driver=driver)
    for track in old.nla_tracks:
        for strip in [each for each in track.strips if each.action]:
            copy = new.nla_tracks.new()
            copy.name = track.name if len(track.strips) == 1 else strip.action.name
            add_strip(copy, strip.action, slot_of(strip), strip)
