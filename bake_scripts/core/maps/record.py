"""What is remembered about a map, in its file and on its objects, so that nothing can misread it."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path

from ..common.errors import DiraoError
from ..images.formats import read_texts
from .encoding import Encoding

FORMAT_VERSION = 1
RECORD_KEY = "directional_ao"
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

    @property
    def texts(self) -> dict[str, str]:
        """The record as image metadata, so that a map file says how to decode it."""
        return {RECORD_KEY: self.to_json()}

    @classmethod
    def from_json(cls, text: str) -> "MapRecord":
        values = json.loads(text)
        if values.pop("format") > FORMAT_VERSION:
            raise DiraoError("This map was baked by a newer Directional AO. Update to read it.")
        return cls(**{**values, "encoding": Encoding(**values["encoding"])})


def read_record(path: Path) -> MapRecord | None:
    """The record in an image file; None if another program wrote the file."""
    try:
        text = read_texts(path).get(RECORD_KEY)
        return MapRecord.from_json(text) if text else None
    except OSError as error:
        raise DiraoError(f'Cannot read "{path}": {error.strerror or error}.') from error
    except (ValueError, KeyError, TypeError) as error:
        raise DiraoError(f'Cannot read "{path}": the file is damaged.') from error
