"""What a model file says, read without Blender, so that two files can be compared.

Facts are a flat dict by path, with numbers that refer to other parts replaced by what they refer to.
"""

import re

from . import fbx, gltf, usd

READERS = {
    ".gltf": gltf,
    ".glb": gltf,
    ".fbx": fbx,
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), usd),
}


def facts(path):
    return READERS[path.suffix.lower()].facts(path)


def differences(source, written, for_engine=False):
    """The facts that were lost, changed or added, other than by a bake. An engine needs tangents too."""
    reader, before, after = READERS[source.suffix.lower()], facts(source), facts(written)
    added = re.compile(reader.ADDED + f"|{reader.FOR_ENGINES}" * for_engine)
    changed = re.compile(reader.CHANGED + f"|{reader.FOR_ENGINES}" * for_engine)
    return [
        *(f"lost {key}" for key in before if key not in after and not changed.search(key)),
        *(
            f"changed {key}"
            for key in before
            if after.get(key, before[key]) != before[key] and not changed.search(key)
        ),
        *(f"added {key}" for key in after if key not in before and not added.search(key)),
    ]
