"""The colours and sizes of atoms."""

import zlib
from functools import cache

# The conventional colours, as in Jmol.
_ELEMENT_COLORS = {
    "H": "FFFFFF", "He": "D9FFFF", "Li": "CC80FF", "Be": "C2FF00", "B": "FFB5B5", "C": "909090",
    "N": "3050F8", "O": "FF0D0D", "F": "90E050", "Ne": "B3E3F5", "Na": "AB5CF2", "Mg": "8AFF00",
    "Al": "BFA6A6", "Si": "F0C8A0", "P": "FF8000", "S": "FFFF30", "Cl": "1FF01F", "Ar": "80D1E3",
    "K": "8F40D4", "Ca": "3DFF00", "Ti": "BFC2C7", "V": "A6A6AB", "Cr": "8A99C7", "Mn": "9C7AC7",
    "Fe": "E06633", "Co": "F090A0", "Ni": "50D050", "Cu": "C88033", "Zn": "7D80B0", "Ga": "C28F8F",
    "Ge": "668F8F", "As": "BD80E3", "Se": "FFA100", "Br": "A62929", "Kr": "5CB8D1", "Sr": "00FF00",
    "Zr": "94E0E0", "Nb": "73C2C9", "Mo": "54B5B5", "Pd": "006985", "Ag": "C0C0C0", "Cd": "FFD98F",
    "Sn": "668080", "I": "940094", "Xe": "429EB0", "Cs": "57178F", "Ba": "00C900", "Ta": "4DA6FF",
    "W": "2194D6", "Pt": "D0D0E0", "Au": "FFD123", "Hg": "B8B8D0", "Pb": "575961", "U": "008FFF",
}  # fmt: skip
_TYPE_COLORS = ("CCCCCC", "F27360", "6E9BF2", "F2D45C", "6FCF8B", "C58AF2", "5CD3DB", "F2A1C7", "C9A27A")


def species_color(name: str) -> list[float]:
    """An element's usual colour. Any other type has one of its own, the same in every frame."""
    number = int(name) if name.isdecimal() else zlib.crc32(name.encode())
    code = _ELEMENT_COLORS.get(name.capitalize(), _TYPE_COLORS[number % len(_TYPE_COLORS)])
    return [byte / 255 for byte in bytes.fromhex(code)]


@cache
def species_radius(name: str) -> float:
    """The van der Waals radius in ångströms, or 0 for a name that is no element."""
    from chemfiles import Atom

    return float(Atom(name).vdw_radius)
