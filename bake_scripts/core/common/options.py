"""Options defined once, as dataclass fields; flags, job files, panels and the reference derive from them."""

import dataclasses
import difflib
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self, dataclass_transform

from .errors import SettingsError

Choices = Mapping[str, tuple[str, str]]
"""Each value's label and description."""


@dataclass(frozen=True)
class Option:
    default: Any
    label: str
    help: str
    group: str = ""
    """The closed sub-panel and the section of --help; empty for the common options."""
    choices: Choices | None = None
    limits: tuple[float, float] | None = None
    kind: str = ""
    """What a string names, so that a panel can offer a picker: file, folder, collection, object, uv."""
    parse: Callable[[Any], Any] | None = None
    """For a value with a type of its own, whose str() it must read back. Raises ValueError."""

    def clean(self, value: Any) -> Any:
        """The value as its proper type, from typed text or a job file. Raises ValueError."""
        if self.parse:
            return self.parse(value)
        if self.choices:
            choice = str(value).strip().lower().replace("_", "-")
            if choice not in self.choices:
                raise ValueError(f"choose from {', '.join(self.choices)}")
            return choice
        if isinstance(self.default, bool):
            if str(value).strip().lower() not in ("true", "false"):
                raise ValueError("use true or false")
            return str(value).strip().lower() == "true"
        if isinstance(self.default, str):
            return str(value)
        return self._clean_number(value)

    def _clean_number(self, value: Any) -> float:
        low, high = self.limits or (-math.inf, math.inf)
        whole = isinstance(self.default, int)
        number = read_number(value)
        if not low <= number <= high or (whole and not number.is_integer()):
            span = f" from {low:g} to {high:g}" if self.limits else ""
            raise ValueError(f"use a {'whole ' * whole}number{span}")
        return int(number) if whole else number


def read_number(value: Any) -> float:
    """A finite number, or NaN, which fails every range check."""
    try:
        number = float(str(value))
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def option(default: Any, label: str, help: str, **details: Any) -> Any:
    return dataclasses.field(default=default, metadata={"option": Option(default, label, help, **details)})


def shared(settings: "type[Settings]", name: str) -> Any:
    """The same option as another set has, but among the common ones."""
    definition = dataclasses.replace(settings.options()[name], group="")
    return dataclasses.field(default=definition.default, metadata={"option": definition})


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message about a misspelt name; empty if nothing is close."""
    by_lower_case = {name.lower(): name for name in known}
    matches = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f' Did you mean "{by_lower_case[matches[0]]}"?' if matches else ""


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Settings:
    """Base of every set of options. Each subclass is a frozen dataclass, whose instances are always valid."""

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        for name, definition in self.options().items():
            value = getattr(self, name)
            try:
                object.__setattr__(self, name, definition.clean(value))
            except ValueError as error:
                raise SettingsError(f'"{value}" is no value for {name.replace("_", "-")}: {error}.') from None

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {field.name: field.metadata["option"] for field in dataclasses.fields(cls)}

    @classmethod
    def from_mapping(cls, values: Mapping[str, Any]) -> Self:
        """Keys are spelt as fields or as flags; missing ones take their defaults."""
        known = cls.options()
        for key in values:
            if key.replace("-", "_") not in known:
                raise SettingsError(f'There is no option "{key}".{suggestion(key, known)}')
        return cls(**{key.replace("-", "_"): value for key, value in values.items()})

    @classmethod
    def part_of(cls, wider: "Settings") -> Self:
        """Copy only this class's options from `wider`, for code that must not depend on the rest."""
        return cls(**{name: getattr(wider, name) for name in cls.options()})

    def to_mapping(self) -> dict[str, Any]:
        """Plain values for JSON and TOML, which `from_mapping` reads back."""
        return {
            name: str(getattr(self, name)) if definition.parse else getattr(self, name)
            for name, definition in self.options().items()
        }
