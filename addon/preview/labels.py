"""The lines and names of the split screen."""

import blf
import gpu
from bpy.types import Context
from gpu_extras.batch import batch_for_shader

from ...bake_scripts.preview.settings import OCCLUSIONS, STRIPS

TEXT_SIZE, TEXT_HEIGHT = 15, 24
LINE_COLOR = (0.9, 0.9, 0.9, 1)


def draw_split_labels(context: Context) -> None:
    strip, height = context.region.width / len(STRIPS), context.region.height
    scale = context.preferences.system.ui_scale
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    ends = [(round(strip * index) + 0.5, y) for index in range(1, len(STRIPS)) for y in (0, height)]
    shader.bind()
    shader.uniform_float("color", LINE_COLOR)
    batch_for_shader(shader, "LINES", {"pos": ends}).draw(shader)

    blf.size(0, TEXT_SIZE * scale)
    blf.color(0, 1, 1, 1, 1)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 5, 0, 0, 0, 1)
    for index, name in enumerate(STRIPS):
        text = OCCLUSIONS[name][0]
        left = strip * index + min(strip / 2, 100 * scale) - blf.dimensions(0, text)[0] / 2
        blf.position(0, round(left), TEXT_HEIGHT * scale, 0)
        blf.draw(0, text)
    blf.disable(0, blf.SHADOW)
