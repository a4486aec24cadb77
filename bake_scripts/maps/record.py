"""What is remembered about a map, in its file and on its objects, so that nothing can misread it."""

import dataclasses
import json
from dataclasses import dataclass

from ..errors import DiraoError
from .encoding import Encoding

FORMAT_VERSION = 1
ATTRIBUTES = {"vertex": "DirectionalAO", "vertex-occlusion": "Occlusion"}
"""The colour attribute that each vertex target writes."""


@dataclass(frozen=True)
class MapRecord:
    encoding: Encoding
    target: str = "texture"
    """texture, vertex or vertex-occlusion."""
    uv_layer: str = ""
    attribute: str = ""
    """The colour attribute of a vertex target."""
    distance: float | None = None
    """The ray distance that was used; None for no limit."""
    falloff: str = "none"
    repeats: bool = False
    """A relief: it belongs to no one layout, and tiles over any UVs."""

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT_VERSION, **dataclasses.asdict(self)})

    @classmethod
    def from_json(cls, text: str) -> "MapRecord":
        values = json.loads(text)
        if values.pop("format") > FORMAT_VERSION:
            raise DiraoError("This map was baked by a newer Directional AO. Update to read it.")
        return cls(**{**values, "encoding": Encoding(**values["encoding"])})
