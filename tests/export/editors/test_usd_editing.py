"""A USD file comes back with the bake, and otherwise as it was."""

import shutil

import numpy as np
import pytest
from directional_ao.bake_scripts.blender.data.bundled_libraries import bundled_module
from support.facts import differences
from support.library import bake
from support.model_files import png_bytes, written
from support.unity import sample

Usd, UsdGeom, UsdShade, UsdUtils = (
    bundled_module(f"pxr.Usd{name}") for name in ("", "Geom", "Shade", "Utils")
)
QUAD = """
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
"""
PAINT = """
    def Material "Paint" {
        token outputs:surface.connect = <Surface.outputs:surface>
        def Shader "Surface" {
            uniform token info:id = "UsdPreviewSurface"
            token outputs:surface
        }
    }
"""
LID = """
    def Mesh "Lid" {
        int[] faceVertexCounts = [4]
        int[] faceVertexIndices = [0, 1, 2, 3]
        point3f[] points = [(90, -10, 0.05), (110, -10, 0.05), (110, 10, 0.05), (90, 10, 0.05)]
    }
"""
FAR = """
    double3 xformOp:translate = (100, 0, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
"""


def save(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'#usda 1.0\n(\n    upAxis = "Z"\n    metersPerUnit = 1\n)\n{text}')
    return path


def tile(name, material, more=""):
    schemas = '(prepend apiSchemas = ["MaterialBindingAPI"])'
    return f'def Mesh "{name}" {schemas} {{{QUAD}{more}\n rel material:binding = <{material}>\n}}\n'


def occlusion(model, path):
    """In the middle of a mesh, as a viewer reads it."""
    stage = Usd.Stage.Open(str(model))
    prim = stage.GetPrimAtPath(path)
    material, _ = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()

    def behind(shader, name):
        return UsdShade.Shader(shader.GetInput(name).GetValueProducingAttributes()[0].GetPrim())

    texture = behind(material.ComputeSurfaceSource()[0], "occlusion")
    uvs = (
        UsdGeom.PrimvarsAPI(prim)
        .GetPrimvar(behind(texture, "st").GetInput("varname").Get())
        .ComputeFlattened()
    )
    return sample(texture.GetInput("file").Get().resolvedPath, np.mean(uvs, axis=0)[None])[0, 0]


def test_meshes_that_share_a_material_keep_their_own_shadows_and_all_else(scene, tmp_path):
    more = "custom int health = 100\n float acme:glow.timeSamples = {1: 0, 9: 2}"
    tiles = tile("Open", "/World/Paint", more) + tile("Covered", "/World/Paint", FAR)
    source = save(tmp_path / "a.usda", f'def Xform "World" (kind = "component") {{{PAINT}{tiles}{LID}}}')
    model = written(source)
    assert differences(source, model) == []
    assert [occlusion(model, f"/World/{name}") for name in ("Open", "Covered")] == pytest.approx(
        [1, 0], abs=0.03
    )


def test_the_comparison_sees_a_loss(tmp_path):
    files = (
        save(tmp_path / f"{name}.usda", tile("Open", "/None", more)) for name, more in (("a", FAR), ("b", ""))
    )
    assert len(differences(*files)) == 2


def test_instances_of_another_file_stay_instances(scene, tmp_path):
    save(tmp_path / "parts/tile.usda", f'def Xform "Tile" {{{PAINT}{tile("Mesh", "/Tile/Paint")}}}')
    arcs = f"(instanceable = true\n references = @{(tmp_path / 'parts/tile.usda').as_posix()}@</Tile>)"
    source = save(
        tmp_path / "a.usda", f'def Xform "Open" {arcs} {{}}\ndef Xform "Covered" {arcs} {{{FAR}}}\n{LID}'
    )
    model = written(source)
    assert differences(source, model) == []
    assert [occlusion(model, f"/{name}/Mesh") for name in ("Open", "Covered")] == pytest.approx(
        [1, 0], abs=0.03
    )
    assert "@../../parts/tile.usda@" in model.read_text()


def test_meshes_within_an_instance_can_share_a_material(scene, tmp_path):
    tiles = tile("Open", "/Kit/Paint") + tile("Covered", "/Kit/Paint", FAR)
    placed = 'def Xform "A" (instanceable = true\n references = </Kit>) {}'
    model = written(save(tmp_path / "a.usda", f'class Xform "Kit" {{{PAINT}{tiles}}}\n{placed}\n{LID}'))
    assert [occlusion(model, f"/A/{name}") for name in ("Open", "Covered")] == pytest.approx([1, 0], abs=0.03)


def test_another_variant_does_not_get_uvs_that_do_not_fit_it(scene, tmp_path):
    small = QUAD.replace("[4]", "[3]").replace(", 3]", "]")
    variants = f'"high" {{ def Mesh "Mesh" {{{QUAD}}}\n}}\n "low" {{ def Mesh "Mesh" {{{small}}}\n}}'
    header = '(variants = {string lod = "high"}\n prepend variantSets = "lod")'
    source = save(
        tmp_path / "a.usda", f'def Xform "Hut" {header} {{\n variantSet "lod" = {{{variants}\n}}\n}}'
    )
    stage = Usd.Stage.Open(str(written(source)))
    counts = []
    for choice in ("high", "low"):
        stage.GetPrimAtPath("/Hut").GetVariantSet("lod").SetVariantSelection(choice)
        counts.append(
            len(stage.GetPrimAtPath("/Hut/Mesh").GetAttribute("primvars:DirectionalAO_UV").Get() or ())
        )
    assert counts == [4, 0]


def test_the_darker_occlusion_wins_on_shared_uvs(scene, tmp_path):
    (tmp_path / "own.png").write_bytes(png_bytes((255, 102, 255)))
    own = """
        float inputs:occlusion.connect = </Paint/Own.outputs:g>
    }
    def Shader "Own" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @own.png@
        float2 inputs:st.connect = </Paint/UVs.outputs:result>
        float outputs:g
    }
    def Shader "UVs" {
        uniform token info:id = "UsdPrimvarReader_float2"
        string inputs:varname = "st"
        float2 outputs:result
    }"""
    uvs = 'texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")'
    paint = PAINT.replace("outputs:surface\n        }", f"outputs:surface{own}")
    model = written(save(tmp_path / "a.usda", paint + tile("Open", "/Paint", uvs) + LID))
    assert occlusion(model, "/Open") == pytest.approx(0.4, abs=0.01)


def test_a_package_holds_its_textures_and_the_new_one(scene, tmp_path):
    (tmp_path / "logo.png").write_bytes(png_bytes("red"))
    loose = save(tmp_path / "a.usda", PAINT + tile("Open", "/Paint", "asset logo = @./logo.png@"))
    UsdUtils.CreateNewUsdzPackage(str(loose), str(source := tmp_path / "b.usdz"))
    model = shutil.move(written(source), tmp_path / "alone.usdz")
    assert differences(source, model) == []
    stage = Usd.Stage.Open(str(model))
    assert "alone.usdz[" in stage.GetAttributeAtPath("/Paint/DirectionalAO.inputs:file").Get().resolvedPath


def test_what_is_no_mesh_is_named_and_local_paths_are_cut(scene, tmp_path):
    scatter = f"""def PointInstancer "Rocks" (customData = {{string from = "/home/bob/rocks.ma"}}) {{
        point3f[] positions = [(5, 0, 0), (9, 0, 0)]
        int[] protoIndices = [0, 0]
        rel prototypes = </Rocks/Rock>
        def Mesh "Rock" {{{QUAD}}}
    }}"""
    status, report = bake(save(tmp_path / "a.usda", f"{scatter}\n{LID}"), "-o", tmp_path / "maps")
    assert status == 0 and '"Rocks" cannot show the map' in report["assets"][0]["warnings"][-1]
    assert 'from = "rocks.ma"' in (tmp_path / "maps/a/a_dirao.usda").read_text()
