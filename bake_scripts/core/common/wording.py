"""Phrases that the panel, the terminal and the page share."""

from collections.abc import Sequence
from typing import Any

MOST_LISTED = 4


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(items: Sequence[str]) -> str:
    """The first few, and how many more there are."""
    more = len(items) - MOST_LISTED
    return ", ".join(items[:MOST_LISTED]) + f" and {more:,} more" * (more > 0)


def quoted(names: Sequence[str]) -> str:
    return listed([f'"{name}"' for name in names])


def describe_encoding(space: str, axes: str, flip_green: bool) -> str:
    parts = [f"{space} space", f"{axes} axes" * (space != "tangent"), "green flipped" * flip_green]
    return ", ".join(filter(None, parts))


def describe_map(baked: dict[str, Any]) -> str:
    """Of a map as `BakeReport.to_mapping` gives it."""
    record = baked["record"]
    place = f'UV map "{record["uv_layer"]}"' if baked["path"] else f'color attribute "{record["attribute"]}"'
    return (
        place
        if record["target"] == "vertex-occlusion"
        else f"{describe_encoding(**record['encoding'])}, {place}"
    )


def describe_counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {status}" for status, count in counts.items() if count)


def describe_seconds(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
