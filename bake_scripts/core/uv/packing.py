"""Packing rectangles into a map, on whole texels."""

from typing import NamedTuple

import numpy as np

from ..common.vectors import Bools, Floats, Ints

MIN_GAP = 2
"""Texels between islands, so that bilinear filtering never mixes two."""
SIDE_PER_GAP = 512
SHELF_EVENNESS = 0.85
"""A shelf ends where its boxes get lower than this share of its first."""
SEARCH_STEPS = 9


class Packing(NamedTuple):
    """In 0-1 of the map."""

    corners: Floats
    sizes: Floats
    """(boxes, 2) each, as the boxes lie in the map."""
    turned: Bools
    cramped: bool
    """The map has too few texels for its gaps."""


def gap_for(width: int, height: int) -> int:
    return max(MIN_GAP, max(width, height) // SIDE_PER_GAP)


def pack(extents: Floats, width: int, height: int) -> Packing:
    """Lay boxes (n, 2), each at least as wide as it is high, at the largest scale that fits."""
    gap = gap_for(width, height)
    room = np.array([width, height])
    while gap > MIN_GAP and len(extents) * (gap + 1) ** 2 > room.prod() / 8:
        gap -= 1
    while len(extents) * (gap + 1) ** 2 > room.prod() / 2:
        room = room * 2

    def cells(scale: float) -> Ints:
        return np.maximum(np.ceil(extents * scale), 1).astype(np.int64) + gap

    low, high = 0.0, _largest_scale(extents, room - gap)
    best = None
    for step in range(SEARCH_STEPS):
        scale = (low + high) / 2 if step else high
        if placed := _place(cells(scale), room):
            low, best = scale, placed
            if not step:
                break
        else:
            high = scale
    best = best or _place(cells(0), room)
    if best is None:
        return pack(extents, width * 2, height * 2)._replace(cramped=True)
    corners, turned = best
    sizes = np.where(turned[:, None], cells(low)[:, ::-1], cells(low)) - gap
    return Packing((corners + gap // 2) / room, sizes / room, turned, bool(room[0] > width))


def _largest_scale(extents: Floats, room: Ints) -> float:
    needs = [*extents.max(axis=0) / np.sort(room)[::-1], np.sqrt(extents.prod(axis=1).sum() / room.prod())]
    return float((1 - 1e-9) / max(needs)) if max(needs) > 0 else 0.0


def _place(cells: Ints, room: Ints) -> tuple[Ints, Bools] | None:
    """Fill free rectangles with shelves of the highest boxes that fit. None if some are left over."""
    waiting = np.lexsort((-cells[:, 0], -cells[:, 1]))
    widths, heights = cells[waiting].T.copy()
    corners, turned = np.zeros_like(cells), np.zeros(len(cells), bool)
    free = [(0, 0, int(room[0]), int(room[1]))]
    while free and len(waiting):
        x, y, width, height = free.pop()
        lying, standing = (
            np.flatnonzero((widths <= a) & (heights <= b)) for a, b in ((width, height), (height, width))
        )
        if not len(lying) + len(standing):
            continue
        turn = not len(lying) or bool(len(standing) and standing[0] < lying[0])
        if turn:
            x, y, width, height = y, x, height, width
        fitting = (standing if turn else lying)[:width]
        shelf_height = int(heights[fitting[0]])
        ends = np.cumsum(widths[fitting])
        count = np.count_nonzero((ends <= width) & (heights[fitting] >= SHELF_EVENNESS * shelf_height))
        shelf, used = fitting[:count], int(ends[count - 1])
        corners[waiting[shelf], int(turn)] = x + ends[:count] - widths[shelf]
        corners[waiting[shelf], 1 - turn] = y
        turned[waiting[shelf]] = turn
        rest = [
            (x, y + shelf_height, width, height - shelf_height),
            (x + used, y, width - used, shelf_height),
        ]
        free += [(b, a, d, c) if turn else (a, b, c, d) for a, b, c, d in rest]
        left = np.ones(len(waiting), bool)
        left[shelf] = False
        waiting, widths, heights = waiting[left], widths[left], heights[left]
    return None if len(waiting) else (corners, turned)
