"""A stored bake, re-encoded for the mesh and the tangents that an engine will have."""

from dataclasses import replace

import numpy as np

from ...blender.data.arrays import read_colors, read_part, read_pixels, read_tangents, render_layer
from ...blender.scene.targets import Target
from ...core.common.errors import DiraoError
from ...core.common.vectors import Floats, from_tangent_space, to_tangent_space, transform_normals, unit
from ...core.geometry.part import Part
from ...core.maps.encoding import Encoding
from ...core.maps.record import MapRecord
from ...core.maps.reencode import reencode
from ...core.uv.udim import tiles_of
from ..model.exported_model import ExportedModel, ExportedObject, MapTile
from .pixels import plain_image

TANGENT, WORLD = Encoding("tangent"), Encoding("world")


def tile_pixels(tile: MapTile) -> Floats:
    """(height, width, 4) as they are stored."""
    image = plain_image(tile.image, tile.tile)
    if image is None:
        raise DiraoError(f'The file of the map "{tile.image.name}" is missing or damaged. Bake again.')
    return read_pixels(image)


def convert_tile(model: ExportedModel, tile: MapTile, target: Encoding) -> tuple[Floats, MapRecord]:
    users = tile_users(model, tile)
    record = users[0].stored(tile).record
    pixels, source = tile_pixels(tile), record.encoding
    if record.repeats:  # its texels belong to no one place on the mesh
        return reencode(pixels, [], source, target), replace(record, encoding=target)
    # Such directions hold only where the mesh was when it was baked; tangent space carries them from there.
    if source.space == "world" or (source.space == "object" and any(item.posed.deforms for item in users)):
        pixels = reencode(
            pixels, [_baked_part(each, each.posed, tile, True) for each in users], source, TANGENT
        )
        source = TANGENT
    parts = [_baked_part(item, item.rest, tile, source.space == "tangent") for item in users]
    return convert(pixels, source, target, users, parts, tile), replace(record, encoding=target)


def convert(
    pixels: Floats,
    source: Encoding,
    target: Encoding,
    users: list[ExportedObject],
    parts: list[Part],
    tile: MapTile,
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
        _as_engines_shade(item, part, item.triangles_of(tile))
        for item, part in zip(users, stretched, strict=True)
    ]
    return reencode(pixels, engine_parts, source, target)


def tile_users(model: ExportedModel, tile: MapTile) -> list[ExportedObject]:
    """The objects that a map tile covers, less those that only repeat another's texels."""
    users = [item for item in model.objects if any(each.map_tile == tile for each in item.variants)]
    return list({tile_uvs(item, tile).tobytes(): item for item in reversed(users)}.values())


def tile_uvs(item: ExportedObject, tile: MapTile) -> Floats:
    """(triangles, 3, 2)"""
    return item.uvs(item.stored(tile).record.uv_layer)[item.triangles_of(tile)]


def stays_on_tile(model: ExportedModel, tile: MapTile) -> bool:
    """Whether the texture may clamp. One that repeats would mix its opposite edges."""
    users = tile_users(model, tile)
    uvs = np.concatenate([tile_uvs(item, tile) for item in users])
    return not users[0].stored(tile).record.repeats and bool(np.abs(uvs - 0.5).max() < 0.501)


def _baked_part(item: ExportedObject, state: Target, tile: MapTile, tangents: bool) -> Part:
    return tile_part(item, tile, state, item.stored(tile).record.uv_layer if tangents else "")


def tile_part(item: ExportedObject, tile: MapTile, state: Target, tangent_layer: str) -> Part:
    part, chosen = read_part(item.name, state.mesh, state.matrix), item.triangles_of(tile)
    uvs = tile_uvs(item, tile)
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
    # Named steps, because mypy takes minutes over numpy's overloads when they are nested.
    largest = float(scales[0]) or 1.0
    relative: Floats = np.maximum(scales / largest, 1e-6)
    stretched: Floats = axes.T * relative
    result = np.eye(4)
    result[:3, :3] = stretched @ axes
    return result


def _as_engines_shade(item: ExportedObject, part: Part, chosen: np.ndarray | slice) -> Part:
    """Engines build the tangent frame in world space, so uneven scale turns it otherwise than in Blender."""
    normals = read_part(item.name, item.mesh, np.eye(4)).normals[chosen]
    tangents = item.tangents[chosen].copy()
    tangents[..., :3] = unit(tangents[..., :3] @ part.matrix[:3, :3].T)
    normals = unit(transform_normals(normals, part.matrix))
    return replace(part, matrix=np.eye(4), normals=normals, tangents=tangents)


def convert_vertices(item: ExportedObject, record: MapRecord, target: Encoding) -> Floats:
    """The colours of a vertex target, (triangles, 3, 4)."""
    colors, source = read_colors(item.rest.mesh, record.attribute), record.encoding
    layer = record.uv_layer or render_layer(item.rest.mesh)
    rest = read_part(item.name, item.rest.mesh, _stretch(item.rest.matrix))
    if record.target == "vertex-occlusion":
        directions, ao = rest.normals, 1 - colors[..., :1]
    else:
        directions, ao = source.decode(colors[..., :3]), colors[..., 3:]
        if source.space == "tangent":
            directions = from_tangent_space(directions, rest.normals, read_tangents(item.rest.mesh, layer))
        else:
            directions = directions @ (item.posed.matrix[:3, :3] if source.space == "world" else np.eye(3))
            if item.posed.deforms:
                posed = read_part(item.name, item.posed.mesh, item.posed.matrix)
                directions = from_tangent_space(
                    to_tangent_space(directions, *_edge_frames(posed)), *_edge_frames(rest)
                )
    if target.space == "tangent":
        engine = _as_engines_shade(item, rest, slice(None))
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
