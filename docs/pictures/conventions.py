"""The figure of docs/conventions.md: a floor beside a wall, under each sky."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT, FINE = 340, 270, 3
"""Of one of the three drawings, which are made FINE times as large and then shrunk."""
RADIUS, WALL, RAYS = 135, 22, 14
ORIGIN = np.array([WIDTH / 2, HEIGHT - 70])
BENT = np.arctan(2 / np.pi)
INK, STONE, PAPER, BLOCKED, ACCENT = "#e8e8e8", "#5a5f66", "#2b2e33", "#777777", "#ffb347"


def towards(angle: float, length: float = RADIUS) -> tuple[float, ...]:
    """A point of the drawing; angles are from the normal, towards +x."""
    return tuple((ORIGIN + length * np.array([np.sin(angle), -np.cos(angle)])) * FINE)


def sky_color(angle: float, sign: int) -> tuple[int, ...]:
    return tuple(int(127.5 * (1 + sign * each)) for each in (np.sin(angle), 0, np.cos(angle)))


def drawing(caption: str, sign: int) -> Image.Image:
    image = Image.new("RGB", (WIDTH * FINE, HEIGHT * FINE), PAPER)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(15 * FINE)
    centre, (x, y) = towards(0, 0), ORIGIN
    for angle in np.linspace(-np.pi / 2, np.pi / 2, 1500) if sign else ():
        pen.line([towards(angle), towards(angle, RADIUS + 14)], sky_color(angle, sign), 2 * FINE)
    for angle in np.arcsin((np.arange(RAYS) + 0.5) / RAYS * 2 - 1):
        if angle > 0:
            pen.line([centre, towards(angle)], sky_color(angle, sign) if sign else INK, FINE)
        else:
            pen.line([centre, towards(angle, min(WALL / -np.sin(angle), 170))], BLOCKED, FINE)
    pen.rectangle(list(np.array([10, y, WIDTH - 10, y + 14]) * FINE), STONE)
    pen.rectangle(list(np.array([x - WALL - 14, 0, x - WALL, y]) * FINE), STONE)
    for angle, name, color in () if sign else ((0, "n", "#7ec8ff"), (BENT, "b", ACCENT)):
        pen.line([centre, towards(angle, RADIUS + 5)], color, 3 * FINE)
        pen.text(towards(angle, RADIUS + 18), name, color, font, "mm")
    pen.text((WIDTH * FINE / 2, (HEIGHT - 26) * FINE), caption, INK, font, "mm")
    return image.resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS)


captions = {
    "Half the rays escape: A = 0.5": 0,
    "Positive sky, (1 + d) / 2": 1,
    "Negative sky, (1 - d) / 2": -1,
}
figure = np.hstack([np.asarray(drawing(caption, sign)) for caption, sign in captions.items()])
Image.fromarray(figure).save(Path(__file__).parents[1] / "images" / "bent-normal.png", optimize=True)
