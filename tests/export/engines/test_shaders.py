"""What can be checked of the shaders without Unity's own includes."""

import re
import shutil
import subprocess

import pytest
from directional_ao.bake_scripts.blender.materials.pbr import PbrMaterial
from directional_ao.bake_scripts.export.engines.unity.assets import ROOT, shader_assets
from directional_ao.bake_scripts.export.engines.unity.lit import lit_material
from directional_ao.bake_scripts.export.engines.unity.textures import Textures
from directional_ao.bake_scripts.export.model.exported_model import MaterialVariant

SOURCES = {asset.place.path.name: asset.content.decode() for asset in shader_assets()}
PROPERTIES = set(re.findall(r'(\w+) \("', SOURCES["DirectionalAO.shader"]))
AS_A_PIPELINE_WOULD = """
#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };
#define UNITY_VERTEX_INPUT_INSTANCE_ID
#define UnpackNormal(packed) (packed.xyz * 2 - 1)
#define TransformObjectToWorldNormal(n) normalize(n)
#define DIRAO_POINT_TO_WORLD(p) (p)
#define DIRAO_NORMAL_TO_WORLD(n) (n)
#define DIRAO_DIRECTION_TO_WORLD(d) (d)
#define DIRAO_MIRROR_SIGN 1.0
#include "DiraoSurface.hlsl"
#include "DiraoShaderGraph.hlsl"
float4 main(DiraoVertex v) : SV_Target { return DiraoReadSurface(DiraoPlace(v), true).ao; }
"""


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="needs glslang")
def test_the_code_that_all_pipelines_share_compiles_as_hlsl(tmp_path):
    for name, text in {**SOURCES, "main.hlsl": AS_A_PIPELINE_WOULD}.items():
        (tmp_path / name).write_text(text)
    command = ["glslangValidator", "-D", "-V", "-S", "frag", "-e", "main", "--amb", "--aml", "main.hlsl"]
    subprocess.run(command, cwd=tmp_path, check=True)


def test_every_include_of_ours_is_exported():
    included = {name for text in SOURCES.values() for name in re.findall(r'#include "(Dirao[^"]+)', text)}
    assert included and included <= set(SOURCES)


def test_materials_properties_and_uniforms_agree():
    material = lit_material(MaterialVariant(None, PbrMaterial()), "0" * 32, Textures(ROOT, []))
    assert {*material.floats, *material.colors, *material.textures} <= PROPERTIES
    declarations = SOURCES["DiraoSurface.hlsl"].partition("CBUFFER_END")[0]
    uniforms = {name.removesuffix("_ST") for name in re.findall(r" (_\w+)", declarations)}
    assert PROPERTIES - uniforms == {"_AlphaClip", "_Transparent", "_DstBlend", "_ZWrite", "_Cull"}
    assert uniforms <= PROPERTIES
