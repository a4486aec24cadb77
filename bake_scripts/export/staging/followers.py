"""Objects that move in a clip although they have no keys in it."""

import re

import bpy

from ..model.members import ancestors, constraint_targets
from .tracks import MOVES, add_strip, frame_range, slot_of, tracks_of

TIMELINE = "Animation"


def add_followers(objects: list[bpy.types.Object]) -> None:
    """Exporters sample only what has a track, so what a clip moves by a constraint gets an idle one."""
    clips: dict[str, dict[bpy.types.Object, bpy.types.NlaTrack]] = {}
    for obj in objects:
        for track in tracks_of(obj):
            clips.setdefault(track.name, {})[obj] = track
    for obj in filter(_moves_with_time, objects):
        name, scene = next(iter(clips)) if len(clips) == 1 else TIMELINE, bpy.context.scene
        if obj not in clips.setdefault(name, {}):
            clips[name][obj] = _add_idle_track(obj, name, scene.frame_start, scene.frame_end)
    leaders = {obj: {each for t in constraint_targets(obj) for each in (t, *ancestors(t))} for obj in objects}
    for name, tracks in clips.items():
        start, end = frame_range(tracks.values())
        while new := [obj for obj in objects if obj not in tracks and not leaders[obj].isdisjoint(tracks)]:
            tracks.update({obj: _add_idle_track(obj, name, start, end) for obj in new})


def _moves_with_time(obj: bpy.types.Object) -> bool:
    """By a driver on the frame, or by the cache through which USD's transforms arrive."""
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    return any(each.type == "TRANSFORM_CACHE" for each in obj.constraints) or any(
        each.data_path.startswith(MOVES) and re.search(r"\bframe\b", each.driver.expression)
        for each in drivers
    )


def _add_idle_track(obj: bpy.types.Object, name: str, start: float, end: float) -> bpy.types.NlaTrack:
    for frame in (start, end):
        obj.keyframe_insert("pass_index", frame=frame)
    data = obj.animation_data
    track = data.nla_tracks.new()
    add_strip(track, data.action, slot_of(data), None)
    track.name, data.action = name, None
    return track
