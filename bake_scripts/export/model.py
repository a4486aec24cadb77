"""What is exported: objects, the images of their maps, and a material for each pairing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import bpy
import numpy as np

from ..files import UniqueNames
from ..maps.vectors import Bools, Floats, Ints
from ..progress import Progress
from ..scene.arrays import read_uvs, render_layer
from ..scene.looks import Look
from ..scene.materials import Texture
from ..scene.stored import StoredMap
from ..scene.targets import Target

MAPS_SHARE = 0.7
"""Of an export's time; the model file takes the rest."""


class Sheet(NamedTuple):
    """One image of a stored map."""

    image: bpy.types.Image
    tile: int
    """The UDIM number; 0 for a plain image."""

    @property
    def name(self) -> str:
        stem = self.image.name.partition("_dirao")[0]
        return f"{stem}_{self.tile}" if self.tile else stem


class Finish(NamedTuple):
    """What one material of the export stands for. Faces with different maps cannot share a material."""

    material: bpy.types.Material | None
    sheet: Sheet | None
    channel: int | None
    """The UV channel of the sheet; None if the vertices hold the map, or nothing does."""
    vertex_map: bool
    texture_tile: int
    """The UDIM number within the material's own textures; 0 if they have no tiles."""
    space: str


@dataclass(eq=False)
class Piece:
    """One object of the export."""

    name: str
    obj: bpy.types.Object
    maps: list[StoredMap]
    rest: Target
    """Its faces as they were baked, in the rest pose."""
    posed: Target
    mesh: bpy.types.Mesh = field(init=False)
    """What is written, triangle for triangle the same."""
    tangent_layer: str = ""
    """A mesh has one set of tangents, for the normal map and for ours."""
    finishes: list[Finish] = field(default_factory=list)
    slots: Ints = field(init=False)
    """Each triangle's index into `finishes`."""

    def triangles_of(self, sheet: Sheet) -> Bools:
        return np.array([finish.sheet == sheet for finish in self.finishes])[self.slots]

    def stored(self, sheet: Sheet) -> StoredMap:
        return next(each for each in self.maps if each.image == sheet.image)

    def layer_of(self, texture: Texture) -> str:
        layers = self.rest.mesh.uv_layers.keys()
        if texture.uv_layer in layers:
            return texture.uv_layer
        return render_layer(self.rest.mesh) or next(iter(layers), "")

    def uvs(self, layer: str) -> Floats:
        """(triangles, 3, 2)"""
        return read_uvs(self.rest.mesh, layer)[self.rest.triangles[1]]

    @property
    def vertex_map(self) -> StoredMap | None:
        return next((each for each in self.maps if not each.image), None)

    @property
    def skinned(self) -> bool:
        return bool(armatures(self.obj))


@dataclass(frozen=True)
class Model:
    pieces: list[Piece]
    looks: dict[bpy.types.Material | None, Look]
    names: dict[Finish, str]
    """Unique, and safe as file names."""

    def sheets(self, progress: Progress) -> Iterator[tuple[Sheet, str]]:
        """Each sheet, and a name for its files."""
        sheets, names = list(dict.fromkeys(each.sheet for each in self.names if each.sheet)), UniqueNames()
        for number, sheet in enumerate(sheets):
            progress(MAPS_SHARE * number / len(sheets), sheet.name)
            yield sheet, names.claim(sheet.name)


def armatures(obj: bpy.types.Object) -> list[bpy.types.Object]:
    return [
        each.object for each in obj.modifiers if each.type == "ARMATURE" and each.object and each.show_render
    ]
