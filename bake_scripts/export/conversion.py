"""A stored bake, re-encoded for the mesh and the tangents that an engine will have."""

from dataclasses import replace

import numpy as np

from ..errors import DiraoError
from ..maps.encoding import Encoding
from ..maps.mesh import Part
from ..maps.record import MapRecord
from ..maps.reencode import reencode
from ..maps.vectors import Floats, tangent_frames, transform_normals, unit
from ..scene.arrays import read_part, read_pixels, read_tangents, render_layer
from ..scene.targets import Target
from ..scene.uvs.fitness import tiles_of
from .meshes import read_colors
from .model import Model, Piece, Sheet
from .pictures import plain_image

TANGENT, WORLD = Encoding("tangent"), Encoding("world")


def sheet_pixels(sheet: Sheet) -> Floats:
    """(height, width, 4) as they are stored."""
    image = plain_image(sheet.image, sheet.tile)
    if image is None:
        raise DiraoError(f'The file of the map "{sheet.image.name}" is missing or damaged. Bake again.')
    return read_pixels(image)


def convert_sheet(model: Model, sheet: Sheet, target: Encoding) -> tuple[Floats, MapRecord]:
    users = sheet_users(model, sheet)
    record = users[0].stored(sheet).record
    pixels, source = sheet_pixels(sheet), record.encoding
    if record.repeats:  # its texels belong to no one place on the mesh
        return reencode(pixels, [], source, target), replace(record, encoding=target)
    # Such directions hold only where the mesh was when it was baked; tangent space carries them from there.
    if source.space == "world" or (source.space == "object" and any(piece.posed.deforms for piece in users)):
        pixels = reencode(
            pixels, [_baked_part(each, each.posed, sheet, True) for each in users], source, TANGENT
        )
        source = TANGENT
    parts = [_baked_part(piece, piece.rest, sheet, source.space == "tangent") for piece in users]
    return convert(pixels, source, target, users, parts, sheet), replace(record, encoding=target)


def convert(
    pixels: Floats, source: Encoding, target: Encoding, users: list[Piece], parts: list[Part], sheet: Sheet
) -> Floats:
    """From object space, or the tangent space of `parts`, which are the users' triangles on the sheet."""
    if target.space == "object":
        return reencode(pixels, parts, source, target)
    stretched = [replace(part, matrix=_stretch(part.matrix)) for part in parts]
    if source.space == "tangent" or not all(
        np.allclose(each.matrix, np.eye(4), atol=1e-3) for each in stretched
    ):
        pixels, source = reencode(pixels, stretched, source, WORLD), WORLD
    engine_parts = [
        _as_engines_shade(piece, part, piece.triangles_of(sheet))
        for piece, part in zip(users, stretched, strict=True)
    ]
    return reencode(pixels, engine_parts, source, target)


def sheet_users(model: Model, sheet: Sheet) -> list[Piece]:
    """The pieces that a sheet covers, less those that only repeat another's texels."""
    users = [piece for piece in model.pieces if any(each.sheet == sheet for each in piece.finishes)]
    return list({sheet_uvs(piece, sheet).tobytes(): piece for piece in reversed(users)}.values())


def sheet_uvs(piece: Piece, sheet: Sheet) -> Floats:
    """(triangles, 3, 2)"""
    return piece.uvs(piece.stored(sheet).record.uv_layer)[piece.triangles_of(sheet)]


def stays_on_sheet(model: Model, sheet: Sheet) -> bool:
    """Whether the texture may clamp. One that repeats would mix its opposite edges."""
    users = sheet_users(model, sheet)
    uvs = np.concatenate([sheet_uvs(piece, sheet) for piece in users])
    return not users[0].stored(sheet).record.repeats and bool(np.abs(uvs - 0.5).max() < 0.501)


def _baked_part(piece: Piece, state: Target, sheet: Sheet, tangents: bool) -> Part:
    return sheet_part(piece, sheet, state, piece.stored(sheet).record.uv_layer if tangents else "")


def sheet_part(piece: Piece, sheet: Sheet, state: Target, tangent_layer: str) -> Part:
    part, chosen = read_part(piece.name, state.mesh, state.matrix), piece.triangles_of(sheet)
    uvs = sheet_uvs(piece, sheet)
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


def _as_engines_shade(piece: Piece, part: Part, chosen: np.ndarray | slice) -> Part:
    """Engines build the tangent frame in world space, so uneven scale turns it otherwise than in Blender."""
    normals = read_part(piece.name, piece.mesh, np.eye(4)).normals[chosen]
    tangents = read_tangents(piece.mesh, piece.tangent_layer)[chosen]
    tangents[..., :3] = unit(tangents[..., :3] @ part.matrix[:3, :3].T)
    normals = unit(transform_normals(normals, part.matrix))
    return replace(part, matrix=np.eye(4), normals=normals, tangents=tangents)


def convert_vertices(piece: Piece, record: MapRecord, target: Encoding) -> Floats:
    """The colours of a vertex target, (triangles, 3, 4)."""
    colors, source = read_colors(piece.rest.mesh, record.attribute), record.encoding
    layer = record.uv_layer or render_layer(piece.rest.mesh)
    rest = read_part(piece.name, piece.rest.mesh, _stretch(piece.rest.matrix))
    if record.target == "vertex-occlusion":
        directions, ao = rest.normals, 1 - colors[..., :1]
    else:
        directions, ao = source.decode(colors[..., :3]), colors[..., 3:]
        if source.space == "tangent":
            directions = _out_of(directions, rest.normals, read_tangents(piece.rest.mesh, layer))
        else:
            directions = directions @ (piece.posed.matrix[:3, :3] if source.space == "world" else np.eye(3))
            if piece.posed.deforms:
                posed = read_part(piece.name, piece.posed.mesh, piece.posed.matrix)
                directions = _out_of(_into(directions, *_edge_frames(posed)), *_edge_frames(rest))
    if target.space == "tangent":
        engine = _as_engines_shade(piece, rest, slice(None))
        assert engine.tangents is not None
        directions = _into(transform_normals(directions, rest.matrix), engine.normals, engine.tangents)
    return np.concatenate([target.encode(unit(directions)), ao], axis=-1)


def _edge_frames(part: Part) -> tuple[Floats, Floats]:
    """Normals and tangents that follow a triangle from pose to pose, with no need for UVs."""
    edges = part.positions[part.vertices[:, 1]] - part.positions[part.vertices[:, 0]]
    across = unit(np.cross(part.normals, edges[:, None]))
    return part.normals, np.concatenate([across, np.ones_like(across[..., :1])], axis=-1)


def _out_of(directions: Floats, normals: Floats, tangents: Floats) -> Floats:
    return np.einsum("...i,...ij->...j", directions, tangent_frames(normals, tangents))


def _into(directions: Floats, normals: Floats, tangents: Floats) -> Floats:
    return np.einsum("...j,...ij->...i", directions, tangent_frames(normals, tangents))
