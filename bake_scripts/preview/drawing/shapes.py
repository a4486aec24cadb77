"""Meshes on the GPU, and the places where they stand."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import bpy
import numpy as np
from gpu.types import GPUBatch

from ...bake.results.mesh_holders import copy_bake
from ...blender.data import arrays
from ...blender.data.stored_maps import StoredMap, stored_maps
from ...blender.materials.opacity_and_normals import is_only_a_volume, may_be_cut_out
from ...blender.materials.pbr import PbrInput, PbrMaterial, read_pbr
from ...core.common.vectors import Bools, Floats, Ints, bounding_box
from ...core.uv.udim import FIRST_TILE, udim_numbers
from .device import new_batch, new_texture
from .materials import GpuMaterial, TileCache, material_textures

VERTEX_INPUTS = {
    "position": "VEC3",
    "normal": "VEC3",
    "uvs": "VEC4",
    "tangent": "VEC4",
    "map_tangent": "VEC4",
    "baked": "VEC4",
    "tint": "VEC3",
}
"""`uvs` are the material's, then the map's. `baked` is a vertex target's color."""
PLACEMENTS_ACROSS = 256
NO_SURFACE = PbrMaterial(alpha=PbrInput(np.zeros(3)), cutoff=0.5)


@dataclass(frozen=True, eq=False)
class Submesh:
    """The triangles that share a material, a map and a tile."""

    batch: GPUBatch
    material: GpuMaterial


def maps_of(source: bpy.types.Object, owner: bpy.types.Object, instanced: bool) -> list[StoredMap]:
    """The maps that may fit a mesh of `source`, which `owner` shows. Loose instances need a baked mesh."""
    if not instanced or (source != owner and stored_maps(source)):
        return stored_maps(source)
    return [stored for stored in stored_maps(owner) if stored.baked_mesh]


class Shape:
    """One evaluated mesh, which any number of models can share."""

    def __init__(
        self,
        mesh: bpy.types.Mesh,
        materials: Sequence[bpy.types.Material | None],
        maps: Sequence[StoredMap],
        tiles: TileCache,
        shown: Bools | slice = slice(None),
    ) -> None:
        """`mesh` must be a private copy. `shown` picks triangles."""
        corners = _Corners(mesh)
        slots = arrays.read_material_slots(mesh)
        visible = np.arange(len(slots))[shown]
        self.positions = corners.positions
        self.submeshes: list[Submesh] = []
        self.uses: set[int] = {material.session_uid for material in materials if material}
        """The session_uid of each material and image."""
        self.misreads_alpha = False
        """Whether a material has holes that only Cycles can work out."""
        solid = np.zeros(len(slots), bool)
        for slot in np.unique(slots[visible]).tolist():
            material = materials[slot] if slot < len(materials) else None
            pbr = NO_SURFACE if is_only_a_volume(material) else read_pbr(material)
            is_plain = pbr.alpha.texture or pbr.alpha.value < 1
            if may_be_cut_out(material) and (not is_plain or "Alpha" in pbr.approximated):
                self.misreads_alpha = True
            stored = next((each for each in maps if each.slots is None or slot in each.slots), None)
            images = [
                stored and stored.image,
                *(texture.image for texture in material_textures(pbr).values()),
            ]
            self.uses.update(image.session_uid for image in images if image)
            for chosen, submesh in _submeshes(corners, visible[slots[visible] == slot], pbr, stored, tiles):
                self.submeshes.append(submesh)
                solid[chosen] = not submesh.material.has_holes
        self._solid_triangles = corners.vertices[solid]
        self.holed = [submesh for submesh in self.submeshes if submesh.material.has_holes]
        self.box = np.array(list(product(*zip(self.positions.min(0), self.positions.max(0), strict=True))))
        """The eight corners of the bounding box."""

    @cached_property
    def solid(self) -> GPUBatch | None:
        """The faces without holes, with shared vertices: much cheaper where only depth matters."""
        has_faces = len(self._solid_triangles)
        return new_batch({"position": self.positions}, self._solid_triangles) if has_faces else None


class Model:
    """A shape, where an object shows it."""

    def __init__(self, owner: str, shape: Shape, matrices: Floats) -> None:
        """`matrices` is (placements, 4, 4)."""
        self.owner, self.shape, self.matrices, self.count = owner, shape, matrices, len(matrices)
        across = min(self.count, PLACEMENTS_ACROSS)
        columns = np.resize(matrices.transpose(0, 2, 1), (-(-self.count // across), across * 4, 4))
        self.placements = new_texture(columns, "RGBA32F")

    def points(self, limit: int) -> Floats:
        """World-space points (n, 3) that enclose it: its vertices if they are few, or else its boxes."""
        local = self.shape.positions if len(self.shape.positions) * self.count <= limit else self.shape.box
        return (local @ self.matrices[:, :3, :3].transpose(0, 2, 1) + self.matrices[:, None, :3, 3]).reshape(
            -1, 3
        )

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and highest corner, (2, 3)."""
        return bounding_box(self.points(limit=1_000_000))

    @cached_property
    def loose_bounds(self) -> Floats:
        """Cheap enough for each frame of a move."""
        return bounding_box(self.points(limit=0))


class _Corners:
    """A mesh's values at its triangles' corners. Each is read once, however many submeshes ask."""

    def __init__(self, mesh: bpy.types.Mesh) -> None:
        self.mesh = mesh
        self.vertices, self.corners = arrays.read_triangles(mesh)
        self.positions = arrays.read_positions(mesh)
        self.normals = arrays.read_normals(mesh)
        self.uvs: Callable[..., Floats] = cache(arrays.read_uvs)
        self.colors: Callable[..., Floats] = cache(arrays.read_colors)
        self.tangents: Callable[..., Floats] = cache(arrays.read_tangents)

    def material_values(self, pbr: PbrMaterial, chosen: Ints) -> tuple[Floats, Floats]:
        """UVs (triangles, 3, 2) and tangents. All of a material's textures follow the UVs of its first."""
        uvs, tangents = _zeros(chosen, 2), _zeros(chosen, 4)
        first = next(iter(material_textures(pbr).values()), None)
        layers = self.mesh.uv_layers
        if not layers:
            return uvs, tangents
        layer = layers.get(first.uv_layer if first else "") or max(layers, key=lambda one: one.active_render)
        uvs = self.uvs(self.mesh, layer.name)[self.corners[chosen]]
        if first:
            uvs = first.place(uvs).astype(np.float32)
        if pbr.normal.texture:
            tangents = self.tangents(self.mesh, layer.name)[chosen]
        return uvs, tangents

    def map_values(self, stored: StoredMap, chosen: Ints) -> tuple[Floats, Floats, Floats] | None:
        """The map's UVs, tangents and vertex colors; None if the mesh no longer has what the map needs."""
        record, mesh = stored.record, self.mesh
        if stored.baked_mesh and not copy_bake(stored, mesh):
            return None
        uvs, tangents, colors = _unmapped(chosen)
        if record.target == "texture":
            if (layer := record.uv_layer) not in mesh.uv_layers:
                return None
            uvs = self.uvs(mesh, layer)[self.corners[chosen]]
        else:
            if record.attribute not in mesh.color_attributes:
                return None
            layer, colors = arrays.render_layer(mesh), self.colors(mesh, record.attribute)[chosen]
        if record.encoding.space == "tangent" and record.target != "vertex-occlusion":
            if not layer:
                return None
            tangents = self.tangents(mesh, layer)[chosen]
        return uvs, tangents, colors

    def tints(self, pbr: PbrMaterial, chosen: Ints) -> Floats:
        name = self.mesh.color_attributes.default_color_name
        tinted = pbr.vertex_tint and name in self.mesh.color_attributes
        return self.colors(self.mesh, name)[chosen, :, :3] if tinted else _zeros(chosen, 3) + 1


def _zeros(triangles: Ints, width: int) -> Floats:
    return np.zeros((len(triangles), 3, width), np.float32)


def _unmapped(triangles: Ints) -> tuple[Floats, Floats, Floats]:
    return _zeros(triangles, 2), _zeros(triangles, 4), _zeros(triangles, 4)


def _submeshes(
    mesh: _Corners, chosen: Ints, pbr: PbrMaterial, stored: StoredMap | None, cache: TileCache
) -> Iterator[tuple[Ints, Submesh]]:
    material_uvs, tangents = mesh.material_values(pbr, chosen)
    mapped = mesh.map_values(stored, chosen) if stored else None
    map_uvs, map_tangents, baked = mapped or _unmapped(chosen)
    stored = stored if mapped else None
    material_tiles = _take_tiles(material_uvs, [texture.image for texture in material_textures(pbr).values()])
    map_tiles = _take_tiles(map_uvs, [stored.image] if stored and stored.image else [])
    values = {
        "position": mesh.positions[mesh.vertices[chosen]],
        "normal": mesh.normals[mesh.corners[chosen]],
        "uvs": np.concatenate([material_uvs, map_uvs], axis=2),
        "tangent": tangents,
        "map_tangent": map_tangents,
        "baked": baked,
        "tint": mesh.tints(pbr, chosen),
    }
    for material_tile in np.unique(material_tiles):
        for map_tile in np.unique(map_tiles[material_tiles == material_tile]):
            part = (material_tiles == material_tile) & (map_tiles == map_tile)
            batch = new_batch({name: each[part].reshape(-1, each.shape[2]) for name, each in values.items()})
            yield (
                chosen[part],
                Submesh(batch, GpuMaterial(pbr, stored, (int(material_tile), int(map_tile)), cache)),
            )


def _take_tiles(uvs: Floats, images: Sequence[bpy.types.Image]) -> Ints:
    """Each triangle's UDIM number. If any image is tiled, the UVs are moved into 0-1."""
    if not any(image.source == "TILED" for image in images):
        return np.full(len(uvs), FIRST_TILE)
    origins = np.floor(uvs.mean(axis=1))
    uvs -= origins[:, None]
    return udim_numbers(origins)
