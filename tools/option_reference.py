"""Writes docs/options.md from the classes that define the options."""

from collections.abc import Iterator
from pathlib import Path

from directional_ao.bake_scripts.batch.settings import AssetSettings, BatchSettings
from directional_ao.bake_scripts.compositing.settings import CompositeSettings
from directional_ao.bake_scripts.core.common.options import Option
from directional_ao.bake_scripts.export.settings import ExportSettings
from directional_ao.bake_scripts.particles.settings import FileSettings
from directional_ao.bake_scripts.preview.settings import PictureSettings
from directional_ao.bake_scripts.relief.settings import ReliefSettings

PAGE = Path(__file__).resolve().parents[1] / "docs" / "options.md"
INTRODUCTION = """\
# Options

<!-- Written by `make docs`. To change a text, change the option's definition. -->

An option has one name everywhere: `--flip-green` is `flip-green` in a [job file](batches.md#job-files) and
`flip_green` in Python. A switch is turned off as `--no-flip-green`. The labels are those of the
[panel](panel.md), which has all but the options for batches, cameras and particle files.
For inputs, outputs and `--object`, see `dirao COMMAND --help`.
"""
SECTIONS = (
    (
        "Bake",
        "For [`dirao bake`](baking.md). `check`, `preview` and `export` take them too, except for Batches "
        "and for the encoding that an engine decides.",
        AssetSettings.options() | BatchSettings.options(),
    ),
    ("Export", "For [`dirao export`](unity.md#export).", ExportSettings.options()),
    ("Preview", "For [`dirao preview`](preview.md).", PictureSettings.options()),
    ("Relief", "For [`dirao relief`](command.md#relief).", ReliefSettings.options()),
    ("Composite", "For [`dirao composite`](command.md#composite).", CompositeSettings.options()),
    ("Particles", "For [`dirao particles`](particles.md).", FileSettings.options()),
)
LARGEST_LIMIT_SHOWN = 1e6


def row(name: str, option: Option) -> str:
    default = ("off", "on")[option.default] if isinstance(option.default, bool) else str(option.default)
    meaning = option.help
    if option.limits and option.limits[1] < LARGEST_LIMIT_SHOWN:
        meaning += " ({:g} to {:g})".format(*option.limits)
    for value, (_, description) in (option.choices or {}).items():
        meaning += f"<br>`{value}`: {description}"
    return f"| `--{name.replace('_', '-')}` | {option.label} | {default and f'`{default}`'} | {meaning} |"


def lines() -> Iterator[str]:
    yield INTRODUCTION
    for title, use, options in SECTIONS:
        yield f"## {title}\n\n{use}\n"
        for group in dict.fromkeys(option.group for option in options.values()):
            if group:
                yield f"### {group}\n"
            yield "| Option | Label | Default | Meaning |\n|---|---|---|---|"
            yield from (row(name, option) for name, option in options.items() if option.group == group)
            yield ""


def page() -> str:
    return "\n".join(lines())


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
