"""Reading plain columns of numbers, as scanners, scripts and spreadsheets save them."""

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.common.errors import DiraoError
from ...core.common.options import read_number
from ..cloud import Cloud
from ..settings import MAX_PARTICLES, require_within_limit
from .columns import COLOR, MEANINGFUL, POSITION, cloud_from_columns, meaning
from .text import open_text

MAX_PREAMBLE = 100
SHORTEST_ROW = len("0 0 0\n")
_EMPTY_CELLS = ' \t\r\n,;"'
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])[,;\t]")
_NAME_THEM = "Name them with --columns, as in --columns id,x,y,z,radius."


def read_table(path: Path, given_names: str) -> Cloud:
    if path.stat().st_size > MAX_PARTICLES * SHORTEST_ROW:
        require_within_limit(sum(1 for _ in _rows(path)) - 1)
    head = list(islice(_rows(path), MAX_PREAMBLE))
    start = next((index for index, line in enumerate(head) if _is_data(line)), None)
    if start is None:
        raise DiraoError("It has no rows of x, y and z.")
    separator = _separator(head[start])
    first_row = _cells(head[start], separator)
    names = given_names.split(",") if given_names else _header(head[:start], separator)
    named = bool(names)
    names = [meaning(name) for name in names] or _guess_names(head[start:], separator)
    if named and len(names) > len(first_row):
        raise DiraoError(f"{len(names)} columns are named, but the first row has {len(first_row)}.")
    if not named and (damaged := [line for line in head[:start] if re.match(r"\s*-?\d+[.,]\d+[\s,;]", line)]):
        raise DiraoError(f'The row "{damaged[0].strip()[:60]}" lacks x, y or z.')

    # Every column is listed, so that numpy notices a row that is too short or too long.
    kinds = ["U16" if name == "species" else "f8" if name in MEANINGFUL else "U1" for name in names]
    kinds += ["U1"] * (len(first_row) - len(kinds))
    decimal_commas = separator != "," and "." not in head[start]
    table = _load(islice(_rows(path), start, None), kinds, separator, decimal_commas)
    if start and head[start - 1].strip().isdecimal() and len(table) < int(head[start - 1]):
        raise DiraoError(f"It announces {int(head[start - 1]):,} points, but is cut short at {len(table):,}.")
    cloud = cloud_from_columns({name: table[f"f{index}"] for index, name in enumerate(names) if name})
    if not named and len(list(filter(None, names))) < len(list(filter(None, first_row))):
        return replace(cloud, notes=[f"Columns with no name were left out. {_NAME_THEM}"])
    return cloud


def _load(rows: Iterator[str], kinds: list[str], separator: str | None, decimal_commas: bool) -> NDArray[Any]:
    row = ""

    def data_rows() -> Iterator[str]:
        nonlocal row
        for row in rows:
            if _SPREADSHEET_ERROR.match(row):
                raise ValueError
            if not row.lstrip().startswith("#"):
                yield row.replace(",", ".") if decimal_commas else row

    try:
        fields = [("", kind) for kind in kinds]
        return np.loadtxt(data_rows(), fields, delimiter=separator, quotechar='"', ndmin=1)
    except ValueError:
        raise DiraoError(
            f'The row "{row.strip()[:80]}" is damaged or cut short. '
            f"It should have {len(kinds)} columns, with plain numbers such as -1234.5."
        ) from None


def _rows(path: Path) -> Iterator[str]:
    with open_text(path) as lines:
        yield from (line for line in lines if line.strip(_EMPTY_CELLS))


def _separator(line: str) -> str | None:
    """None for blanks. Commas that do not separate are decimal commas."""
    if ";" in line or "|" in line:
        return ";" if ";" in line else "|"
    if "," in line and not all(re.fullmatch(r"[^,]+(,\d[^,]*)?", cell) for cell in line.split()):
        return ","
    return "\t" if "\t" in line and " " not in line.strip() and "\t\t" not in line else None


def _cells(line: str, separator: str | None) -> list[str]:
    return next(csv.reader([line], delimiter=separator)) if separator else line.split()


def _is_number(cell: str) -> bool:
    return not math.isnan(read_number(cell.strip('"').replace(",", "."))) or cell.strip().lower() == "nan"


def _is_data(line: str) -> bool:
    numbers = [_is_number(cell) for cell in _cells(line, _separator(line))]
    return not line.lstrip().startswith(("#", "//")) and sum(numbers) >= 3


def _header(preamble: list[str], separator: str | None) -> list[str]:
    for line in reversed(preamble):
        names = _cells(re.sub(r"\([^)]*\)|\[[^]]*]", "", line).lstrip("#/ "), separator)
        if set(POSITION) <= set(map(meaning, names)):
            return names
    if preamble and len(names := _cells(preamble[-1], separator)) > 3 and separator:
        raise DiraoError(f"Its columns ({', '.join(names).strip()}) do not include x, y and z. {_NAME_THEM}")
    return []


def _guess_names(lines: list[str], separator: str | None) -> list[str]:
    """x, y and z, after a symbol if there is one, and before the first three columns that look like bytes."""
    rows = [_cells(line, separator) for line in lines if _is_data(line)]
    if not _is_number(rows[0][0]):
        return ["species", *POSITION]
    columns = [[cell.strip(' "') for cell in column] for column in zip(*rows, strict=False) if any(column)]
    if len(columns) > 3 and all(map(str.isdecimal, columns[0])) and not all(map(str.isdecimal, columns[3])):
        raise DiraoError(f"Its columns have no names, and the first may be an id or a type. {_NAME_THEM}")
    is_byte = [all(cell.isdecimal() and int(cell) < 256 for cell in column) for column in columns]
    for start in (4, 3) if len(columns) in (7, 10) else (3,):  # scanners put an intensity before the colour
        if is_byte[start : start + 3] == [True] * 3 and any(int(cell) > 1 for cell in columns[start]):
            return [*POSITION, *[""] * (start - 3), *COLOR]
    return list(POSITION)
