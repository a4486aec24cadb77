"""Assets, their GUIDs, and the .meta files that say how Unity imports them."""

import json
import re
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ....core.common.ownership import digest

MIN_SIZE_LIMIT, MAX_SIZE_LIMIT = 32, 16384
WRAP_MODES = {"REPEAT": 0, "EXTEND": 1, "CLIP": 1, "MIRROR": 2}

_SOURCES = Path(__file__).parents[4] / "shaders"


class Place(NamedTuple):
    path: PurePosixPath
    """Below the project's Assets folder."""
    guid: str

    def beside(self, name: str) -> "Place":
        """Of an asset that belongs to this one. Users' projects hold these GUIDs, so the rule must stay."""
        return Place(self.path.parent / name, uuid.uuid5(uuid.UUID(self.guid), name.casefold()).hex)


ROOT = Place(PurePosixPath("."), "3f1c5a0e7b524d8e9a64d17a0c2be4a9")
SHADER = ROOT.beside("DirectionalAO/Shaders/DirectionalAO.shader")


def _unchanged(meta: str, old_terms: list[str]) -> str:
    return meta


@dataclass(frozen=True)
class UnityAsset:
    place: Place
    content: bytes
    importer: str
    """The importer's section of the .meta file."""
    terms: tuple[str, ...] = ()
    """Words that the .meta file remembers, so that the next export can tell what has changed."""
    update: Callable[[str, list[str]], str] = _unchanged
    """Brings a .meta file, written under other terms, up to date without losing the artist's settings."""
    marks: tuple[str, ...] = ()
    """Of a model's `Origin`."""

    @property
    def stamp(self) -> str:
        """For the importer's userData, which Unity keeps when it rewrites a .meta file."""
        return " ".join(["dirao1", digest(self.content), *self.terms, *self.marks])

    @property
    def meta(self) -> str:
        return f"fileFormatVersion: 2\nguid: {self.place.guid}\n{self.importer}  userData: {self.stamp}\n"


def quoted(text: str) -> str:
    """A YAML scalar in ASCII that reads back as `text`, whatever it holds."""
    escaped = json.dumps(text, ensure_ascii=False)
    return re.sub(r"[^ -~]", lambda found: _escape(ord(found[0])), escaped)


def _escape(code: int) -> str:
    return f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}"


def shader_assets() -> list[UnityAsset]:
    sources = {path.name: path for path in sorted((_SOURCES / "unity").glob("D*"))}
    sources |= {"DiraoLighting.hlsl": _SOURCES / "lighting.glsl", "LICENSE.txt": _SOURCES / "LICENSE"}
    importers = {".shader": "ShaderImporter", ".hlsl": "ShaderIncludeImporter", ".txt": "TextScriptImporter"}
    return [
        UnityAsset(
            ROOT.beside(f"{SHADER.path.parent}/{name}"),
            source.read_bytes(),
            f"{importers[Path(name).suffix]}:\n",
        )
        for name, source in sources.items()
    ]


def texture_asset(place: Place, content: bytes, side: int, role: str, wrap: int = 0) -> UnityAsset:
    """`side` is the longer one, in pixels. `role` is color, normal or data, and `wrap` is of `WRAP_MODES`."""
    limit = min(max(1 << (side - 1).bit_length(), MIN_SIZE_LIMIT), MAX_SIZE_LIMIT)
    importer = f"""\
TextureImporter:
  serializedVersion: 13
  mipmaps:
    enableMipMap: 1
    sRGBTexture: {int(role == "color")}
    mipMapsPreserveCoverage: 0
  maxTextureSize: {limit}
  textureSettings:
    serializedVersion: 2
    filterMode: 1
    aniso: 1
    mipBias: 0
    wrapU: {wrap:d}
    wrapV: {wrap:d}
    wrapW: {wrap:d}
  nPOTScale: 0
  alphaUsage: 1
  alphaIsTransparency: 0
  textureType: {int(role == "normal")}
  textureShape: 1
  ignorePngGamma: 1
  swizzle: 50462976
  platformSettings:
  - serializedVersion: 3
    buildTarget: DefaultTexturePlatform
    maxTextureSize: {limit}
    textureFormat: -1
    textureCompression: 2
    compressionQuality: 50
    crunchedCompression: 0
    overridden: 0
"""
    keys = ("maxTextureSize", "wrap[UVW]", "textureType", "sRGBTexture")
    terms = tuple(str(int(value)) for value in (limit, wrap, role == "normal", role == "color"))

    def update(meta: str, old_terms: list[str]) -> str:
        for key, old, new in zip(keys, old_terms, terms, strict=False):
            meta = re.sub(rf"(?m)^( +{key}): {re.escape(old)}\b", rf"\1: {new}", meta)
        return meta

    return UnityAsset(place, content, importer, terms, update)


def model_asset(place: Place, content: bytes, materials: Mapping[str, str]) -> UnityAsset:
    """`materials` has the GUID for each material name in the FBX."""
    remaps = {
        digest(f"{name} {guid}".encode())[:8]: f"""\
  - first:
      type: UnityEngine:Material
      assembly: UnityEngine.CoreModule
      name: {quoted(name)}
    second: {{fileID: 2100000, guid: {guid}, type: 2}}
"""
        for name, guid in materials.items()
    }
    importer = f"""\
ModelImporter:
  serializedVersion: 22200
  externalObjects:
{"".join(remaps.values())}\
  materials:
    materialImportMode: 2
    materialLocation: 1
  meshes:
    globalScale: 1
    meshCompression: 0
    importVisibility: 1
    importBlendShapes: 1
    importCameras: 0
    importLights: 0
    fileIdsGeneration: 2
    swapUVChannels: 0
    generateSecondaryUV: 0
    useFileUnits: 1
    weldVertices: 1
    bakeAxisConversion: 0
    useFileScale: 1
  tangentSpace:
    normalImportMode: 0
    tangentImportMode: 0
    legacyComputeAllNormalsFromSmoothingGroupsWhenMeshHasBlendShapes: 0
    blendShapeNormalImportMode: 1
  importAnimation: 1
  animationType: 2
"""

    def update(meta: str, old_terms: list[str]) -> str:
        # A material that the file lists already may have been given another by the artist.
        listed = {name.strip("\"'") for name in re.findall(r"(?m)^      name: (.*)$", meta)}
        pairs = zip(materials, remaps.items(), strict=True)
        added = "".join(
            remap
            for name, (term, remap) in pairs
            if term not in old_terms and quoted(name)[1:-1] not in listed
        )
        heading = r"(?m)^  externalObjects:( \{\})?\n"
        return re.sub(heading, lambda _: f"  externalObjects:\n{added}", meta) if added else meta

    return UnityAsset(place, content, importer, tuple(remaps), update)
