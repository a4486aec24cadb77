"""Which objects of the scene belong to an exported asset."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy

from ...bake.plan.object_choice import cutters
from ...blender.data.stored_maps import SOURCE
from ...blender.scene.object_names import (
    asset_stem,
    collider_stems,
    detail_family,
    detail_level,
    is_cage,
    stand_ins,
)
from ...blender.scene.snapshot import may_have_faces, rendered_objects
from ...core.common.wording import quoted

Objects = Sequence[bpy.types.Object]
_HELD = ("EMPTY", "ARMATURE", "LIGHT", "CAMERA")
_NOT_HELD = ("CURVES", "POINTCLOUD", "VOLUME", "GPENCIL", "GREASEPENCIL")


class Members(NamedTuple):
    colliders: dict[bpy.types.Object, bpy.types.Object | None]
    """Each with the drawn object that it is for, if that is known."""
    helpers: list[bpy.types.Object]
    """Empties, rigs, lights, cameras and meshes of lines, which leave as they are."""
    pivots: list[bpy.types.Object]
    """Other objects above any of these, which leave as empties."""


def with_detail_levels(objects: Objects) -> list[bpy.types.Object]:
    """The objects, and the coarser levels of each, which artists often hide."""
    families = {family_of(obj) for obj in objects if detail_level(obj.name)[1] == 0}
    scene = bpy.context.scene.objects
    levels = [obj for obj in scene if detail_level(obj.name)[1] and family_of(obj) in families]
    skipped = stand_ins(scene.keys()) if levels else set()
    return list(
        dict.fromkeys([*objects, *(o for o in levels if may_have_faces(o) and o.name not in skipped)])
    )


def family_of(obj: bpy.types.Object) -> tuple[str, str]:
    stem, copy_number = detail_family(obj.name)
    return stem.casefold(), copy_number


def find_members(drawn: Objects, whole: bool, warnings: list[str]) -> Members:
    """With `whole`, the asset is the scene; otherwise what hangs from the drawn objects or holds them."""
    scene, rendered, chosen = bpy.context.scene.objects, set(rendered_objects()), set(drawn)
    rigs = [rig for obj in drawn for rig in armatures(obj)]
    # Sockets often hang from the rig or from an empty beside the mesh, and not from the mesh itself.
    roots = chosen | set(rigs) | _groups_of(drawn)
    below = {obj for obj in scene if not roots.isdisjoint(ancestors(obj))}
    colliders = _colliders(drawn, whole, below)
    shown = rendered if whole else rendered & below
    helpers = [
        obj
        for obj in scene
        if obj not in chosen and _is_helper(obj) and (obj in shown or (obj in below and obj.type == "EMPTY"))
    ]
    if lost := sorted(obj.name for obj in shown - chosen if obj.type in _NOT_HELD):
        warnings.append(
            f"Model files hold no hair, points, volumes or strokes, so {quoted(lost)} stayed behind."
        )
    if whole and (others := [each.name for each in bpy.data.scenes if set(each.objects) - set(scene)]):
        warnings.append(f"An export holds one scene, so {quoted(others)} stayed behind.")
    # A clip may move only the target of a constraint, and that is often hidden.
    targets = (each for obj in (*drawn, *rigs, *helpers) for each in constraint_targets(obj))
    helpers += [
        obj
        for obj in targets
        if obj.type in ("EMPTY", "ARMATURE") and obj.name in scene and obj not in chosen
    ]
    above = dict.fromkeys(each for obj in (*drawn, *colliders, *rigs, *helpers) for each in ancestors(obj))
    helpers = [*helpers, *rigs, *(obj for obj in above if obj.type == "ARMATURE")]
    kept = {*drawn, *colliders, *helpers}
    return Members(colliders, list(dict.fromkeys(helpers)), [obj for obj in above if obj not in kept])


def unwanted_meshes(drawn: Objects, sculpts: Objects, whole: bool) -> list[bpy.types.Object]:
    """What an edited model file must lose."""
    scene = bpy.context.scene.objects
    if whole:
        cages = [scene[name] for name in stand_ins(scene.keys()) if is_cage(name)]
        return [obj for obj in (*sculpts, *cages) if obj not in drawn]
    members = find_members(drawn, whole, [])
    kept = {*drawn, *members.colliders, *members.helpers}
    return [obj for obj in bpy.data.objects if obj.type == "MESH" and obj not in kept]


def armatures(obj: bpy.types.Object) -> list[bpy.types.Object]:
    return [
        each.object for each in obj.modifiers if each.type == "ARMATURE" and each.object and each.show_render
    ]


def constraint_targets(obj: bpy.types.Object) -> list[bpy.types.Object]:
    """Of its own constraints and its bones'."""
    constraints = [each for part in (obj, *(obj.pose.bones if obj.pose else ())) for each in part.constraints]
    targets = (getattr(each, name, None) for each in constraints for name in ("target", "pole_target"))
    return [target for target in targets if target and target != obj]


def ancestors(obj: bpy.types.Object) -> list[bpy.types.Object]:
    found = []
    while obj := obj.parent:
        found.append(obj)
    return found


def _groups_of(drawn: Objects) -> set[bpy.types.Object]:
    """The objects above the drawn ones that hold no other visible mesh."""
    chosen, skipped = set(drawn), stand_ins(bpy.context.scene.objects.keys())
    others = [
        o for o in rendered_objects() if may_have_faces(o) and o not in chosen and o.name not in skipped
    ]
    shared = {each for obj in others for each in (obj, *ancestors(obj))}
    return {each for obj in drawn for each in ancestors(obj)} - shared


def _is_helper(obj: bpy.types.Object) -> bool:
    if obj.type == "EMPTY":
        return obj.empty_display_type != "IMAGE" and not may_have_faces(obj)
    return obj.type in _HELD or (
        obj.type == "MESH" and not may_have_faces(obj) and len(obj.data.vertices) > 0
    )


def _colliders(
    drawn: Objects, whole: bool, below: set[bpy.types.Object]
) -> dict[bpy.types.Object, bpy.types.Object | None]:
    scene, chosen, unwanted = bpy.context.scene.objects, set(drawn), cutters()
    names = {name for name in stand_ins(scene.keys()) if not is_cage(name)}
    meshes = [obj for obj in scene if may_have_faces(obj) and SOURCE not in obj and obj not in unwanted]
    by_stem: dict[str, list[bpy.types.Object]] = {}
    for obj in sorted(meshes, key=lambda obj: (obj not in chosen, obj.name)):
        if obj.name not in names:
            by_stem.setdefault(asset_stem(obj.name), []).append(obj)
    found = {}
    for obj in [each for each in meshes if each.name in names and each not in chosen]:
        holders = [each for each in ancestors(obj) if may_have_faces(each) and each.name not in names]
        namesakes = [each for stem in collider_stems(obj.name) for each in by_stem.get(stem, [])]
        namesakes.sort(key=lambda each: family_of(each)[1] != family_of(obj)[1])
        owner = next(iter(holders + namesakes), None)
        if owner in chosen or (not owner and (whole or obj in below)):
            found[obj] = owner
    return found
