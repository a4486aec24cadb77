"""Taking meshes out of a glTF file. What only they used goes when the file is written."""

from collections.abc import Callable, Collection
from typing import Any

from .document import GltfFile
from .references import Json, find_references


def drop_meshes(file: GltfFile, numbers: Collection[int]) -> None:
    """A node stays, empty, if it has another job: as a parent, a joint, a camera or a light."""
    if not numbers:
        return
    nodes = file.items("nodes")
    for number in numbers:
        for key in ("mesh", "skin", "weights"):
            nodes[number].pop(key, None)
        nodes[number].get("extensions", {}).pop("EXT_mesh_gpu_instancing", None)
    joints = {joint for skin in file.items("skins") for joint in skin["joints"]}
    gone: set[int] = set()

    def stays(number: int) -> bool:
        return number not in gone

    while leaves := {number for number in set(numbers) - gone - joints if _is_bare(nodes[number])}:
        gone |= leaves
        for holder in (*nodes, *file.items("scenes")):
            _keep(holder, "children" if "children" in holder else "nodes", stays)

    def is_needed(channel: Json) -> bool:
        targets = {each.number for each in find_references({"channel": channel}) if each.kind == "nodes"}
        return targets.isdisjoint(numbers if "weights" in str(channel["target"]) else gone)

    for animation in file.items("animations"):
        _keep(animation, "channels", is_needed)
        used = sorted({channel["sampler"] for channel in animation.get("channels", ())})
        animation["samplers"] = [animation["samplers"][number] for number in used]
        for channel in animation.get("channels", ()):
            channel["sampler"] = used.index(channel["sampler"])
    _keep(file.json, "animations", lambda animation: "channels" in animation)


def _is_bare(node: Json) -> bool:
    return not any(node.get(key) not in (None, {}) for key in ("children", "camera", "extensions"))


def _keep(holder: Json, key: str, wanted: Callable[[Any], bool]) -> None:
    """glTF allows no empty list."""
    if kept := [each for each in holder.pop(key, ()) if wanted(each)]:
        holder[key] = kept
