"""Bringing one asset's folder up to date. This machine and a farm's workers run the same code.

Blender writes to a hidden folder beside the asset's. Files move in only once all of them are whole, so a
failure leaves the last good result in place.
"""

import hashlib
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.common.errors import DiraoError
from ...core.common.ownership import Owner, owner_of
from ...core.common.safe_files import (
    PARTIAL_PREFIX,
    plain_path,
    relative_path,
    require_writable,
    safe_name,
    write_if_changed,
)
from ..asset import BAKED, UP_TO_DATE, Asset, Outcome
from ..receipt import THUMBNAIL_FILE, Receipt, is_adopted, recipe, sha256_of

Baker = Callable[[Asset, Path], dict[str, Any]]
"""Runs `bake_file` for an asset and a staging folder."""


def update_asset(asset: Asset, baker: Baker) -> Outcome:
    start = time.monotonic()
    try:
        receipt, status = Receipt.read(asset.folder), UP_TO_DATE
        if asset.force or asset.is_open or not receipt or not receipt.is_current(asset):
            receipt, status = _rebuild(asset, receipt.written if receipt else {}, baker), BAKED
    except Exception as error:
        return asset.failure(error, time.monotonic() - start)
    files = [name for name in receipt.outputs if not Path(name).name.startswith(".")]
    seconds = time.monotonic() - start
    return Outcome(str(asset.source), str(asset.folder), status, seconds, files=files, **receipt.details)


def sweep(assets: list[Asset]) -> None:
    """Remove what a killed run left of these assets."""
    prefixes = {_staging_prefix(asset.folder) for asset in assets}
    for output in {asset.folder.parent for asset in assets}:
        for staging in output.glob(f"{PARTIAL_PREFIX}*"):
            if staging.name.rpartition("-")[0] in prefixes:
                shutil.rmtree(staging, ignore_errors=True)
    for asset in assets:
        with suppress(OSError):
            for partial in asset.folder.rglob(f"{PARTIAL_PREFIX}*"):
                with suppress(OSError):  # a folder may be another run's, and must not end the sweep
                    partial.unlink()


def _rebuild(asset: Asset, previous: dict[str, str], baker: Baker) -> Receipt:
    source = relative_path(asset.source, asset.folder)
    inputs = {source: sha256_of(asset.source)}  # first, so that a save during the bake counts as a change
    with _staging(asset.folder) as staging:
        details = baker(asset, staging)
        made = sorted(path for path in staging.rglob("*") if path.is_file())
        outputs = {path.relative_to(staging).as_posix(): sha256_of(path) for path in made}
        if any(baked["path"] not in (None, *outputs) for baked in details["maps"]):
            raise DiraoError(f'Another run is writing to "{asset.folder}" as well.')
        for path, content in details.pop("references").items():
            name = relative_path(Path(path), asset.folder)
            shows_own_map = name in outputs and (name in previous or not content)
            if not shows_own_map:
                inputs.setdefault(name, content)
        earlier = {name: content for name, content in previous.items() if name not in outputs}
        receipt = Receipt(source, "" if asset.is_open else recipe(asset), inputs, outputs, details, earlier)
        return _publish(asset, staging, receipt, previous)


def _publish(asset: Asset, staging: Path, receipt: Receipt, previous: dict[str, str]) -> Receipt:
    """Move the outputs in. Returns the receipt, with a warning for each file that had to be set aside."""
    folder = asset.folder
    inputs = {*asset.inputs_inside, *(plain_path(folder / name).resolve() for name in receipt.inputs)}
    # Unity rewrites .meta files, so one is replaced only if our own version of it has changed.
    due = {
        name: new
        for name, new in receipt.outputs.items()
        if not (is_adopted(folder / name) and new == previous.get(name))
    }
    found = {name: sha256_of(folder / name) for name in due if (folder / name).exists()}
    owners = {name: owner_of(found.get(name), previous.get(name), new) for name, new in due.items()}
    # Copying a folder often loses its hidden receipt, so an unknown map or model is set aside, not refused.
    maps = {THUMBNAIL_FILE, *(baked["path"] for baked in receipt.details["maps"])}
    model = f"{safe_name(asset.source.stem)}_dirao"
    for name, owner in owners.items():
        is_foreign = owner == Owner.STRANGER and name not in maps and not name.startswith(model)
        if is_foreign or found.get(name) == "" or (folder / name).resolve() in inputs:
            raise DiraoError(
                f'"{folder / name}" is in the way, and is left alone. Use another output folder.'
            )

    warnings = list(receipt.details["warnings"])
    Receipt(receipt.source, outputs=receipt.outputs | previous).write(folder)
    for name, owner in owners.items():
        if owner != Owner.US:
            kept = (folder / name).replace(folder / f"{name}.{found[name][:8]}.bak")
            warnings.append(f'"{name}" differed from the last known bake; that version is now "{kept.name}".')
        write_if_changed(folder / name, staging / name)
    receipt = replace(receipt, details=receipt.details | {"warnings": warnings})
    receipt.write(folder)
    return receipt


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """As deep as the asset's folder, so that relative paths in a written model stay right."""
    staging = folder.with_name(f"{_staging_prefix(folder)}-{uuid.uuid4().hex[:8]}")
    require_writable(staging)
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _staging_prefix(folder: Path) -> str:
    return f"{PARTIAL_PREFIX}{hashlib.sha256(os.fsencode(folder.name)).hexdigest()[:8]}"
