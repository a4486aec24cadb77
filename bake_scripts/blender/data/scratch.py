"""Datablocks that live only as long as a piece of work."""

from typing import Any, Self

import bpy


class Scratch:
    """A context manager that removes every datablock handed to `add`, unless told to `keep` them."""

    def __init__(self) -> None:
        self._blocks: list[bpy.types.ID] = []

    def add(self, block: Any) -> Any:
        self._blocks.append(block)
        return block

    def keep(self) -> None:
        self._blocks.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._blocks:
            bpy.data.batch_remove(self._blocks)
