"""Where an FBX's textures lie. Blender's exporter leaves out their UV set, and inverts their tiling."""

from collections.abc import Mapping

import bpy
import numpy as np

from ...blender.materials.pbr import read_pbr
from ...blender.materials.surface_inputs import ALPHA, COLOR, EMISSION, METALLIC, NORMAL, ROUGHNESS
from ..editors.fbx.document import FbxFile, name_of, set_property
from ..materials.wiring import turn_and_scale
from ..model.exported_model import ExportedModel, MaterialVariant

_INPUTS = {
    b"DiffuseColor": COLOR,
    b"TransparencyFactor": ALPHA,
    b"ReflectionFactor": METALLIC,
    b"Shininess": ROUGHNESS,
    b"ShininessExponent": ROUGHNESS,
    b"EmissiveColor": EMISSION,
    b"NormalMap": NORMAL,
}


def place_textures(
    file: FbxFile, model: ExportedModel, materials: Mapping[MaterialVariant, bpy.types.Material]
) -> None:
    users = {materials[variant].name: (item, variant) for item in model.objects for variant in item.variants}
    for material in [each for each in file.objects_of(b"Material") if name_of(each) in users]:
        item, variant = users[name_of(material)]
        inputs = read_pbr(materials[variant]).inputs
        for link in file.inputs(material, b"Texture"):
            texture = inputs[_INPUTS[link.props[3]]].texture if link.props[3] in _INPUTS else None
            if texture:
                turn, scale = turn_and_scale(texture.matrix)
                element = file.source(link)
                set_property(element, b"UVSet", b"KString", item.layer_of(texture).encode(), flags=b"")
                set_property(element, b"Translation", b"Vector", *texture.matrix[:3, 3].tolist())
                set_property(element, b"Rotation", b"Vector", 0.0, 0.0, float(np.degrees(turn)))
                set_property(element, b"Scaling", b"Vector", *scale)
