"""What naming conventions say of an object: collider, cage or level of detail."""

import re
from collections.abc import Collection, Iterable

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
    stems = set(map(asset_stem, names))
    return {
        name
        for name in names
        if _COLLIDER.search(name)
        or ((match := _PARTNERED.search(name)) and name[: match.start()].lower() in stems)
    }


def asset_stem(name: str) -> str:
    """What a mesh's colliders and cages are named after."""
    return re.sub(r"([-_. ](low|high|lod\d+))?(\.\d{3,})?$", "", name.lower())


def is_cage(stand_in: str) -> bool:
    return bool(re.search(f"cage{_COPY_NUMBER}", stand_in, re.IGNORECASE)) and not _COLLIDER.search(stand_in)


def collider_stems(name: str) -> list[str]:
    """The `asset_stem` of the mesh that a collider is named after, read with and without its number."""
    bare = re.sub(_COPY_NUMBER, "", _PARTNERED.sub("", _COLLIDER.sub("", name)))
    return [asset_stem(bare), asset_stem(re.sub(r"_\d+$", "", bare))]


def detail_family(name: str) -> tuple[str, str]:
    """A name without its level of detail, and its copy number, which tells two sets of LODs apart."""
    match = _LOD.search(name)
    bare = re.sub(_COPY_NUMBER, "", name)
    return name[: match.start()] if match else bare, name.removeprefix(bare)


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


def non_occluders(names: Collection[str], level: int) -> set[str]:
    """The objects that cast no shadow on a target of some LOD level."""
    return stand_ins(names) | other_levels(names, level)
