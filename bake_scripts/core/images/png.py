"""RGBA and gray PNG files, compressed in bands on every core. No gamma chunk: the values are data."""

import os
import struct
import zlib
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOR_TYPES = {1: 0, 4: 6}
"""By the number of channels."""
FILTER_UP = 2
BAND_BYTES = 1 << 20  # fixed, so that the file does not depend on the number of cores
ZLIB_HEADER, LAST_BLOCK = b"\x78\x01", b"\x03\x00"
ADLER_MODULUS = 65521


class _Band(NamedTuple):
    deflated: bytes
    adler: int
    length: int


def write(path: Path, pixels: NDArray[Any], texts: Mapping[str, str]) -> None:
    height, width, channels = pixels.shape
    with path.open("wb") as file:
        file.write(SIGNATURE)
        file.write(
            _chunk(b"IHDR", struct.pack(">IIBB3x", width, height, 8 * pixels.itemsize, COLOR_TYPES[channels]))
        )
        file.writelines(_chunk(b"tEXt", f"{key}\0{text}".encode("latin-1")) for key, text in texts.items())
        file.writelines(_chunk(b"IDAT", piece) for piece in _zlib_stream(pixels[::-1]))
        file.write(_chunk(b"IEND", b""))


def read_texts(path: Path) -> dict[str, str]:
    texts = {}
    with path.open("rb") as file:
        if file.read(len(SIGNATURE)) != SIGNATURE:
            return {}
        while len(header := file.read(8)) == 8 and header[4:] != b"IEND":
            length = int.from_bytes(header[:4])
            if header[4:] == b"tEXt":
                key, _, text = file.read(length).decode("latin-1").partition("\0")
                texts[key], length = text, 0
            file.seek(length + 4, os.SEEK_CUR)
    return texts


def read_size(path: Path) -> tuple[int, int]:
    with path.open("rb") as file:
        start = file.read(24).ljust(24, b"\0")
    return struct.unpack(">16xII", start) if start.startswith(SIGNATURE) else (0, 0)


def _chunk(kind: bytes, data: bytes) -> bytes:
    return b"".join([len(data).to_bytes(4), kind, data, zlib.crc32(data, zlib.crc32(kind)).to_bytes(4)])


def _zlib_stream(rows: NDArray[Any]) -> Iterator[bytes]:
    step = max(1, BAND_BYTES // rows[0].nbytes)
    adler, header = 1, ZLIB_HEADER
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for band in pool.map(partial(_deflate_band, rows, step), range(0, len(rows), step)):
            yield header + band.deflated
            adler, header = _extend_adler(adler, band), b""
    yield LAST_BLOCK + adler.to_bytes(4)


def _deflate_band(rows: NDArray[Any], count: int, start: int) -> _Band:
    """Rows are stored as differences, which are noise, so a slower search for repeats would gain little."""
    band = _big_endian_bytes(rows[start : start + count])
    filtered = np.empty((len(band), 1 + band.shape[1]), np.uint8)
    filtered[:, 0] = FILTER_UP
    filtered[:1, 1:] = band[:1] - (_big_endian_bytes(rows[start - 1 : start]) if start else 0)
    np.subtract(band[1:], band[:-1], out=filtered[1:, 1:])
    deflater = zlib.compressobj(1, wbits=-zlib.MAX_WBITS, memLevel=9, strategy=zlib.Z_RLE)
    deflated = deflater.compress(filtered.data) + deflater.flush(zlib.Z_SYNC_FLUSH)
    return _Band(deflated, zlib.adler32(filtered.data), filtered.size)


def _big_endian_bytes(rows: NDArray[Any]) -> NDArray[np.uint8]:
    return np.ascontiguousarray(rows, rows.dtype.newbyteorder(">")).reshape(len(rows), -1).view(np.uint8)


def _extend_adler(adler: int, band: _Band) -> int:
    """The Adler-32 checksum of a stream with one more band, from the checksums of both."""
    (high, low), (band_high, band_low) = divmod(adler, 1 << 16), divmod(band.adler, 1 << 16)
    high += band_high + band.length * (low - 1)
    return (high % ADLER_MODULUS) << 16 | (low + band_low - 1) % ADLER_MODULUS
