"""Reading molecules and simulations, with chemfiles."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import chemfiles
import numpy as np
from numpy.typing import NDArray

from ...core.common.errors import DiraoError
from ..cloud import Cloud
from ..settings import require_within_limit
from .columns import BASE_COLOR, COLOR, POSITION, cloud_from_columns
from .text import open_text

_PROPERTIES = {
    "radius": ("radius",),
    "radii": ("radius",),
    "diameter": ("diameter",),
    "color": COLOR,
    "base_color": BASE_COLOR,
    "factor": ("factor",),
}
_DUMP_ATOMS = "ITEM: ATOMS"
_MISREAD_IN_DUMPS = {"id", "ix", "iy", "iz", "vx", "vy", "vz"}


class AtomFile:
    """The frames of a file, read from a tidied copy in a scratch folder: chemfiles takes only plain UTF-8."""

    def __init__(self, path: Path, file_format: str, scratch: Path) -> None:
        self._format = file_format
        self._dump_columns: list[str] = []
        with open_text(path) as lines, (scratch / "atoms").open("w", encoding="utf-8", newline="\n") as copy:
            copy.writelines(self._tidied(lines))
        with _plain_errors():
            self._trajectory = chemfiles.Trajectory(copy.name, "r", file_format)

    def __len__(self) -> int:
        with _plain_errors():
            return int(self._trajectory.nsteps)

    def close(self) -> None:
        self._trajectory.close()

    def read(self, index: int) -> Cloud:
        with _plain_errors():
            frame = self._trajectory.read_step(index)
            count = len(frame.atoms)
            require_within_limit(count)
            if not count:
                return Cloud(np.empty((0, 3)))
            columns = dict(zip(POSITION, frame.positions.T, strict=True))
            if self._dump_columns:
                columns |= zip(self._dump_columns, frame.velocities.T, strict=False)
            if self._format == "XYZ":
                columns |= _labels(frame)
            else:  # a dump's types are numbers; its element column, if it has one, becomes the name
                named = self._format == "LAMMPS" and frame.atoms[0].name
                columns["species"] = _types(frame, "name" if named else "type")
            if "id" in columns:  # parallel runs dump atoms in a different order each time
                order = np.argsort(columns["id"], kind="stable")
                columns = {name: values[order] for name, values in columns.items()}
            lattice = np.array(frame.cell.matrix).T
            return replace(cloud_from_columns(columns), lattice=lattice if lattice.any() else None)

    def _tidied(self, lines: Iterable[str]) -> Iterator[str]:
        if self._format == "XYZ":
            return _tidied_xyz(iter(lines))
        if self._format == "LAMMPS":
            return self._tidied_dump(lines)
        return _tidied_pdb(lines) if self._format == "PDB" else iter(lines)

    def _tidied_dump(self, lines: Iterable[str]) -> Iterator[str]:
        """Rename the columns that chemfiles would act on.

        It refuses ids with gaps, and moves atoms out of the box by their image flags. And it hands over only
        positions and velocities as whole arrays, so the id and the size travel as velocities.
        """
        previous = ""
        for line in filter(str.strip, lines):
            if line.startswith(_DUMP_ATOMS):
                names = line.split()[2:]
                self._dump_columns = [name for name in ("id", "radius", "diameter") if name in names]
                renamed = {name: f"_{name}" for name in _MISREAD_IN_DUMPS}
                renamed |= zip(self._dump_columns, ("vx", "vy", "vz"), strict=False)
                line = f"{_DUMP_ATOMS} {' '.join(renamed.get(name, name) for name in names)}\n"
            elif previous.startswith("ITEM: NUMBER OF ATOMS") and line.strip().isdecimal():
                require_within_limit(int(line))
            yield (previous := line)
        if previous and not previous.endswith("\n"):
            raise DiraoError(
                "Its last line has no end, so it seems cut short. If it is whole, add a line break."
            )


def _tidied_xyz(lines: Iterator[str]) -> Iterator[str]:
    """Whole frames with no blank lines between them. chemfiles would drop a damaged frame in silence."""
    for count in filter(str.strip, lines):
        if not count.strip().isdecimal():
            raise DiraoError(f'A frame should start with its number of atoms, not "{count.strip()[:40]}".')
        require_within_limit(int(count))
        yield from (count, next(lines, "\n"))
        missing = int(count)
        for _, line in zip(range(missing), filter(str.strip, lines), strict=False):
            missing -= 1
            yield line
        if missing:
            raise DiraoError(
                f"It is cut short: the last frame lacks {missing:,} of its {int(count):,} atoms."
            )


def _tidied_pdb(lines: Iterable[str]) -> Iterator[str]:
    """Only atoms and the ends of frames, at full width, as editors strip the blanks that pad a record."""
    has_header = ended = False
    for line in lines:
        record = line[:6].strip()
        has_header |= record == "HEADER"
        if line.startswith(("ATOM", "HETATM")):
            if len(line.rstrip()) < 54:
                raise DiraoError(f'It is cut short or damaged at "{line.strip()}".')
            ended = False
            yield f"{line[:54]:76}{_pdb_symbol(line):>2}  \n"
        elif record in ("END", "ENDMDL") and not ended:
            ended = True
            yield "END\n"
    if has_header and not ended:
        raise DiraoError("It is cut short: it has a HEADER record but no END.")


def _pdb_symbol(line: str) -> str:
    """From the element column, or else the atom's name, where only a hetero atom's symbol has two letters."""
    if line[76:78].strip().isalpha():
        return line[76:78].strip()
    letters = re.sub(r"[^A-Za-z]", "", line[12:16])
    return letters[: 2 if line.startswith("HETATM") and line[12].isalpha() and len(letters) == 2 else 1]


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of every unusual residue, and of each error
            yield
    except chemfiles.ChemfilesError as error:  # which is no Exception
        raise DiraoError(f"It is damaged or cut short: {' '.join(str(error).split())[:200]}.") from None


def _labels(frame: Any) -> dict[str, Any]:
    """The atoms' names and the properties that we use.

    Asking atom by atom takes ten times as long as having chemfiles write them out as one table.
    """
    with chemfiles.MemoryTrajectory(mode="w", format="XYZ") as memory:
        memory.write(frame)
        _, comment, rows = memory.buffer().split(b"\n", 2)
    fields: list[tuple[int, str]] = []
    start = 0
    for key, width in re.findall(r"([^:=]+):[SRLI]:(\d)", comment.decode().split()[0]):
        if len(names := _PROPERTIES.get(key.lower(), ())) == int(width):
            fields += enumerate(names, start)
        start += int(width)
    kinds = [("species", "U16"), *((name, "f4") for _, name in fields)]
    used = [0, *(column for column, _ in fields)]
    table = np.loadtxt(io.BytesIO(rows), kinds, comments=None, usecols=used, ndmin=1, encoding="utf-8")
    return {name: table[name] for name, _ in kinds}


def _types(frame: Any, field: str) -> NDArray[np.str_]:
    """Each atom's `field`, with one query for each different value."""
    names: list[str] = []
    indices = np.full(len(frame.atoms), -1)
    while indices[first := int(indices.argmin())] < 0:
        names.append(getattr(frame.atoms[first], field))
        alike = chemfiles.Selection(f'{field} "{names[-1]}"').evaluate(frame)
        indices[np.array([first, *alike], int)] = len(names) - 1
    return np.array(names)[indices]
