"""Skeletons: their rest pose, and the gear on them that a game shows one piece at a time."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import combinations

import bpy
import numpy as np

from ...core.common.vectors import Floats, bounding_box, length, transform_points
from ..data.arrays import read_positions
from .snapshot import Snapshot

_HOLDER = re.compile(r"hand(?!le)|slot|socket|weapon|attach|equip|holster", re.IGNORECASE)
"""Other bones carry parts that belong together, such as a head and its helmet."""
LEAST_SIZE = 1 / 3
"""Beside the other piece. A smaller one is the fist around it, or its scope."""
LEAST_OVERLAP = 0.05
"""Of the smaller piece's box."""


@contextmanager
def at_rest() -> Iterator[bool]:
    """Tells whether any skeleton was in its pose."""
    posed = [each for each in bpy.data.armatures if each.pose_position == "POSE"]
    try:
        for skeleton in posed:
            skeleton.pose_position = "REST"
        yield bool(posed)
    finally:
        for skeleton in posed:
            skeleton.pose_position = "POSE"


def swapped_gear(snapshots: Mapping[bpy.types.Object, Snapshot]) -> dict[bpy.types.Object, bpy.types.Object]:
    """The objects of pieces that take up the same place on a hand or a socket, each with its piece."""
    holders: dict[tuple[bpy.types.Object, str], dict[bpy.types.Object, list[bpy.types.Object]]] = {}
    for obj, snapshot in snapshots.items():
        if snapshot.shown and (piece := _held_piece(obj)):
            holders.setdefault((piece.parent, piece.parent_bone), {}).setdefault(piece, []).append(obj)
    gear: dict[bpy.types.Object, bpy.types.Object] = {}
    for pieces in holders.values():
        to_holder = np.linalg.pinv(snapshots[next(iter(pieces.values()))[0]].matrix)
        boxes = {piece: _box([snapshots[obj] for obj in own], to_holder) for piece, own in pieces.items()}
        for pair in combinations(pieces, 2):
            if _take_one_place(*map(boxes.__getitem__, pair)):
                gear |= {obj: piece for piece in pair for obj in pieces[piece]}
    return gear


def _held_piece(obj: bpy.types.Object) -> bpy.types.Object | None:
    """The object or its ancestor that hangs on a holder, which is a bone or an empty on one."""
    while obj.parent:
        if obj.parent_type == "BONE":
            return obj if _HOLDER.search(obj.parent_bone) else None
        if (
            obj.parent.type == "EMPTY"
            and obj.parent.parent_type == "BONE"
            and _HOLDER.search(obj.parent.name)
        ):
            return obj
        obj = obj.parent
    return None


def _box(snapshots: list[Snapshot], to_holder: Floats) -> Floats:
    points = np.concatenate(
        [
            transform_points(read_positions(shown.mesh), to_holder @ shown.matrices[0])
            for snapshot in snapshots
            for shown in snapshot.shown
        ]
    )
    return bounding_box(points)


def _take_one_place(box: Floats, other: Floats) -> bool:
    sides = np.array([box[1] - box[0], other[1] - other[0]])
    shared = (np.minimum(box[1], other[1]) - np.maximum(box[0], other[0])).clip(0)
    diagonals = length(sides)
    return bool(
        diagonals.min() > LEAST_SIZE * diagonals.max()
        and shared.prod() > LEAST_OVERLAP * sides.prod(axis=1).min()
    )
