"""Reading Blender's images, and making image files of pixels."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import bpy
import numpy as np

from ...blender.data.arrays import read_pixels
from ...blender.data.image_files import file_of, packed_tile
from ...blender.materials.node_search import ImageTexture
from ...blender.materials.pbr import PbrInput
from ...core.common.vectors import Floats
from ...core.images.filtering import linear_taps
from ...core.images.formats import write_image
from ...core.images.signatures import file_head, media_type
from ...core.images.srgb import to_linear, to_srgb
from ...core.maps.record import MapRecord

LUMINANCE = (0.2126, 0.7152, 0.0722)
_ENGINE_FORMATS = {"PNG": ".png", "JPEG": ".jpg", "TARGA": ".tga"}


class Picture(NamedTuple):
    """An image file."""

    content: bytes
    suffix: str
    side: int
    """The longer one, in pixels."""


def plain_image(image: bpy.types.Image, tile: int) -> bpy.types.Image | None:
    """The image, or one tile of it as an image of its own. None if its file is missing."""
    if image.source == "TILED":
        whole, image = image, bpy.data.images.new(image.name, 1, 1)
        image.source, image.filepath = "FILE", str(file_of(whole, tile))
        if content := packed_tile(whole, tile):
            image.pack(data=content, data_len=len(content))
        image.colorspace_settings.name, image.alpha_mode = whole.colorspace_settings.name, whole.alpha_mode
    return image if image.size[0] else None


def is_readable(image: bpy.types.Image) -> bool:
    """Whether it has pixels. The start of its file is enough to tell, and far quicker than decoding it."""
    if image.source != "FILE" or image.has_data:
        return bool(image.size[0])
    head = image.packed_file.data if image.packed_file else file_head(file_of(image))
    return bool(media_type(head) or image.size[0])


def left_out(image: str) -> str:
    return f'The image "{image}" is missing or is no image, so it was left out.'


def is_srgb(image: bpy.types.Image) -> bool:
    return image.colorspace_settings.name == "sRGB"


def original_file(image: bpy.types.Image) -> Picture | None:
    """The image's own file, if any engine can read it. Encoding it again would only cost time and space."""
    if image.source != "FILE" or image.is_dirty or image.file_format not in _ENGINE_FORMATS:
        return None
    content = image.packed_file.data if image.packed_file else file_of(image).read_bytes()
    return Picture(content, _ENGINE_FORMATS[image.file_format], max(image.size))


def srgb_pixels(image: bpy.types.Image) -> Floats:
    """(height, width, 4). Blender gives the pixels of an 8-bit image as they are, and the rest linear."""
    pixels = read_pixels(image)
    if image.is_float or not is_srgb(image):
        pixels[..., :3] = to_srgb(pixels[..., :3])
    return pixels


def channel_pixels(image: bpy.types.Image, texture: ImageTexture) -> Floats:
    """(height, width, 1), the number that a texture feeds to an input."""
    pixels = read_pixels(image)
    if texture.channel == 3:
        return pixels[..., 3:]
    colors = to_linear(pixels[..., :3]) if is_srgb(image) and not image.is_float else pixels[..., :3]
    values = colors @ np.float32(LUMINANCE) if texture.channel is None else colors[..., texture.channel]
    return values[..., None]


def occlusion_pixels(source: PbrInput, tile: int) -> Floats | None:
    """(height, width, 1) of the artist's own occlusion at its strength; None if there is no texture."""
    image = source.texture and plain_image(source.texture.image, tile)
    if not (source.texture and image):
        return None
    return 1 + np.float32(source.value) * (channel_pixels(image, source.texture) - 1)


def stack(*layers: Floats | float) -> Floats:
    """Images (height, width, k) and constants as the channels of one image, as large as the largest."""
    return np.dstack(_same_size(layers))


def darker(one: Floats, other: Floats | float) -> Floats:
    """Of two occlusions. Both stand for the same shadows, so a product would count them twice."""
    return np.minimum(*_same_size((one, other)))


def _same_size(layers: Sequence[Floats | float]) -> list[Floats]:
    images = [np.asarray(layer, np.float32).reshape(np.shape(layer) or (1, 1, 1)) for layer in layers]
    height, width = (max(image.shape[axis] for image in images) for axis in (0, 1))
    # Across first, while there are few rows: whole rows copy far faster than single texels.
    return [_stretch(_stretch(image, width, 1), height, 0) for image in images]


def _stretch(image: Floats, size: int, axis: int) -> Floats:
    have = image.shape[axis]
    if have in (1, size):
        return image if have == size else image.repeat(size, axis)
    taps = linear_taps((np.arange(size, dtype=np.float32) + 0.5) * have / size, have, "clip")
    return np.add(*(image.take(lines, axis) * np.expand_dims(share, (1 - axis, 2)) for lines, share in taps))


def png(pixels: Floats, record: MapRecord | None = None) -> Picture:
    """RGBA or gray, in 8 bits a channel, which is all that compressed textures keep."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "picture.png")
        write_image(path, pixels, record.texts if record else None)
        return Picture(path.read_bytes(), ".png", max(pixels.shape[:2]))


def image_from(content: bytes, name: str) -> bpy.types.Image:
    """A packed image of a file's bytes, whose colors do not depend on its alpha."""
    image = bpy.data.images.new(name, 1, 1)
    image.source, image.filepath, image.alpha_mode = "FILE", f"//{name}", "CHANNEL_PACKED"
    image.pack(data=content, data_len=len(content))
    return image
