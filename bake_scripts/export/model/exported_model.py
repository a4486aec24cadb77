"""What is exported: objects, the images of their maps, and a material for each pairing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import bpy
import numpy as np

from ...blender.data.arrays import read_uvs, render_layer
from ...blender.data.stored_maps import StoredMap
from ...blender.materials.node_search import ImageTexture
from ...blender.materials.pbr import PbrMaterial
from ...blender.scene.targets import Target
from ...core.common.progress import Progress
from ...core.common.safe_files import UniqueNames
from ...core.common.vectors import Bools, Floats, Ints

MAPS_SHARE = 0.7
"""The share of an export's progress bar that the maps take. The model file takes the rest."""


class MapTile(NamedTuple):
    """One image of a stored map."""

    image: bpy.types.Image
    tile: int
    """The UDIM number; 0 for a plain image."""

    @property
    def name(self) -> str:
        stem = self.image.name.partition("_dirao")[0]
        return f"{stem}_{self.tile}" if self.tile else stem


class MaterialVariant(NamedTuple):
    """What one material of the export stands for. Faces with different maps cannot share a material."""

    material: bpy.types.Material | None
    map_tile: MapTile | None
    channel: int | None
    """The UV channel of the map tile; None if the vertices hold the map, or nothing does."""
    vertex_map: bool
    texture_tile: int
    """The UDIM number within the material's own textures; 0 if they have no tiles."""
    space: str


@dataclass(eq=False)
class ExportedObject:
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
    variants: list[MaterialVariant] = field(default_factory=list)
    slots: Ints = field(init=False)
    """Each triangle's index into `variants`."""

    def triangles_of(self, map_tile: MapTile) -> Bools:
        return np.array([variant.map_tile == map_tile for variant in self.variants])[self.slots]

    def stored(self, map_tile: MapTile) -> StoredMap:
        return next(each for each in self.maps if each.image == map_tile.image)

    def layer_of(self, texture: ImageTexture) -> str:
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
class ExportedModel:
    objects: list[ExportedObject]
    pbr_of: dict[bpy.types.Material | None, PbrMaterial]
    names: dict[MaterialVariant, str]
    """Unique, and safe as file names."""

    def map_tiles(self, progress: Progress) -> Iterator[tuple[MapTile, str]]:
        """Each map tile, and a name for its files."""
        map_tiles, names = (
            list(dict.fromkeys(each.map_tile for each in self.names if each.map_tile)),
            UniqueNames(),
        )
        for number, map_tile in enumerate(map_tiles):
            progress(MAPS_SHARE * number / len(map_tiles), map_tile.name)
            yield map_tile, names.claim(map_tile.name)


def armatures(obj: bpy.types.Object) -> list[bpy.types.Object]:
    return [
        each.object for each in obj.modifiers if each.type == "ARMATURE" and each.object and each.show_render
    ]
