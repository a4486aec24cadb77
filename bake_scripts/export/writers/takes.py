"""Making Blender's FBX exporter write each clip as one take. Left alone, it writes one for each object."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ..staging.tracks import animatable, curves_of, frame_range, slot_of, tracks_of

LEAST_STEP = 0.2
"""In frames."""


@contextmanager
def one_take_a_clip(clips: Sequence[str]) -> Iterator[dict[bytes, list[Any]]]:
    """The curves are left out of the file, and yielded by section: parsing them doubles the time."""
    from io_scene_fbx import encode_bin, export_fbx_bin

    curves: dict[bytes, list[Any]] = {}

    def write(path: str, root: Any, version: int) -> None:
        sections = {each.id: each for each in root.elems}
        numbers = {
            each.props[0] for each in sections[b"Objects"].elems if each.id.startswith(b"AnimationCurve")
        }
        for name, place in ((b"Objects", 0), (b"Connections", 1)):
            elements = sections[name].elems
            curves[name] = [each for each in elements if each.props[place] in numbers]
            elements[:] = [each for each in elements if each.props[place] not in numbers]
        usual[1](path, root, version)

    def takes(scene_data: Any) -> tuple[list[Any], set[Any], float, float]:
        sampled = [take for clip in clips if (take := _sample(export_fbx_bin, scene_data, clip))]
        animated = {(key, name) for take in sampled for key, (_, names) in take[1].items() for name in names}
        return sampled, animated, 0.0, max((take[5] for take in sampled), default=0.0)

    for owner in animatable():
        for track in tracks_of(owner):
            track.mute = True
    bpy.context.view_layer.update()
    usual = export_fbx_bin.fbx_animations, encode_bin.write
    export_fbx_bin.fbx_animations, encode_bin.write = takes, write
    try:
        yield curves
    finally:
        export_fbx_bin.fbx_animations, encode_bin.write = usual


def _sample(exporter: Any, scene_data: Any, clip: str) -> Any:
    """Only what the clip moves gets curves, or an engine would hold everything else still while it plays."""
    tracks = {owner: track for owner in animatable() for track in tracks_of(owner) if track.name == clip}
    strips = [strip for track in tracks.values() for strip in track.strips]
    start, end = frame_range(tracks.values())
    moved = {
        *tracks,
        *(owner for owner in animatable() if owner.animation_data and owner.animation_data.drivers),
    }
    clip_data = scene_data._replace(
        settings=scene_data.settings._replace(bake_anim_step=_step(strips, end - start)),
        data_deformers_shape={
            mesh: shapes
            for mesh, shapes in scene_data.data_deformers_shape.items()
            if mesh.shape_keys in moved
        },
        data_cameras={},
    )
    objects = {each for each in scene_data.objects if each.is_object and each.bdata in moved}
    with _playing(tracks):
        return exporter.fbx_animations_do(
            clip_data, next(iter(tracks.values())), start, end + 1e-4, True, objects, True
        )


def _step(strips: list[bpy.types.NlaStrip], frames: float) -> float:
    """A clip from a file at another frame rate has its keys between our frames. The last one is met too."""
    spacings = [1.0]
    for strip in [each for each in strips if each.action]:
        curves = curves_of(strip.action, slot_of(strip))
        if densest := max((curve.keyframe_points for curve in curves), key=len, default=None):
            keys = np.array([key.co.x for key in densest])
            spacings += [float(np.median(np.diff(keys))) * strip.scale] if len(keys) > 1 else []
    return frames / max(round(frames / max(min(spacings), LEAST_STEP)), 1) or 1.0


@contextmanager
def _playing(tracks: dict[bpy.types.ID, bpy.types.NlaTrack]) -> Iterator[None]:
    """Afterwards all is where it was, so that no clip inherits the last pose of another."""
    objects = [owner for owner in tracks if owner.id_type == "OBJECT"]
    parts = [*objects, *(bone for obj in objects if obj.pose for bone in obj.pose.bones)]
    placements = [(part, part.matrix_basis.copy()) for part in parts]
    values = [(key, key.value) for owner in tracks for key in getattr(owner, "key_blocks", ())]
    for owner, track in tracks.items():
        track.mute = False
        owner.animation_data.action = None  # only this makes Blender look at the tracks again
    yield
    for track in tracks.values():
        track.mute = True
    for part, matrix in placements:
        part.matrix_basis = matrix
    for key, value in values:
        key.value = value
    bpy.context.view_layer.update()
