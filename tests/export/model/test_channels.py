"""UV channels keep their numbers, and the map keeps out of Unity's lightmap channel."""

import numpy as np
import pytest
from support.exports import add_layer, export_here, store_map
from support.fbx_reader import read_fbx
from support.gltf import Glb
from support.scenes import add_quad
from support.unity import import_model


def add_layered_quad(count, baked, rendered=0):
    """Layer n reaches 1 / (n + 1) in U."""
    quad = add_quad("Quad")
    for number in range(1, count):
        add_layer(quad, f"Layer{number}", lambda u, v, number=number: (u / (number + 1), v))
    quad.data.uv_layers[rendered].active_render = True
    return store_map(quad, layer=quad.data.uv_layers[baked].name)


def layers_of(channels):
    return [round(1 / np.reshape(uvs, (-1, 2))[:, 0].max()) - 1 for uvs in channels]


@pytest.mark.parametrize(
    ("count", "baked", "layers", "source"),
    [
        (1, 0, [0], 0),
        (2, 0, [0, 1], 0),
        (2, 1, [0, 1, 1], 4),
        (3, 1, [0, 1, 2, 1], 5),
        (7, 6, [*range(7)], 8),
    ],
)
def test_in_unity(scene, tmp_path, count, baked, layers, source):
    model = export_here([add_layered_quad(count, baked, rendered=count - 1)], tmp_path).model
    renderers, materials = import_model(model, tmp_path)
    assert (layers_of(renderers["Quad"].uvs), materials["Quad"].floats["_MapSource"]) == (layers, source)


def test_in_unreal(scene, tmp_path):
    report = export_here([add_layered_quad(4, 2, rendered=1)], tmp_path, to="unreal")
    assert layers_of(read_fbx(report.model)["meshes"]["Quad"]["uvs"]) == [0, 1, 2, 3]
    assert "UV channel 2" in report.notes[-1]


def test_in_gltf(scene, tmp_path):
    file = Glb(export_here([add_layered_quad(4, 2, rendered=1)], tmp_path, to="gltf").model)
    assert layers_of(file.corners(file.primitives("Quad")[0], f"TEXCOORD_{n}") for n in range(4)) == [
        0,
        1,
        2,
        3,
    ]
    assert file.document["materials"][0]["occlusionTexture"]["texCoord"] == 2
