"""Sorting a scene's animation into clips. Afterwards a clip is all the NLA tracks that have its name."""

import re
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ...core.common.wording import quoted
from .followers import add_followers
from .tracks import MOVES, NOT_EXPORTED, POSES, add_track, animatable, curves_of, slot_of, tracks_of

_UNNAMED_TRACK = re.compile(r"(NlaTrack|\[Action Stash\])(\.\d+)?")
_UNNAMED_ACTION = re.compile(r".*Action(\.\d+)?")
LEGACY_SLOT = "Legacy Slot"
"""The slot of every action from before Blender 4.4."""


def gather_clips(wanted: bool, warnings: list[str]) -> list[str]:
    """An action is a clip. So are the tracks of one name on several objects."""
    owners, in_use = animatable(), _slots_in_use()
    actions: dict[str, set[bpy.types.Action]] = {}
    for track in (track for owner in owners for track in tracks_of(owner) if len(track.strips) == 1):
        actions.setdefault(track.name, set()).add(track.strips[0].action)
    for owner in [each for each in owners if each.animation_data]:
        _to_tracks(owner, {name for name, own in actions.items() if _names_a_clip(name, own)})
        for track in [] if wanted else tracks_of(owner):
            owner.animation_data.nla_tracks.remove(track)
    if not wanted:
        return []
    _add_spare_actions(owners, in_use, warnings)
    add_followers(list(bpy.context.scene.objects))
    return sorted({track.name for owner in owners for track in tracks_of(owner)})


def _names_a_clip(track: str, actions: set[bpy.types.Action]) -> bool:
    """Whether tracks of that name, with one strip each, say more than their actions' names do."""
    if _UNNAMED_TRACK.fullmatch(track) or None in actions:
        return False
    name = next(iter(actions)).name
    return len(actions) > 1 or name.startswith(track) or bool(_UNNAMED_ACTION.fullmatch(name))


def _add_spare_actions(owners: list[bpy.types.ID], in_use: set[tuple[Any, Any]], warnings: list[str]) -> None:
    """Those that nothing plays now. An asset of one frame is a pose from a library, and no clip."""
    lost = set()
    for action in [
        each for each in bpy.data.actions if not each.asset_data or np.ptp(each.curve_frame_range)
    ]:
        for slot in [each for each in getattr(action, "slots", [None]) if (action, each) not in in_use]:
            fitting = _fitting(action, slot, owners)
            for owner in fitting:
                add_track(owner, action, slot)
            moves = any(each.data_path.startswith(MOVES) for each in curves_of(action, slot))
            if moves and not fitting and action.use_fake_user and not _is_for_another(slot):
                lost.add(action.name)
    if lost:
        warnings.append(
            f"No exported object is known to play {quoted(sorted(lost))}. Stash it on one to export it."
        )


def _slots_in_use() -> set[tuple[bpy.types.Action, Any]]:
    owners = (each for each in (*bpy.data.objects, *bpy.data.shape_keys) if each.animation_data)
    users = (
        user
        for owner in owners
        for user in (owner.animation_data, *(strip for track in tracks_of(owner) for strip in track.strips))
    )
    return {(user.action, slot_of(user)) for user in users if user.action}


def _to_tracks(owner: bpy.types.ID, clips: set[str]) -> None:
    """Tracks that are none of these `clips` are taken apart into their actions."""
    data = owner.animation_data
    data.use_tweak_mode, data.use_nla = False, True
    for track in tracks_of(owner):
        track.is_solo = track.mute = False
        if track.name in clips and len(track.strips) == 1:
            track.strips[0].mute = False
            continue
        track.name = "~"
        for strip in [each for each in track.strips if each.action]:
            add_track(owner, strip.action, slot_of(strip), strip)
        data.nla_tracks.remove(track)
    strips = [strip for track in tracks_of(owner) for strip in track.strips]
    if data.action and all(strip.action != data.action for strip in strips):
        add_track(owner, data.action, slot_of(data))
    data.action = None


def _fitting(action: bpy.types.Action, slot: Any, owners: list[bpy.types.ID]) -> list[bpy.types.ID]:
    """For an action that nothing plays now: the owner that it names, or else all that it can pose."""
    paths = {curve.data_path for curve in curves_of(action, slot)}
    able = [owner for owner in owners if any(_has(owner, path) for path in paths)]
    named = [owner for owner in able if slot and slot.name_display == owner.name]
    named = named or [owner for owner in able if slot and slot.name_display in _slot_names(owner)]
    if named and slot.name_display != LEGACY_SLOT:
        return named
    if poses := [path for path in paths if path.startswith(POSES)]:
        return [owner for owner in able if 2 * sum(_has(owner, path) for path in poses) > len(poses)]
    animated = [owner for owner in able if owner.animation_data and owner.id_type == "OBJECT"]
    return animated if len(animated) == 1 and not _is_for_another(slot) else []


def _slot_names(owner: bpy.types.ID) -> set[str]:
    """The slots that it plays still have the name from before any renaming."""
    slots = (slot_of(strip) for track in tracks_of(owner) for strip in track.strips)
    return {slot.name_display for slot in slots if slot}


def _is_for_another(slot: Any) -> bool:
    return bool(slot) and slot.name_display in bpy.data.objects


def _has(owner: bpy.types.ID, path: str) -> bool:
    try:
        owner.path_resolve(path)
    except ValueError:
        return False
    return True


def warn_of_other_animation(objects: Iterable[bpy.types.Object], warnings: list[str]) -> None:
    lost = set()
    for obj in objects:
        data = obj.animation_data
        curves = curves_of(data.action, slot_of(data)) if data and data.action else []
        if any(each.data_path.startswith(NOT_EXPORTED) for each in curves):
            lost.add(obj.name)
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
