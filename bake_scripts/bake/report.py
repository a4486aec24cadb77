"""What a bake made."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.maps.encoding import Encoding
from ..core.maps.record import MapRecord


@dataclass(frozen=True)
class BakedObject:
    name: str
    library: str = ""
    """The library of a linked object."""
    slots: tuple[int, ...] | None = None
    """The material slots that the map covers; None for all."""
    fingerprint: str = ""
    """Tells whether the mesh has changed since."""
    new_uvs: str = ""
    """The key of a generated UV layer, in the plan and in the report's `arrays`."""
    needs_copy: bool = False
    """The result cannot go on the artist's mesh, so it goes on a copy of the evaluated one."""
    purpose: str = ""
    """The size and the kind of texture set that the generated layer was laid out for."""
    location: str = ""
    """Where it stood, which tells it from its duplicates if it is renamed during the bake."""


@dataclass(frozen=True)
class BakedMap:
    name: str
    record: MapRecord
    objects: tuple[BakedObject, ...]
    path: Path | None = None
    """The image; None for a vertex target, whose colours are in `arrays` under the map's name."""
    tile: int | None = None
    """A UDIM set is one BakedMap per tile, with files named <name>_dirao.<tile>.<extension>."""
    passes: dict[str, Path] = field(default_factory=dict)
    """The positive, negative and ao images, if they were kept."""
    rays: int = 0


@dataclass(frozen=True)
class BakeReport:
    maps: list[BakedMap]
    device: str
    seconds: float
    arrays: dict[str, Any] = field(default_factory=dict, repr=False)
    """Generated UVs, (face corners, 2), and vertex colours, (face corners, 4). Not part of the JSON."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def paths(self) -> list[Path]:
        return [path for baked in self.maps for path in (baked.path, *baked.passes.values()) if path]

    def with_paths(self, change: Callable[[Path], Any]) -> "BakeReport":
        """The same report, with each file's path changed."""

        def changed(baked: BakedMap) -> BakedMap:
            passes = {name: change(path) for name, path in baked.passes.items()}
            return dataclasses.replace(baked, path=baked.path and change(baked.path), passes=passes)

        return dataclasses.replace(self, maps=list(map(changed, self.maps)))

    def to_mapping(self) -> dict[str, Any]:
        """Plain values for JSON, without the arrays."""
        values = dataclasses.asdict(dataclasses.replace(self.with_paths(str), arrays={}))
        del values["arrays"]
        return values


def read_map(values: dict[str, Any]) -> BakedMap:
    record = values["record"]
    typed: dict[str, Any] = {
        "record": MapRecord(**{**record, "encoding": Encoding(**record["encoding"])}),
        "objects": tuple(_read_object(obj) for obj in values["objects"]),
        "path": values["path"] and Path(values["path"]),
        "passes": {name: Path(path) for name, path in values["passes"].items()},
    }
    return BakedMap(**values | typed)


def _read_object(values: dict[str, Any]) -> BakedObject:
    baked = BakedObject(**values)
    return baked if baked.slots is None else dataclasses.replace(baked, slots=tuple(baked.slots))
