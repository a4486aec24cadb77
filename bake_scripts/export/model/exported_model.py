"""What is exported: objects, the images of their maps, and a material for each pairing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import bpy
import numpy as np

from ...blender.data.arrays import read_tangents, read_uvs, render_layer
from ...blender.data.stored_maps import StoredMap
from ...blender.materials.node_search import ImageTexture
from ...blender.materials.pbr import PbrMaterial
from ...blender.scene.targets import Target
from ...core.common.progress import Progress
from ...core.common.safe_files import UniqueNames
from ...core.common.vectors import Bools, Floats, Ints
from .engine_mesh import add_box_layer, engine_mesh
from .members import armatures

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
    pbr: PbrMaterial
    map_tile: MapTile | None = None
    vertex_map: bool = False
    texture_tile: int = 0
    """The UDIM number within the material's own textures; 0 if they have no tiles."""
    space: str = "tangent"
    stand_in: bpy.types.Material | None = None
    """A material that looks the same and that engines can read, if the artist's is none. `pbr` is its."""
    channel: int | None = None
    """The UV channel of the map tile; None if the vertices hold the map, or nothing does."""
    texture_channels: tuple[tuple[ImageTexture, int], ...] = ()


@dataclass(eq=False)
class ExportedObject:
    """One object of the export."""

    name: str
    obj: bpy.types.Object
    maps: list[StoredMap]
    rest: Target
    """Its faces as they are now, in the rest pose, with the bake's layers."""
    posed: Target
    variants: list[MaterialVariant] = field(default_factory=list)
    slots: Ints = field(init=False)
    """Each triangle's index into `variants`."""
    channels: list[str] = field(default_factory=list)
    """The UV layer in each channel. One may be in two."""
    tangent_layer: str = ""
    """A mesh has one set of tangents, for the normal map and for ours. Empty if no layer suits."""

    @cached_property
    def mesh(self) -> bpy.types.Mesh:
        """As an engine holds it, triangle for triangle the same. Its active UV layer gives the tangents."""
        tint = next(filter(None, (variant.pbr.tint_attribute for variant in self.variants)), "")
        mesh = engine_mesh(self.rest, self.channels, tint)
        mesh.uv_layers.active = mesh.uv_layers[self.tangent_layer or add_box_layer(mesh)]
        return mesh

    @cached_property
    def tangents(self) -> Floats:
        """(triangles, 3, 4), as the engine gets them. An edited file sets its own."""
        return read_tangents(self.mesh, self.mesh.uv_layers.active.name)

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
