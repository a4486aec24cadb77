"""Drawing discs into a buffer, the nearest on top. Lengths are in pixels, whose centres are whole numbers."""

from collections.abc import Iterator

import numpy as np

from ...core.common.vectors import Floats, Ints

SPANS_PER_BATCH = 2**15  # keeps the temporary arrays in the processor's cache


def draw_discs(x: Floats, y: Floats, radii: Floats, ranks: Ints, shape: tuple[int, int]) -> Ints:
    """The lowest rank among the discs that cover each pixel, (rows, columns); len(ranks) where none does.

    The discs come smallest first, and lie inside the buffer with a pixel to spare.

    A disc is a stack of row spans, and a span is the union of two runs whose length is a power of two. So it
    takes two writes however long it is, into the layer for runs of that length. Runs are then halved, layer
    by layer, down to single pixels.
    """
    size = shape[0] * shape[1]
    lengths = np.arange(int(2 * radii[-1]) + 3)
    layer_of = np.frexp(lengths)[1].astype(np.intp)  # layer 0 swallows the empty spans
    first_run = layer_of * size
    second_run = first_run + lengths - (1 << layer_of >> 1)
    layers = np.empty((layer_of[-1] + 1, size), ranks.dtype)
    layers.fill(len(ranks))

    for batch in _batches(radii):
        starts, spans = _row_spans(x[batch], y[batch], radii[batch], shape[1])
        span_ranks = np.tile(ranks[batch], len(starts) // len(ranks[batch]))
        for run in (first_run, second_run):
            np.minimum.at(layers.reshape(-1), starts + run.take(spans), span_ranks)

    for layer in range(len(layers) - 1, 1, -1):
        runs, halves, half = layers[layer], layers[layer - 1], 1 << layer - 2
        np.minimum(halves, runs, out=halves)
        np.minimum(halves[half:], runs[:-half], out=halves[half:])
    return layers[1].reshape(shape)


def _batches(radii: Floats) -> Iterator[slice]:
    """Runs of discs that are nearly as tall as each other."""
    start = 0
    while start < len(radii):
        rows = int(2.2 * radii[start]) + 1
        alike = int(np.searchsorted(radii, radii.dtype.type(rows / 2)))
        end = min(max(alike, start + 1), start + max(SPANS_PER_BATCH // rows, 1))
        yield slice(start, end)
        start = end


def _row_spans(x: Floats, y: Floats, radii: Floats, width: int) -> tuple[Ints, Ints]:
    """The flat index of the first pixel and the length of each span, row by row; some are empty."""
    steps = np.arange(int(2 * radii[-1]) + 1)[:, None]
    first_row = np.ceil(y - radii)
    reach = steps.astype(y.dtype) + (first_row - y)
    np.subtract(radii * radii, np.square(reach, out=reach), out=reach)
    np.sqrt(np.maximum(reach, 0, out=reach), out=reach)
    left = np.ceil(x - reach)
    spans = np.ceil(np.add(x, reach, out=reach), out=reach) - left
    starts = left.astype(np.intp)
    starts += first_row.astype(np.intp) * width
    starts += steps * width
    return starts.ravel(), spans.astype(np.intp).ravel()
