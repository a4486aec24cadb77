"""Command-line flags, derived from a set of options."""

import argparse
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..batch.settings import BatchSettings
from ..core.common.options import Settings


def add_flags(parser: argparse.ArgumentParser, settings: type[Settings], skip: Collection[str] = ()) -> None:
    groups: dict[Any, Any] = {group.title: group for group in parser._action_groups} | {"": parser}
    for name, option in settings.options().items():
        if name in skip:
            continue
        if option.group not in groups:
            groups[option.group] = parser.add_argument_group(option.group)
        details: dict[str, Any] = {"metavar": "|".join(option.choices or [option.kind.upper() or "VALUE"])}
        if isinstance(option.default, bool):
            details = {"action": argparse.BooleanOptionalAction}
        shown = {True: "on", False: "off"}[option.default] if "action" in details else str(option.default)
        text = f"{option.help} (default: {shown})" if shown else option.help
        groups[option.group].add_argument(
            f"--{name.replace('_', '-')}", default=argparse.SUPPRESS, help=text.replace("%", "%%"), **details
        )


def add_object_flag(parser: argparse.ArgumentParser, verb: str) -> None:
    text = f"{verb} only this; may be repeated"
    parser.add_argument("--object", action="append", default=[], dest="objects", metavar="NAME", help=text)


def add_maps_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--maps", type=Path, metavar="DIR", help="Use the maps that dirao bake wrote there")


def add_trust_flag(parser: argparse.ArgumentParser) -> None:
    text = BatchSettings.options()["trust_scripts"].help
    parser.add_argument("--trust-scripts", action="store_true", help=text)


def given_options(arguments: argparse.Namespace, settings: type[Settings]) -> dict[str, Any]:
    """The options that the user typed, for `from_mapping`."""
    return {name: value for name, value in vars(arguments).items() if name in settings.options()}
