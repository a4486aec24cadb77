"""From objects and settings to a plan."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...blender.data.arrays import read_part, render_layer
from ...blender.data.fingerprint import fingerprint, location, object_key
from ...blender.data.image_files import file_of, is_missing
from ...blender.data.scratch import Scratch
from ...blender.data.stored_maps import is_linked
from ...blender.materials.node_search import surface_nodes
from ...blender.scene.rigs import at_rest, swapped_gear
from ...blender.scene.snapshot import Snapshot, take_snapshots
from ...blender.scene.targets import Target, make_target
from ...core.common.errors import DiraoError
from ...core.common.safe_files import UniqueNames
from ...core.common.vectors import Bools
from ...core.common.wording import quoted
from ...core.maps.encoding import Encoding
from ...core.uv.fitness import percent
from ...core.uv.udim import tiles_of, udim_numbers
from ..report import BakedObject
from ..settings import BakeSettings, MapSettings, ObjectSettings
from . import occluder_choice
from .high_low_pairs import (
    Pairs,
    find_pairs,
    occluding,
    read_cage,
    read_highs,
    with_partners,
    without_sources,
)
from .map_plans import MapPlan, Plan, Receiver
from .new_uv_layers import NewLayers, make_layers, reasons_for_copies, why_unwritable
from .occluder_groups import plan_occluder_groups
from .own_uv_layers import purpose_of
from .texture_sets import Member, TextureSet, find_texture_sets


@dataclass(frozen=True)
class Survey:
    """Every decision that needs no unwrapping."""

    snapshots: dict[bpy.types.Object, Snapshot]
    targets: list[Target]
    sets: list[TextureSet]
    copies: dict[Target, str]
    """The targets that need a baked mesh, and why."""
    warnings: list[str]
    pairs: Pairs
    gear: dict[bpy.types.Object, bpy.types.Object]
    """The objects of gear that a game swaps, each with its piece."""


@contextmanager
def plan_bake(objects: Sequence[bpy.types.Object], settings: BakeSettings) -> Iterator[Plan]:
    """The plan's meshes are removed when the block ends; nothing else in the file changes."""
    with Scratch() as scratch, survey(objects, settings, scratch) as found:
        layers = make_layers(found.sets, found.copies, settings.size, scratch)
        found, names = replace(found, copies=layers.copies), UniqueNames()
        maps = {
            each: _plan_maps(each, names.claim(each.name), found, layers, settings) for each in found.sets
        }
        shown = occluding(found.snapshots, found.pairs, [target.obj for target in found.targets])
        yield Plan(
            occluder_groups=plan_occluder_groups(maps, shown, found.gear, settings, scratch),
            new_uvs={_key(target): uvs for target, uvs in layers.uvs.items()},
            notes=notes(found),
            warnings=found.warnings + layers.warnings,
        )


@contextmanager
def survey(objects: Sequence[bpy.types.Object], settings: BakeSettings, scratch: Scratch) -> Iterator[Survey]:
    """Rigs stay in the pose of the bake until the block ends."""
    with at_rest() if _bakes_at_rest(objects, settings) else nullcontext():
        yield _survey(objects, settings, scratch)


def _bakes_at_rest(objects: Sequence[bpy.types.Object], settings: BakeSettings) -> bool:
    """Only tangent space follows a rig. Other directions hold in one pose, so that is the one on show."""
    lacks_tangents = settings.target == "vertex" and any(
        obj.type == "MESH" and obj.find_armature() and not obj.data.uv_layers for obj in objects
    )
    return settings.pose == "rest" and settings.space in ("auto", "tangent") and not lacks_tangents


def _survey(objects: Sequence[bpy.types.Object], settings: BakeSettings, scratch: Scratch) -> Survey:
    objects = list(dict.fromkeys(objects))
    if not objects:
        raise DiraoError("There is nothing to bake. Select a mesh.")
    pairs = find_pairs(objects, settings)
    objects = without_sources(objects, pairs)
    snapshots = take_snapshots(
        with_partners(occluder_choice.candidates(objects, settings), pairs), scratch, blockers=True
    )
    made = {obj: make_target(obj, snapshots[obj], scratch) for obj in objects}
    targets = [target for target in made.values() if target and target.areas.any()]
    baked = {target.obj for target in targets}
    empty = [obj for obj in objects if obj not in baked]
    if not targets:
        raise DiraoError(f'"{empty[0].name}" has no faces to bake. Choose a mesh that has some.')
    sets = find_texture_sets(targets, settings)
    copies = reasons_for_copies(sets) if settings.target == "texture" else _copies_for_attributes(targets)
    copies |= {target: why_unwritable(target) for target in targets if is_linked(target.obj)}
    warnings = [f'"{obj.name}" has no faces, so it is left out.' for obj in empty if obj.type == "MESH"]
    warnings += [
        f'"{each.name}": {percent(each.strays)} of UV layer "{each.layer}" lies outside 0-1. '
        "Those faces are not baked, and will show the AO of others."
        for each in sets
        if each.strays
    ]
    warnings += [
        f'The texture "{name}" is missing, so any cutout or normal map that it holds is left out.'
        for name in _missing_textures(snapshots.values())
    ]
    return Survey(snapshots, targets, sets, copies, warnings, pairs, swapped_gear(snapshots))


def _missing_textures(snapshots: Iterable[Snapshot]) -> list[str]:
    materials = {
        material for snapshot in snapshots for each in snapshot.shown for material in each.mesh.materials
    }
    images = {node.image for each in materials for node in surface_nodes(each) if node.type == "TEX_IMAGE"}
    return sorted({file_of(image).name for image in images if image and is_missing(image)})


def _copies_for_attributes(targets: list[Target]) -> dict[Target, str]:
    reasons = {
        target: why_unwritable(target)
        or ("" if target.keeps_faces else "its modifiers add faces")
        or ("other objects use its mesh" if target.obj.data.users - target.obj.data.use_fake_user > 1 else "")
        for target in targets
    }
    return {target: reason for target, reason in reasons.items() if reason}


def notes(found: Survey) -> list[str]:
    lines = [
        f'"{each.name}" gets a new UV layer, "{each.layer}": {each.fault}.'
        for each in found.sets
        if each.fault
    ]
    lines += [
        f'"{target.obj.name}" keeps its bake on a copy of its mesh: {why}.'
        for target, why in found.copies.items()
    ]
    for target in found.targets:
        if pair := found.pairs.get(target.obj):
            highs = ", ".join(f'"{high.name}"' for high in pair.highs)
            through = f' through "{pair.cage.name}"' if pair.cage else ""
            lines.append(f'"{target.obj.name}" is baked from {highs}{through}.')
        if len({shown.instanced for shown in found.snapshots[target.obj].shown}) > 1:
            lines.append(f'The instances on "{target.obj.name}" occlude, but get no map unless realized.')
    if found.gear:
        gear = quoted(sorted({piece.name for piece in found.gear.values()}))
        lines.append(f"Taken for gear that is swapped, so each piece shades only itself: {gear}.")
    baked = {target.obj.name for target in found.targets}
    levels = {occluder_choice.detail_level(name)[1] for name in baked}
    unseen = set.intersection(*(occluder_choice.ignored_names(found.snapshots, level) for level in levels))
    if ignored := sorted(unseen - baked):
        lines.append(f"Left out of the occluders as colliders, cages or other LODs: {quoted(ignored)}.")
    return lines


def space_of(texture_set: TextureSet, settings: BakeSettings) -> str:
    if not texture_set.layer and not texture_set.members[0].target.mesh.uv_layers:
        if settings.space == "tangent":
            raise DiraoError(
                f'"{texture_set.name}" has no UVs, and so no tangent space. Choose object space.'
            )
    elif settings.space == "auto" and any(member.target.deforms for member in texture_set.members):
        return "tangent"
    return "object" if settings.space == "auto" else settings.space


def _key(target: Target) -> str:
    return f"uvs/{target.obj.name_full}"  # no map's name has a slash


def _plan_maps(
    texture_set: TextureSet, name: str, found: Survey, layers: NewLayers, settings: BakeSettings
) -> list[MapPlan]:
    encoding = Encoding(space_of(texture_set, settings), settings.axes, settings.flip_green)
    layer = texture_set.layer
    by_tile: dict[int | None, list[Receiver]] = {}
    for member in texture_set.members:
        receiver = _receiver(member, layer, encoding, found, layers, settings)
        for tile, piece in _split_tiles(receiver, texture_set).items():
            by_tile.setdefault(tile, []).append(piece)
    return [
        MapPlan(name, by_tile[tile], MapSettings.part_of(settings), encoding, layer, tile)
        for tile in sorted(by_tile, key=lambda tile: tile or 0)
    ]


def _receiver(
    member: Member, layer: str, encoding: Encoding, found: Survey, layers: NewLayers, settings: BakeSettings
) -> Receiver:
    target, obj = member.target, member.target.obj
    mesh = layers.meshes.get(target, target.mesh)
    is_new = target in layers.uvs
    baked = BakedObject(
        *object_key(obj),
        slots=member.slots,
        fingerprint=fingerprint(obj, "" if is_new else layer, target.data),
        new_uvs=_key(target) if is_new else "",
        needs_copy=target in found.copies,
        purpose=purpose_of(settings) if is_new else "",
        location=location(obj),
    )
    if encoding.space == "tangent" and not layer:  # a vertex target takes the render layer's tangents
        layer = render_layer(mesh)
    part = read_part(
        obj.name_full, mesh, target.matrix, layer, member.slots, tangents=encoding.space == "tangent"
    )
    pair = found.pairs.get(obj)
    highs = read_highs(pair, found.snapshots) if pair else ()
    cage = read_cage(pair, part, found.snapshots) if pair else None
    return Receiver(part, mesh, baked, ObjectSettings.part_of(settings), highs=highs, cage=cage)


def _split_tiles(receiver: Receiver, texture_set: TextureSet) -> dict[int | None, Receiver]:
    """The receiver's triangles in each tile, shifted to 0-1. Without UDIM the map repeats."""
    part = receiver.part
    if part.uvs is None:
        return {None: receiver}
    tiles = tiles_of(part.uvs)
    part = replace(part, uvs=part.uvs - tiles[:, None])

    def piece(chosen: Bools) -> Receiver:
        columns = {
            name: getattr(part, name) for name in ("vertices", "corners", "normals", "uvs", "tangents")
        }
        kept = {name: column[chosen] for name, column in columns.items() if column is not None}
        return replace(receiver, part=replace(part, **kept))

    if texture_set.udim:
        numbers = udim_numbers(tiles)
        return {number: piece(numbers == number) for number in np.unique(numbers).tolist()}
    if texture_set.home:  # wrapped around, a stray would be averaged into the faces that belong there
        at_home = (tiles == texture_set.home).all(axis=1)
        return {None: piece(at_home)} if at_home.any() else {}
    return {None: replace(receiver, part=part)}
