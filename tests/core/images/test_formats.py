import struct
import zlib

import numpy as np
import OpenEXR
import pytest
from directional_ao.bake_scripts.blender.data.bundled_libraries import bundled_module
from directional_ao.bake_scripts.blender.data.image_files import read_image
from directional_ao.bake_scripts.core.common.errors import DiraoError
from directional_ao.bake_scripts.core.images import png
from directional_ao.bake_scripts.core.images.formats import FILE_FORMATS, quantise, write_image
from directional_ao.bake_scripts.core.maps.encoding import Encoding
from directional_ao.bake_scripts.core.maps.record import MapRecord, read_record
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

ALPHAS = (0, 0.004, 0.5, 1)
TOLERANCE = {"png": 0.51 / 255, "png16": 0.51 / 65535, "tga": 0.51 / 255, "exr": 0}
RECORD = MapRecord(Encoding("tangent", flip_green=True), uv_layer='"карта" ' + "図" * 20, distance=0.5)


def colors_at_every_alpha():
    pixels = np.random.default_rng(1).random((len(ALPHAS), 7, 4), np.float32)
    pixels[..., 3] = np.array(ALPHAS)[:, None]
    return pixels


def write(folder, name, values, record=RECORD):
    path = folder / f"карта 1{FILE_FORMATS[name].suffix}"
    write_image(path, quantise(values, FILE_FORMATS[name].dtype), record and record.texts)
    return path


def read_outside_blender(path, name):
    if name == "exr":
        return OpenEXR.File(str(path)).channels()["RGBA"].pixels[::-1]
    if name == "png16":  # Pillow keeps only 8 bits of RGBA
        oiio = bundled_module("OpenImageIO")
        config = oiio.ImageSpec()
        config["oiio:UnassociatedAlpha"] = 1
        return oiio.ImageBuf(str(path), 0, 0, config).get_pixels(oiio.FLOAT)[::-1]
    return np.asarray(Image.open(path))[::-1] / 255


@pytest.mark.parametrize("name", FILE_FORMATS)
def test_rgb_survives_every_alpha(name, tmp_path):
    values = colors_at_every_alpha()
    path = write(tmp_path, name, values)
    assert abs(read_outside_blender(path, name) - values).max() <= TOLERANCE[name]
    assert abs(read_image(path) - values).max() <= TOLERANCE[name]


@pytest.mark.parametrize("name", FILE_FORMATS)
def test_a_file_carries_its_record_and_nothing_that_varies(name, tmp_path):
    first, second = (write(tmp_path / folder, name, colors_at_every_alpha()) for folder in "ab")
    assert read_record(first) == RECORD
    assert first.read_bytes() == second.read_bytes()
    assert read_record(write(tmp_path, name, colors_at_every_alpha(), None)) is None


@pytest.mark.parametrize("suffix", [".png", ".tga", ".jpg"])
def test_another_programs_image_has_no_record(suffix, tmp_path):
    Image.new("RGB", (5, 5), "red").save(tmp_path / f"a{suffix}")
    assert read_record(tmp_path / f"a{suffix}") is None


@given(
    height=st.integers(1, 40), width=st.integers(1, 40), band=st.integers(1, 2000), seed=st.integers(0, 99)
)
def test_bands_join_into_one_valid_stream(height, width, band, seed, tmp_path_factory):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    path = tmp_path_factory.getbasetemp() / "bands.png"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(png, "BAND_BYTES", band)
        write_image(path, pixels)
        assert (
            len(zlib.decompress(b"".join(png._zlib_stream(pixels)))) == pixels.size + height
        )  # checks Adler-32
    assert np.array_equal(np.asarray(Image.open(path))[::-1], pixels)


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    path = write(tmp_path, "png", colors_at_every_alpha())
    before = path.read_bytes()

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(png, "_deflate_band", full_disk)
    with pytest.raises(DiraoError, match="No space left"):
        write(tmp_path, "png", colors_at_every_alpha() / 2)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(DiraoError, match=r"\.png, \.tga, \.exr"):
        write_image(tmp_path / "map.jpg", colors_at_every_alpha())


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.PNG", "L"), ("a.png", "I;16"), ("a.png", "RGB"), ("a.png", "P"), ("a.tif", "I;16"), ("a.TGA", "L")],
)
def test_a_grey_ramp_reads_the_same_however_it_was_saved(name, mode, tmp_path):
    ramp = np.arange(256, dtype=np.uint8).reshape(16, 16)
    image = (
        Image.fromarray(ramp.astype(np.uint16) * 257)
        if mode == "I;16"
        else Image.fromarray(ramp).convert(mode)
    )
    image.save(tmp_path / name)
    assert abs(read_image(tmp_path / name)[::-1, :, :3] - ramp[..., None] / 255).max() < 1e-6


@pytest.mark.parametrize("name", FILE_FORMATS)
@pytest.mark.parametrize("kept", [0, 0.01, 0.5])
def test_a_truncated_image_is_named(name, kept, tmp_path):
    path = write(tmp_path, name, np.random.default_rng(1).random((64, 64, 4)))
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(DiraoError, match=r"карта 1.*damaged"):
        read_image(path)


def test_a_huge_image_is_refused_by_its_header(tmp_path):
    (tmp_path / "huge.png").write_bytes(png.SIGNATURE + struct.pack(">I4sII", 13, b"IHDR", 90_000, 80_000))
    with pytest.raises(DiraoError, match="90000x80000; the limit is 16384"):
        read_image(tmp_path / "huge.png")
    Image.new("1", (20_000, 1)).save(tmp_path / "wide.tif")
    with pytest.raises(DiraoError, match="20000x1"):
        read_image(tmp_path / "wide.tif")
