import zlib

import numpy as np

from ..gltf import Glb

ADDED = r"/(TEXCOORD|COLOR)_\d$|/occlusionTexture/|(mesh|material)/name$"
CHANGED = r"/occlusionTexture/(?!own)|(mesh|material)/name$"
FOR_ENGINES = r"/attributes/(TANGENT|NORMAL)$"
BY_REFERENCE = {
    "accessors",
    "bufferViews",
    "buffers",
    "meshes",
    "materials",
    "textures",
    "images",
    "samplers",
}


def facts(path):
    file, found = Glb(path), {}
    document = file.document

    def add(key, value):
        if isinstance(value, dict | list):
            for name, child in value.items() if isinstance(value, dict) else enumerate(value):
                add(f"{key}/{name}", resolved(key.rpartition("/")[2], name, child))
        else:
            found[key] = value

    def resolved(parent, name, value):
        if type(value) is not int:
            return primitives(value) if name == "primitives" else value
        if name in ("input", "output", "inverseBindMatrices") or parent == "attributes":
            return checksum(file.array(value))
        if name == "index" and parent.endswith(("Texture", "own")):
            texture = document["textures"][value]
            sampler = document["samplers"][texture["sampler"]] if "sampler" in texture else None
            return {**texture, "sampler": sampler}
        if name == "source" and "images" in document:
            return zlib.crc32(file.image_bytes(document["images"][value]))
        if name == "material":
            return with_own_occlusion(document["materials"][value])
        return document["meshes"][value] if name == "mesh" else value

    def primitives(listed):
        return [
            {key: value for key, value in each.items() if key not in ("indices", "mode")}
            | {"attributes": at_corners(each, each["attributes"])}
            | {"targets": [at_corners(each, target) for target in each.get("targets", ())]}
            for each in listed
        ]

    def at_corners(primitive, attributes):
        return {
            name: checksum(file.array(number)[file.order(primitive)]) for name, number in attributes.items()
        }

    add("", {key: value for key, value in document.items() if key not in BY_REFERENCE})
    return found


def with_own_occlusion(material):
    """Our texture's extras keep the artist's."""
    slot = material.get("occlusionTexture", {})
    own = slot.get("extras", {}).get("directional_ao", {"replaced": slot}).get("replaced", {})
    return material | {
        "occlusionTexture": {key: slot[key] for key in slot.keys() - {"extras"}} | {"own": own}
    }


def checksum(values):
    return f"{values.shape} {zlib.crc32(np.ascontiguousarray(values + 0.0, float))}"
