"""Putting finished files in place, without ever replacing someone's work unasked."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..core.common.errors import DiraoError
from ..core.common.ledger import Ledger
from ..core.common.ownership import Origin, Owner, digest, file_digest, owner_of
from ..core.common.safe_files import write_if_changed
from ..core.common.wording import listed

LEDGER_NAME = ".dirao-export.json"
GZIP = b"\x1f\x8b"


def refuse(obstacles: Sequence[tuple[Path, str]]) -> None:
    """Stop if any file, given with the reason why, may not be replaced."""
    if obstacles:
        named = listed([f'"{path}" {reason}' for path, reason in obstacles])
        raise DiraoError(f"Nothing was exported: {named}. Choose another name, or turn on overwrite.")


def deliver(files: Mapping[str, bytes], model: Path, origin: Origin | None, overwrite: bool) -> list[Path]:
    """Write a model and the files beside it, by name. A hidden ledger remembers which are ours."""
    folder = model.parent
    ledger, digests = Ledger.read(folder / LEDGER_NAME), {name: digest(each) for name, each in files.items()}
    owners = {
        name: owner_of(file_digest(folder / name), ledger.digests.get(name), digests[name]) for name in files
    }
    recorded = ledger.marks.get(model.name, [])
    if origin and model.exists() and owners[model.name] == Owner.US:
        owners[model.name] = origin.owner(folder, recorded) if recorded else _unmarked_owner(model, origin)
    if not overwrite:
        refuse([(folder / name, owner.value) for name, owner in owners.items() if owner != Owner.US])
    if origin:
        continues = model.exists() and owners[model.name] == Owner.US
        ledger.marks[model.name] = origin.marks(folder, recorded if continues else ())
    for name, content in files.items():  # recorded one by one, so that a killed export blocks no later one
        write_if_changed(folder / name, content)
        ledger.digests[name] = digests[name]
        write_if_changed(ledger.path, ledger.content())
    return [folder / name for name in files]


def _unmarked_owner(model: Path, origin: Origin) -> Owner:
    """A ledger from 1.0 names no objects, but the model does, unless it is in a package."""
    content = model.read_bytes()
    nodes = (
        each for name in origin.objects for each in (f'"name":{json.dumps(name)}'.encode(), _in_fbx(name))
    )
    holds_ours = content.startswith(GZIP) or any(node in content for node in nodes)
    return Owner.US if holds_ours else Owner.OTHER_OBJECTS


def _in_fbx(name: str) -> bytes:
    text = name.encode() + b"\0\1Model"
    return len(text).to_bytes(4, "little") + text
