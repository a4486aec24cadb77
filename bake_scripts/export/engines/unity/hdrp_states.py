"""The render states that HDRP's inspector would give a Lit material. Without them it draws wrongly."""

from ....blender.materials.pbr import PbrMaterial
from .material_file import (
    ALPHA_TEST_QUEUE,
    CULL_BACK,
    CULL_OFF,
    ONE_MINUS_SOURCE_ALPHA,
    TRANSPARENT_QUEUE,
    MaterialFile,
)

HDRP_LIT = "6e4ae4064600d784cac1e41a9e6f2e59"
# HDRP's queues for surfaces that take decals.
OPAQUE_QUEUE, CUTOUT_QUEUE = 2225, ALPHA_TEST_QUEUE + 25
EQUAL, LESS_OR_EQUAL = 3, 4

# Without a version, HDRP takes a material for an ancient one, and migrates it.
_VERSION = """\
--- !u!114 &11400000
MonoBehaviour:
  m_ObjectHideFlags: 11
  m_GameObject: {fileID: 0}
  m_Enabled: 1
  m_Script: {fileID: 11500000, guid: da692e001514ec24dbc4cca1949ff7e8, type: 3}
  m_Name: ""
  version: 13
"""
_UNUSED_PASSES = (
    "MOTIONVECTORS",
    "TransparentDepthPrepass",
    "TransparentDepthPostpass",
    "TransparentBackface",
    "RayTracingPrepass",
)
_STENCILS = {
    "_StencilRef": 0,
    "_StencilRefDepth": 8,
    "_StencilRefGBuffer": 10,
    "_StencilRefMV": 40,
    "_StencilWriteMask": 6,
    "_StencilWriteMaskDepth": 9,
    "_StencilWriteMaskGBuffer": 15,
    "_StencilWriteMaskMV": 41,
}
_TRANSPARENT_STENCILS = {"_StencilRefDepth": 0, "_StencilRefGBuffer": 2, "_StencilRefMV": 32}


def apply_states(material: MaterialFile, pbr: PbrMaterial) -> None:
    cull = CULL_OFF if pbr.double_sided else CULL_BACK
    material.sub_asset, material.disabled_passes, material.queue = _VERSION, _UNUSED_PASSES, OPAQUE_QUEUE
    material.keywords += ["_DISABLE_SSR_TRANSPARENT", *["_DOUBLESIDED_ON"] * pbr.double_sided]
    material.floats |= {
        **_STENCILS,
        "_DoubleSidedEnable": pbr.double_sided,
        "_CullMode": cull,
        "_CullModeForward": cull,
        "_ZTestDepthEqualForOpaque": LESS_OR_EQUAL if pbr.blended else EQUAL,
    }
    if pbr.blended:
        material.queue, material.render_type = TRANSPARENT_QUEUE, "Transparent"
        material.keywords += ["_SURFACE_TYPE_TRANSPARENT", "_ENABLE_FOG_ON_TRANSPARENT"]
        material.floats |= dict.fromkeys(("_DstBlend", "_AlphaDstBlend"), ONE_MINUS_SOURCE_ALPHA)
        material.floats |= {**_TRANSPARENT_STENCILS, "_SurfaceType": 1, "_ZWrite": 0}
    elif pbr.cutoff is not None:
        material.queue, material.render_type = CUTOUT_QUEUE, "TransparentCutout"
        material.keywords.append("_ALPHATEST_ON")
        material.floats |= {"_AlphaCutoffEnable": 1, "_AlphaCutoff": pbr.cutoff, "_ZTestGBuffer": EQUAL}
