"""Job files: TOML that says what to bake, and how."""

import json
import os
import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...bake.settings import BakeSettings
from ...core.common.errors import SettingsError
from ...core.common.options import suggestion
from ...core.common.safe_files import relative_path, whole_file
from ..settings import AssetSettings, BatchSettings

JOB_SUFFIX = ".toml"
FORMAT_VERSION = 1
TOP_KEYS = ("version", "inputs", "exclude", "output", "defaults", "override")
BACKSLASH_HINT = "Write paths with forward slashes, or in 'single quotes'."


@dataclass(frozen=True)
class Override:
    match: list[str]
    values: dict[str, Any]


@dataclass(frozen=True)
class JobFile:
    folder: Path = Path()
    """What its paths and patterns start from."""
    inputs: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    output: Path | None = None
    defaults: dict[str, Any] = field(default_factory=dict)
    """Values of AssetSettings, and `objects`."""
    overrides: list[Override] = field(default_factory=list)


def load_job(path: Path) -> JobFile:
    try:
        data = path.read_bytes()
        return _read_job(tomllib.loads(data.decode(json.detect_encoding(data))), path.absolute().parent)
    except OSError as error:
        raise SettingsError(f'Cannot read "{path}": {error.strerror}.') from error
    except UnicodeError as error:
        raise SettingsError(f'"{path}" is not UTF-8 text. Save it as UTF-8.') from error
    except tomllib.TOMLDecodeError as error:
        hint = BACKSLASH_HINT if b"\\" in data else 'Use plain spaces and quotes: quality = "final".'
        raise SettingsError(f'"{path}" is not valid TOML: {error}. {hint}') from error
    except SettingsError as error:
        raise SettingsError(f'"{path}": {error}') from error


def save_job(
    path: Path, settings: BakeSettings, inputs: Iterable[Path], objects: Collection[str] = ()
) -> None:
    """Write every setting, so that the job means the same whatever a later release's defaults are."""
    sources = [relative_path(Path(source), path.parent) for source in inputs]
    top = {"version": FORMAT_VERSION, "inputs": sources, "output": "baked"}
    defaults = {key: value for key, value in settings.to_mapping().items() if key in AssetSettings.options()}
    if objects:
        defaults["objects"] = list(objects)
    lines = ["# A Directional AO job. Run it with: dirao bake FILE", *_lines(top), "", "[defaults]"]
    with whole_file(path) as partial:
        partial.write_text("\n".join([*lines, *_lines(defaults), ""]), "utf-8")


def _lines(values: Mapping[str, Any]) -> list[str]:
    # These values are spelt in TOML as in JSON, but for one control character.
    texts = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
    return [f"{key.replace('_', '-')} = {text}".replace("\x7f", r"\u007f") for key, text in texts.items()]


def _read_job(table: dict[str, Any], folder: Path) -> JobFile:
    if table.get("version", FORMAT_VERSION) not in range(1, FORMAT_VERSION + 1):
        raise SettingsError(f"This release reads job files of version {FORMAT_VERSION}. Update to read it.")
    table = _known_keys(table, TOP_KEYS)
    outputs = _paths(table, "output")
    if len(outputs) > 1:
        raise SettingsError('"output" takes one folder.')
    overrides = table.get("override", [])
    return JobFile(
        folder=folder,
        inputs=_paths(table, "inputs"),
        exclude=_paths(table, "exclude"),
        output=folder / outputs[0] if outputs else None,
        defaults=_read_values(table.get("defaults", {})),
        overrides=[
            _read_override(entry) for entry in (overrides if type(overrides) is list else [overrides])
        ],
    )


def _read_override(table: Any) -> Override:
    values = _read_values(table, "match")
    if not (match := _paths(values, "match")):
        raise SettingsError('Each [[override]] needs a pattern, as in: match = "characters/*".')
    del values["match"]
    return Override(match, values)


def _read_values(table: Any, *more_keys: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise SettingsError("Put options on the lines under [defaults] or [[override]].")
    values = _known_keys(table, [*AssetSettings.options(), "objects", *more_keys])
    AssetSettings.from_mapping({key: values[key] for key in values if key in AssetSettings.options()})
    return values | {"objects": _texts(values, "objects")} if "objects" in values else values


def _known_keys(table: dict[str, Any], known: Collection[str]) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if name in values:
            raise SettingsError(f'"{key}" is given twice.')
        if name not in known:
            raise SettingsError(_misplaced(key, name, known))
        values[name] = value
    return values


def _misplaced(key: str, name: str, known: Collection[str]) -> str:
    if name in TOP_KEYS:
        return f'"{key}" belongs at the top of the file, above the first [table].'
    if name in AssetSettings.options() or name == "objects":
        return f'"{key}" belongs under [defaults] or [[override]].'
    if name in BatchSettings.options():
        return f'"{key}" can only be given on the command line, as --{name.replace("_", "-")}.'
    spellings = [option.replace("_", "-") for option in (*known, *AssetSettings.options())]
    return f'There is no key "{key}".{suggestion(key, spellings)}'


def _texts(table: dict[str, Any], key: str) -> list[str]:
    value = table.get(key, [])
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) and text for text in texts):
        raise SettingsError(f'"{key}" takes a name in quotes, or a list of them.')
    return texts


def _paths(table: dict[str, Any], key: str) -> list[str]:
    for text in _texts(table, key):
        if min(text) < " ":  # TOML reads "props\tree.fbx" with a tab in it
            raise SettingsError(f'{text!r} in "{key}" has a control character. {BACKSLASH_HINT}')
    return [os.path.expanduser(text.replace("\\", "/")) for text in _texts(table, key)]  # noqa: PTH111
