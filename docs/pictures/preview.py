"""Plain against directional AO for the README, and the sheet for docs/preview.md."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from directional_ao import BakeSettings, bake
from directional_ao.bake_scripts.core.images.formats import write_image
from directional_ao.bake_scripts.preview.pictures.contact_sheet import draw_picture, tile
from directional_ao.bake_scripts.preview.pictures.offscreen_renderer import OffscreenRenderer, develop
from directional_ao.bake_scripts.preview.settings import PictureSettings
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
IMAGES = ROOT / "docs" / "images"
MODELS = ROOT.parent / "shared" / "assets" / "models"
sys.path.insert(0, str(ROOT / "tests"))
from support.pictures import add_pavilion, against_cycles, open_and_bake  # noqa: E402

LABELS = {"plain": "Plain AO", "directional": "Directional AO", "cycles": "Cycles, for reference"}
SIDE, CROP = 480, 46


def write_two_tone_sky(path: Path) -> None:
    """Warm on the left and cool on the right."""
    latitude, longitude = np.meshgrid(np.linspace(-0.5, 0.5, 64), np.linspace(1, -1, 128), indexing="ij")
    right = (np.cos(latitude * np.pi) * np.cos(longitude * np.pi))[..., None]
    light = np.maximum(-right, 0) ** 2 * (5.0, 2.5, 0.5) + np.maximum(right, 0) ** 2 * (0.4, 2.6, 4.8) + 0.05
    write_image(path, np.dstack([light, np.ones((64, 128))]).astype(np.float32))


def comparison(folder: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    objects = add_pavilion()
    bake(objects, BakeSettings(size=320, space="tangent"))
    write_two_tone_sky(folder / "sky.exr")
    camera = {"picture_size": SIDE, "view_rotation": 10, "view_elevation": 24}
    settings = PictureSettings(hdri=folder / "sky.exr", sky_rotation=0, materials=False, **camera)
    pictures, _ = against_cycles(objects, settings, folder, samples=48)
    cells = [(label, develop(pictures[name].clip(0, 1))[CROP:-CROP]) for name, label in LABELS.items()]
    write_image(IMAGES / "comparison.png", tile(cells, len(cells)))


def sheet(folder: Path) -> None:
    objects = open_and_bake(MODELS, "flight_helmet", size=512)
    write_image(
        folder / "sheet.png",
        draw_picture(OffscreenRenderer(objects, PictureSettings(picture_size=280, materials=False))),
    )
    Image.open(folder / "sheet.png").convert("RGB").save(IMAGES / "sheet.jpg", quality=88, subsampling=0)


with TemporaryDirectory() as name:
    comparison(Path(name))
    if MODELS.is_dir():
        sheet(Path(name))
