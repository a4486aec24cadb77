"""Haemoglobin before and after shading, for docs/particles.md."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from directional_ao.bake_scripts.particles.settings import FileSettings
from directional_ao.bake_scripts.particles.shade_file import shade_file
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
HAEMOGLOBIN = ROOT.parent / "shared" / "assets" / "particles" / "4hhb.pdb"
SIDE = 560

if not HAEMOGLOBIN.exists():
    print(f"Skipped: {HAEMOGLOBIN} is missing.")
    sys.exit()

sheet = Image.new("RGBA", (2 * SIDE, SIDE))
with TemporaryDirectory() as folder:
    for index, options in enumerate([{"intensity": 0}, {}]):
        path = Path(folder, f"{index}.png")
        shade_file(HAEMOGLOBIN, [path], FileSettings(picture_size=SIDE, **options))
        with Image.open(path) as picture:
            sheet.paste(picture, (index * SIDE, 0))
sheet = sheet.crop(sheet.getbbox())
page = Image.alpha_composite(Image.new("RGBA", sheet.size, "white"), sheet)
page.convert("RGB").save(ROOT / "docs" / "images" / "particles.jpg", quality=88, subsampling=0)
