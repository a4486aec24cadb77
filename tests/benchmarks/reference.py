"""Print the errors of some maps of one object: reference.py FILE.blend OBJECT MAP.png..."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.reference import Reference

path, name, *maps = sys.argv[1:]
bpy.ops.wm.open_mainfile(filepath=path)
reference, scores = Reference(name), {}
for each in maps:
    pixels = np.asarray(Image.open(each))[::-1] / np.float32(255)
    scores[each] = {
        "blotch": reference.blotch(pixels),
        **reference.flaws(pixels),
        **reference.texel_errors(pixels),
    }
print(json.dumps(scores))
