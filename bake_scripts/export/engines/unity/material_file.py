"""The text of a .mat file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ....blender.materials.node_search import ImageTexture
from ....core.common.vectors import Floats
from ....core.images.srgb import to_srgb
from .assets import Place, UnityAsset, quoted

ALPHA_TEST_QUEUE, TRANSPARENT_QUEUE = 2450, 3000
CULL_OFF, CULL_BACK = 0, 2
ONE_MINUS_SOURCE_ALPHA = 10
NO_EMISSION, BAKED_EMISSION = 4, 2


class Slot(NamedTuple):
    guid: str
    matrix: Floats = np.eye(4)
    """Of its UVs. A texture's own settings only scale and move them."""
    texture: ImageTexture | None = None


@dataclass
class MaterialFile:
    shader: str
    """A GUID."""
    terms: tuple[str, ...]
    """How it reads the map. A version that the artist has edited is right only while these stay the same."""
    textures: dict[str, Slot] = field(default_factory=dict)
    floats: dict[str, float] = field(default_factory=dict)
    colors: dict[str, Sequence[float]] = field(default_factory=dict)
    keywords: list[str] = field(default_factory=list)
    queue: int = -1
    render_type: str = ""
    emits: bool = False
    disabled_passes: Sequence[str] = ()
    sub_asset: str = ""

    def asset(self, place: Place) -> UnityAsset:
        textures = [
            f"{name}:\n"
            f"        m_Texture: {{fileID: 2800000, guid: {guid}, type: 3}}\n"
            f"        m_Scale: {_vector('xy', matrix.diagonal())}\n"
            f"        m_Offset: {_vector('xy', matrix[:, 3])}"
            for name, (guid, matrix, _) in sorted(self.textures.items())
        ]
        floats = [f"{name}: {_number(value)}" for name, value in sorted(self.floats.items())]
        colors = [f"{name}: {_vector('rgba', value)}" for name, value in sorted(self.colors.items())]
        text = f"""\
%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!21 &2100000
Material:
  serializedVersion: 8
  m_ObjectHideFlags: 0
  m_Name: {quoted(place.path.stem)}
  m_Shader: {{fileID: 4800000, guid: {self.shader}, type: 3}}
  m_ValidKeywords:{_sequence(sorted(self.keywords), 2)}
  m_InvalidKeywords: []
  m_LightmapFlags: {BAKED_EMISSION if self.emits else NO_EMISSION}
  m_EnableInstancingVariants: 1
  m_DoubleSidedGI: 0
  m_CustomRenderQueue: {self.queue}
  stringTagMap: {{{f"RenderType: {self.render_type}" if self.render_type else ""}}}
  disabledShaderPasses:{_sequence(self.disabled_passes, 2)}
  m_SavedProperties:
    serializedVersion: 3
    m_TexEnvs:{_sequence(textures, 4)}
    m_Ints: []
    m_Floats:{_sequence(floats, 4)}
    m_Colors:{_sequence(colors, 4)}
{self.sub_asset}"""
        return UnityAsset(
            place, text.encode(), "NativeFormatImporter:\n  mainObjectFileID: 2100000\n", self.terms
        )


def srgba(linear: Floats, alpha: float = 1.0) -> list[float]:
    """Unity stores a colour as its picker shows it."""
    return [*to_srgb(linear).tolist(), alpha]


def _number(value: float) -> str:
    return np.format_float_positional(float(value), precision=6, trim="-")


def _vector(keys: str, values: Sequence[float] | Floats) -> str:
    return "{" + ", ".join(f"{key}: {_number(value)}" for key, value in zip(keys, values, strict=False)) + "}"


def _sequence(items: Sequence[str], indent: int) -> str:
    return "".join(f"\n{' ' * indent}- {item}" for item in items) or " []"
