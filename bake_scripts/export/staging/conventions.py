"""Colliders and levels of detail, as each engine's importer looks for them."""

import math
import re
from collections.abc import Mapping, Sequence

import bpy

from ...blender.scene.object_names import detail_family, detail_level
from ...core.common.wording import quoted
from ..job import ExportJob
from ..model.members import ancestors, armatures, family_of

Objects = list[bpy.types.Object]
_UNREAL_COLLIDER = re.compile("U(CX|BX|SP|CP)_")
_GODOT_HINT = re.compile(r"-(colonly|convcolonly|occonly|navmesh)(\.\d+)?$", re.IGNORECASE)
Z_UP_TO_Y_UP = math.pi / 2
_NO_COLLIDER = re.compile("occonly|navmesh", re.IGNORECASE)


def follow_conventions(
    job: ExportJob,
    drawn: Sequence[bpy.types.Object],
    colliders: Mapping[bpy.types.Object, bpy.types.Object | None],
) -> tuple[Objects, list[Objects]]:
    """`colliders` are given with their owners. Returns the meshes not to draw, and the families of LODs."""
    engine, notes, unseen = job.settings.to, job.report.notes, []
    families = _detail_families(drawn)
    for family in families:
        _group(family, engine)
    if engine == "unity" and colliders:
        unseen = list(colliders)
        notes.append(
            f"Add a Mesh Collider to {_names(unseen)}: the export has only switched off the renderer."
        )
    elif engine == "godot":
        for collider in [each for each in colliders if not _GODOT_HINT.search(each.name)]:
            collider.name += "-convcolonly" if _UNREAL_COLLIDER.match(collider.name) else "-colonly"
        if unseen := [level for family in families for level in family[1:]]:
            notes.append(
                f"Godot imports no LODs, so {_names(unseen)} are hidden. Give them visibility ranges."
            )
    elif engine == "unreal":
        only = drawn[0] if len(drawn) == 1 else None
        _name_for_unreal(
            {each: owner or only for each, owner in colliders.items() if not _NO_COLLIDER.search(each.name)}
        )
        _leave_out(
            [each for each in colliders if not _UNREAL_COLLIDER.match(each.name)], "Unreal's FBX", notes
        )
    else:
        _leave_out(list(colliders), "Plain glTF", notes)
    return unseen, families


def _names(objects: Sequence[bpy.types.Object]) -> str:
    return quoted([obj.name for obj in objects])


def _detail_families(drawn: Sequence[bpy.types.Object]) -> list[Objects]:
    families: dict[tuple[str, str], Objects] = {}
    for obj in sorted(drawn, key=lambda obj: detail_level(obj.name)[1]):
        families.setdefault(family_of(obj), []).append(obj)
    return [each for each in families.values() if len({detail_level(obj.name)[1] for obj in each}) > 1]


def _group(family: Objects, engine: str) -> None:
    """The levels go side by side: for Unity under these names, and for Unreal under a node of their own."""
    top = next(obj for obj in [*ancestors(family[0])[::-1], family[0]] if obj in family)
    stem, holder, like = "".join(detail_family(family[0].name)), top.parent, top
    for obj in family if engine == "unity" else ():
        obj.name = f"{stem}_LOD{detail_level(obj.name)[1]}"
    if engine == "unreal":
        if not (holder and holder.type == "EMPTY" and set(holder.children) == set(family)):
            bpy.context.scene.collection.objects.link(group := bpy.data.objects.new(f"{stem}_LODs", None))
            if armatures(top):  # the exporter places those as if they had no parent, so it must have no turn
                group.rotation_euler.x = Z_UP_TO_Y_UP
            else:
                group.parent, group.parent_type, group.parent_bone = holder, top.parent_type, top.parent_bone
            holder = group
            bpy.context.view_layer.update()
        holder["fbx_type"], like = "LodGroup", None  # Blender's exporter gives the node this type
    for obj in [each for each in family if each.parent != holder]:
        _move_under(obj, holder, like)


def _move_under(
    obj: bpy.types.Object, parent: bpy.types.Object | None, like: bpy.types.Object | None
) -> None:
    """It stays in its place. Under a parent, its own transform and animation stay as they are."""
    world = obj.matrix_world.copy()
    above, obj.parent = world @ obj.matrix_basis.inverted_safe(), parent
    if not parent:
        obj.matrix_basis = world
        return
    obj.parent_type, obj.parent_bone = (like.parent_type, like.parent_bone) if like else ("OBJECT", "")
    obj.matrix_parent_inverse.identity()
    bpy.context.view_layer.update()
    obj.matrix_parent_inverse = (obj.matrix_world @ obj.matrix_basis.inverted_safe()).inverted_safe() @ above


def _name_for_unreal(colliders: Mapping[bpy.types.Object, bpy.types.Object | None]) -> None:
    """It pairs a collider with its mesh by name."""
    for collider, owner in [(each, owner) for each, owner in colliders.items() if owner]:
        prefix = match[0] if (match := _UNREAL_COLLIDER.match(collider.name)) else "UCX_"
        if not re.fullmatch(rf"{prefix}{re.escape(owner.name)}(_\d+)?", collider.name):
            names = (f"{prefix}{owner.name}_{number:02}" for number in range(len(bpy.data.objects)))
            collider.name = next(name for name in names if name not in bpy.data.objects)


def _leave_out(colliders: Objects, target: str, notes: list[str]) -> None:
    if colliders:
        notes.append(f"{target} has no place for {_names(colliders)}, so that stayed behind.")
    for collider in colliders:
        for child in collider.children:
            _move_under(child, collider.parent, collider)
        bpy.context.scene.collection.objects.unlink(collider)
