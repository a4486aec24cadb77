"""Opening a particle file of any format."""

import csv
import lzma
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ...core.common.errors import DiraoError
from ..cloud import Cloud
from ..settings import require_within_limit
from .columns import BASE_COLOR, COLOR, POSITION, cloud_from_columns
from .tables import read_table
from .text import format_suffix, open_bytes, open_text

ATOM_FORMATS = {
    ".xyz": "XYZ",
    ".extxyz": "XYZ",
    ".pdb": "PDB",
    ".ent": "PDB",
    ".lammpstrj": "LAMMPS",
    ".dump": "LAMMPS",
    ".gro": "GRO",
}
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".asc", ".pts", ".xyz", ".xyzrgb", ".xyzn", ".xyzr")
MAX_PLY_HEADER = 2**16
_NPZ_ARRAYS = {
    "positions": POSITION,
    "radii": ("radius",),
    "colors": COLOR,
    "base_colors": BASE_COLOR,
    "factors": ("factor",),
    "species": ("species",),
}
_DAMAGE = (
    ValueError,
    EOFError,
    NotImplementedError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    csv.Error,
)


@dataclass(frozen=True)
class Trajectory:
    count: int
    read: Callable[[int], Cloud]


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Errors in the block become one line that starts with the name of their source."""
    try:
        yield
    except DiraoError as error:
        raise type(error)(f"{source}: {error}") from None
    except OSError as error:
        raise DiraoError(f"{source}: {error.strerror or error}.") from None
    except _DAMAGE as error:
        raise DiraoError(f"{source}: It is damaged or cut short: {' '.join(str(error).split())}") from None
    except MemoryError:
        raise DiraoError(f"{source}: There is not enough memory for it.") from None


@contextmanager
def open_particles(path: Path, columns: str = "") -> Iterator[Trajectory]:
    """`columns` names the columns of a plain table, with commas between."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="dirao-")))
        with naming(f'"{path}"'):
            if atom_format := _atom_format(path):
                from .atoms import AtomFile

                atoms = AtomFile(path, atom_format, scratch)
                stack.callback(atoms.close)
                frames = Trajectory(len(atoms), atoms.read)
            else:
                frames = Trajectory(1, lambda index: _read_single(path, columns, scratch))
            if not frames.count:
                raise DiraoError("It has no particles.")
        yield frames


def _atom_format(path: Path) -> str | None:
    """Dumps go by many names, and .xyz also means a scanner's plain columns."""
    with open_text(path) as text:
        head = text.read(4096).lstrip()
    if head.startswith("ITEM:"):
        return "LAMMPS"
    if format_suffix(path) == ".xyz" and not re.match(r"\d+[ \t]*(\n.*(\n\s*(\S+[ \t]+){3}\S|\s*$)|$)", head):
        return None
    return ATOM_FORMATS.get(format_suffix(path))


def _read_single(path: Path, columns: str, scratch: Path) -> Cloud:
    suffix = format_suffix(path)
    if suffix == ".ply":
        return _read_ply(path, scratch)
    if suffix == ".npz":
        return _read_npz(path)
    if suffix in TABLE_SUFFIXES or columns:
        return read_table(path, columns or "x,y,z,radius" * (suffix == ".xyzr"))
    known = ", ".join(sorted({*ATOM_FORMATS, *TABLE_SUFFIXES, ".ply", ".npz"}))
    raise DiraoError(f"This is no particle format that can be read. Use one of {known}.")


def _read_ply(path: Path, scratch: Path) -> Cloud:
    from plyfile import PlyData, PlyParseError

    with open_bytes(path) as source, (scratch / "points").open("wb") as copy:
        header, end, body = source.read(MAX_PLY_HEADER).partition(b"end_header")
        for count in re.findall(rb"element\s+\w+\s+(\d+)", header):
            require_within_limit(int(count))
        # plyfile takes only ASCII, but comments hold file names in any script.
        copy.write(re.sub(rb"[\x80-\xff]|[ \t]+(?=[\r\n])", b"", header).lstrip() + end + body.lstrip(b" \t"))
        shutil.copyfileobj(source, copy)
    try:
        ply = PlyData.read(copy.name)
    except (PlyParseError, OverflowError) as error:
        raise ValueError(error) from None
    if "vertex" not in ply:
        raise DiraoError("It has no vertex element.")
    vertices = ply["vertex"].data
    return cloud_from_columns({name: vertices[name] for name in vertices.dtype.names})


def _read_npz(path: Path) -> Cloud:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            require_within_limit(member.file_size // 24)  # three doubles
    with np.load(path) as arrays:
        if "positions" not in arrays:
            raise DiraoError(f'It has no array "positions"; it has {", ".join(arrays) or "none"}.')
        count = len(np.atleast_2d(arrays["positions"]))
        columns: dict[str, Any] = {}
        for key in _NPZ_ARRAYS.keys() & arrays.keys():
            names, values = _NPZ_ARRAYS[key], arrays[key]
            if len(names) == 1 and values.ndim < 2:
                values = np.resize(values, (count, 1)) if values.size == 1 else values[:, None]
            if values.shape != (count, len(names)):
                raise DiraoError(
                    f'Its array "{key}" has the shape {values.shape}, not {(count, len(names))}.'
                )
            columns.update(zip(names, values.T, strict=True))
    return cloud_from_columns(columns)
