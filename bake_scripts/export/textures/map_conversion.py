"""A stored bake, re-encoded for the mesh and the tangents that an engine will have."""

from dataclasses import replace

import numpy as np

from ...blender.data.arrays import read_part, read_pixels, read_tangents, render_layer
from ...blender.scene.targets import Target
from ...core.common.errors import DiraoError
from ...core.common.vectors import (
    Floats,
    from_tangent_space,
    to_tangent_space,
    transform_normals,
    unit,
)
from ...core.geometry.part import Part
from ...core.maps.encoding import Encoding
from ...core.maps.record import MapRecord
from ...core.maps.reencode import reencode
from ...core.uv.udim import tiles_of
from ..model.engine_mesh import read_colors
from ..model.exported_model import ExportedModel, ExportedObject, MapTile
from .pixels import plain_image

TANGENT, WORLD = Encoding("tangent"), Encoding("world")


def map_tile_pixels(map_tile: MapTile) -> Floats:
    """(height, width, 4) as they are stored."""
    image = plain_image(map_tile.image, map_tile.tile)
    if image is None:
        raise DiraoError(f'The file of the map "{map_tile.image.name}" is missing or damaged. Bake again.')
    return read_pixels(image)


def convert_map_tile(model: ExportedModel, map_tile: MapTile, target: Encoding) -> tuple[Floats, MapRecord]:
    users = map_tile_users(model, map_tile)
    record = users[0].stored(map_tile).record
    pixels, source = map_tile_pixels(map_tile), record.encoding
    if record.repeats:  # its texels belong to no one place on the mesh
        return reencode(pixels, [], source, target), replace(record, encoding=target)
    # Such directions hold only where the mesh was when it was baked; tangent space carries them from there.
    if source.space == "world" or (
        source.space == "object" and any(exported.posed.deforms for exported in users)
    ):
        pixels = reencode(
            pixels, [_baked_part(each, each.posed, map_tile, True) for each in users], source, TANGENT
        )
        source = TANGENT
    parts = [_baked_part(exported, exported.rest, map_tile, source.space == "tangent") for exported in users]
    return convert(pixels, source, target, users, parts, map_tile), replace(record, encoding=target)


def convert(
    pixels: Floats,
    source: Encoding,
    target: Encoding,
    users: list[ExportedObject],
    parts: list[Part],
    map_tile: MapTile,
) -> Floats:
    """From object space, or the tangent space of `parts`, which are the users' triangles on the tile."""
    if target.space == "object":
        return reencode(pixels, parts, source, target)
    stretched = [replace(part, matrix=_stretch(part.matrix)) for part in parts]
    if source.space == "tangent" or not all(
        np.allclose(each.matrix, np.eye(4), atol=1e-3) for each in stretched
    ):
        pixels, source = reencode(pixels, stretched, source, WORLD), WORLD
    engine_parts = [
        _as_engines_shade(exported, part, exported.triangles_of(map_tile))
        for exported, part in zip(users, stretched, strict=True)
    ]
    return reencode(pixels, engine_parts, source, target)


def map_tile_users(model: ExportedModel, map_tile: MapTile) -> list[ExportedObject]:
    """The objects that a map tile covers, less those that only repeat another's texels."""
    users = [
        exported
        for exported in model.exported_objects
        if any(each.map_tile == map_tile for each in exported.variants)
    ]
    return list(
        {map_tile_uvs(exported, map_tile).tobytes(): exported for exported in reversed(users)}.values()
    )


def map_tile_uvs(exported: ExportedObject, map_tile: MapTile) -> Floats:
    """(triangles, 3, 2)"""
    return exported.uvs(exported.stored(map_tile).record.uv_layer)[exported.triangles_of(map_tile)]


def stays_on_map_tile(model: ExportedModel, map_tile: MapTile) -> bool:
    """Whether the texture may clamp. One that repeats would mix its opposite edges."""
    users = map_tile_users(model, map_tile)
    uvs = np.concatenate([map_tile_uvs(exported, map_tile) for exported in users])
    return not users[0].stored(map_tile).record.repeats and bool(np.abs(uvs - 0.5).max() < 0.501)


def _baked_part(exported: ExportedObject, state: Target, map_tile: MapTile, tangents: bool) -> Part:
    return map_tile_part(
        exported, map_tile, state, exported.stored(map_tile).record.uv_layer if tangents else ""
    )


def map_tile_part(exported: ExportedObject, map_tile: MapTile, state: Target, tangent_layer: str) -> Part:
    part, chosen = read_part(exported.name, state.mesh, state.matrix), exported.triangles_of(map_tile)
    uvs = map_tile_uvs(exported, map_tile)
    return replace(
        part,
        vertices=part.vertices[chosen],
        corners=part.corners[chosen],
        normals=part.normals[chosen],
        uvs=uvs - tiles_of(uvs)[:, None].astype(np.float32),
        tangents=read_tangents(state.mesh, tangent_layer)[chosen] if tangent_layer else None,
    )


def _stretch(matrix: Floats) -> Floats:
    """(4, 4), all that a placement does but turn, mirror, move and scale evenly."""
    _, scales, axes = np.linalg.svd(matrix[:3, :3])
    result = np.eye(4)
    result[:3, :3] = axes.T * np.maximum(scales / (scales[0] or 1), 1e-6) @ axes
    return result


def _as_engines_shade(exported: ExportedObject, part: Part, chosen: np.ndarray | slice) -> Part:
    """Engines build the tangent frame in world space, so uneven scale turns it otherwise than in Blender."""
    normals = read_part(exported.name, exported.mesh, np.eye(4)).normals[chosen]
    tangents = read_tangents(exported.mesh, exported.tangent_layer)[chosen]
    tangents[..., :3] = unit(tangents[..., :3] @ part.matrix[:3, :3].T)
    normals = unit(transform_normals(normals, part.matrix))
    return replace(part, matrix=np.eye(4), normals=normals, tangents=tangents)


def convert_vertices(exported: ExportedObject, record: MapRecord, target: Encoding) -> Floats:
    """The colours of a vertex target, (triangles, 3, 4)."""
    colors, source = read_colors(exported.rest.mesh, record.attribute), record.encoding
    layer = record.uv_layer or render_layer(exported.rest.mesh)
    rest = read_part(exported.name, exported.rest.mesh, _stretch(exported.rest.matrix))
    if record.target == "vertex-occlusion":
        directions, ao = rest.normals, 1 - colors[..., :1]
    else:
        directions, ao = source.decode(colors[..., :3]), colors[..., 3:]
        if source.space == "tangent":
            directions = from_tangent_space(
                directions, rest.normals, read_tangents(exported.rest.mesh, layer)
            )
        else:
            directions = directions @ (
                exported.posed.matrix[:3, :3] if source.space == "world" else np.eye(3)
            )
            if exported.posed.deforms:
                posed = read_part(exported.name, exported.posed.mesh, exported.posed.matrix)
                directions = from_tangent_space(
                    to_tangent_space(directions, *_edge_frames(posed)), *_edge_frames(rest)
                )
    if target.space == "tangent":
        engine = _as_engines_shade(exported, rest, slice(None))
        assert engine.tangents is not None
        directions = to_tangent_space(
            transform_normals(directions, rest.matrix), engine.normals, engine.tangents
        )
    return np.concatenate([target.encode(unit(directions)), ao], axis=-1)


def _edge_frames(part: Part) -> tuple[Floats, Floats]:
    """Normals and tangents that follow a triangle from pose to pose, with no need for UVs."""
    edges = part.positions[part.vertices[:, 1]] - part.positions[part.vertices[:, 0]]
    across = unit(np.cross(part.normals, edges[:, None]))
    return part.normals, np.concatenate([across, np.ones_like(across[..., :1])], axis=-1)
