"""Which objects block the sky."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

import bpy
import numpy as np

from ..errors import DiraoError
from ..maps.vectors import Floats
from ..options import suggestion
from ..settings import BakeSettings
from . import strands
from .arrays import new_mesh
from .plan import Occluder
from .scratch import Scratch
from .snapshot import Shown, Snapshot, may_have_faces, rendered_objects
from .stored import SOURCE

GROUND_RADIUS = 1000
"""In sizes of the targets: under 0.1% of the rays pass its edge."""
GROUND_GAP = 2e-4
"""In sizes of the targets, so that a face that rests on the ground is not in its plane."""

_COPY_NUMBER = r"(?:\.\d{3,})?$"
_LOD = re.compile(rf"(?:^|[-_. ])lod[-_ ]?(\d+){_COPY_NUMBER}", re.IGNORECASE)
_COLLIDER_WORDS = "collider|collision|colonly|convcolonly|occonly|navmesh"
_COLLIDER = re.compile(
    rf"^U(?:CX|BX|SP|CP)_|[-_. ](?:{_COLLIDER_WORDS})(?:_?\d+)?{_COPY_NUMBER}", re.IGNORECASE
)
_PARTNERED = re.compile(rf"(?:[-_. ]cage|[_. ]col){_COPY_NUMBER}", re.IGNORECASE)  # Godot draws a "-col"


def stand_ins(names: Iterable[str]) -> set[str]:
    """The collision meshes and cages among some names. A lone "Rib_cage" or "Doric_col" is neither."""
    names = list(names)
    stems = {re.sub(r"([-_. ](low|high|lod\d+))?(\.\d{3,})?$", "", name.lower()) for name in names}
    return {
        name
        for name in names
        if _COLLIDER.search(name)
        or ((match := _PARTNERED.search(name)) and name[: match.start()].lower() in stems)
    }


def detail_level(name: str) -> tuple[str, int]:
    """The family and the level of an LOD. Any other object is level 0 of its own name."""
    match = _LOD.search(name)
    if match:
        return name[: match.start()].lower(), int(match[1])
    return re.sub(_COPY_NUMBER, "", name).lower(), 0


def other_levels(names: Iterable[str], level: int) -> set[str]:
    """The LODs that are not on screen together with `level`. A family that lacks it shows its nearest."""
    levels = {name: detail_level(name) for name in names}
    nearest: dict[str, int] = {}
    for family, own in sorted(levels.values(), key=lambda pair: (abs(pair[1] - level), pair[1])):
        nearest.setdefault(family, own)
    return {name for name, (family, own) in levels.items() if own != nearest[family]}


def candidates(targets: Sequence[bpy.types.Object], settings: BakeSettings) -> list[bpy.types.Object]:
    """The targets, then the objects that the settings let occlude, whatever their names."""
    others = []
    if settings.occluders == "all":
        backdrop = bpy.context.scene.background_set
        others = rendered_objects() + (rendered_objects(backdrop.view_layers[0]) if backdrop else [])
    elif settings.occluders == "collection":
        others = [obj for obj in _collection(settings.collection).all_objects if not obj.hide_render]
    objects = dict.fromkeys(
        [*targets, *(obj for obj in others if may_have_faces(obj) or obj.type in strands.TYPES)]
    )
    # A baked copy that the artist has enabled for render would lie in its own object.
    return [obj for obj in objects if obj.get(SOURCE) not in objects or obj in targets]


def _collection(name: str) -> bpy.types.Collection:
    if not name:
        raise DiraoError(
            "The occluders are set to a collection, but none is chosen. Name one with --collection."
        )
    if name not in bpy.data.collections:
        raise DiraoError(f'There is no collection "{name}".{suggestion(name, bpy.data.collections.keys())}')
    return bpy.data.collections[name]


def ignored_names(snapshots: Mapping[bpy.types.Object, Snapshot], level: int) -> set[str]:
    """The objects and instances that do not occlude a target of some LOD level."""
    names = {
        name
        for obj, snapshot in snapshots.items()
        for shown in snapshot.occluding
        for name in (obj.name, shown.name)
    }
    return stand_ins(names) | other_levels(names, level)


def seen_by(
    targets: Sequence[bpy.types.Object], snapshots: Mapping[bpy.types.Object, Snapshot]
) -> list[Occluder]:
    """The occluders of some targets of one LOD level: one for each mesh, however many objects show it."""
    ignored = ignored_names(snapshots, detail_level(targets[0].name)[1]) - {obj.name for obj in targets}
    by_mesh: dict[bpy.types.Mesh, list[Shown]] = {}
    for obj, snapshot in snapshots.items():
        for shown in snapshot.occluding:
            if ignored.isdisjoint((obj.name, shown.name)):
                by_mesh.setdefault(shown.mesh, []).append(shown)
    return [
        Occluder(users[0].name, mesh, np.concatenate([user.matrices for user in users]))
        for mesh, users in by_mesh.items()
    ]


def ground_plane(points: Collection[Floats], scratch: Scratch) -> Occluder:
    """A floor under the lowest of some arrays of world-space points."""
    low = np.min([each.min(axis=0) for each in points], axis=0)
    high = np.max([each.max(axis=0) for each in points], axis=0)
    size = np.linalg.norm(high - low)
    matrix = np.eye(4)
    matrix[:3, 3] = *(low[:2] + high[:2]) / 2, low[2] - GROUND_GAP * size
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * GROUND_RADIUS * size
    mesh = scratch.add(new_mesh(corners, np.arange(4), np.array([4])))
    mesh.update(calc_edges=True)
    return Occluder("Ground plane", mesh, matrix[None])
