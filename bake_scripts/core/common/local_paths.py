"""Paths on somebody's machine, which must not leave in a file."""

import os
import re
from typing import Any

_HOMES = r"\b[a-z]:[\\/](?!/)|\\\\\w|\bfile:/|(?<![\w/:.])/(home|users|volumes|mnt|media)/"
_FILES = "psd|blend|ma|mb|max|ztl|spp|sbs|fbx|obj|usd[acz]?|gltf|glb|png|jpe?g|tga|tiff?|exr"
_WHOLE = re.compile(rf"{_HOMES}|/(?!game/|assets/)(/?[^/\n]+/){{2,}}[^/\n]+\.({_FILES})$", re.IGNORECASE)
_IN_A_SENTENCE = re.compile(rf"({_HOMES})[^\s\"']*", re.IGNORECASE)


def last_part(path: str) -> str:
    """The file's name, whichever system spelled the path."""
    return re.split(r"[\\/]", path.rstrip("\\/"))[-1]


def is_local_path(text: str) -> bool:
    """An engine's own paths, such as /Game/Props/Door or /root/Level, are none."""
    if _WHOLE.match(text):
        return True
    return text.startswith("/") and text.count("/") > 2 and os.path.isdir(text.rpartition("/")[0])  # noqa: PTH112


def without_local_paths(value: Any) -> Any:
    """Texts, lists and dicts in which each local path is cut to its last part."""
    if isinstance(value, dict):
        return {key: without_local_paths(child) for key, child in value.items()}
    if isinstance(value, list):
        return [without_local_paths(child) for child in value]
    if not isinstance(value, str) or value.startswith("data:"):
        return value
    return (
        last_part(value)
        if is_local_path(value)
        else _IN_A_SENTENCE.sub(lambda path: last_part(path[0]), value)
    )
