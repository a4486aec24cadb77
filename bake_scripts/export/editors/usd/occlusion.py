"""Connecting the baked AO to the occlusion input of a UsdPreviewSurface."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....core.common.vectors import Ints
from ....core.images.signatures import file_head, media_type
from ...model.exported_model import MapTile
from ...textures.occlusion import OwnOcclusion, displaced, occlusion_png
from ..side_files import SideFiles
from .document import UsdFile

TEXTURE, READER = "DirectionalAO", "DirectionalAO_UV"
CHANNELS = "rgba"


class MapUse(NamedTuple):
    mesh: Any
    """Its path."""
    tile: MapTile
    primvar: str
    faces: Ints


class _Look(NamedTuple):
    image: bpy.types.Image
    primvar: str


def add_occlusion(file: UsdFile, uses: Sequence[MapUse], beside: SideFiles, notes: list[str]) -> None:
    """A material whose users have different maps gets a sibling for each, which refers to it."""
    by_mesh: dict[Any, list[MapUse]] = {}
    for use in uses:
        by_mesh.setdefault(use.mesh, []).append(use)
    users: dict[Any, dict[_Look | None, list[Any]]] = {}
    for material, prim, mesh, faces in _bindings(file):
        found = (use for use in by_mesh.get(mesh, ()) if faces is None or np.isin(use.faces, faces).any())
        look = next((_Look(use.tile.image, use.primvar) for use in found), None)
        users.setdefault(material, {}).setdefault(look, []).append(prim)
    for material, looks in users.items():
        if not (surface := _preview_surface(file, material)):
            continue
        own = _own_texture(file, surface)
        for number, look in enumerate(filter(None, looks)):
            path = (
                material if number == 0 and None not in looks else _add_sibling(file, material, looks[look])
            )
            shares_uvs = own and own[1] == look.primvar
            if own and not shares_uvs:
                notes.append(displaced(material.name))
            tiles = dict.fromkeys(use.tile for use in uses if use.tile.image == look.image)
            texture = _write_tiles(list(tiles), own[0] if own and shares_uvs else None, beside)
            _connect(file, path, surface.ReplacePrefix(material, path), texture, look.primvar)


def _bindings(file: UsdFile) -> Iterator[tuple[Any, Any, Any, Ints | None]]:
    """The paths of a material, of the prim that shows it and of the mesh, and which faces; None for all."""
    from pxr import Usd, UsdGeom, UsdShade

    for prim in file.stage.Traverse(Usd.TraverseInstanceProxies()):
        if not prim.IsA(UsdGeom.Gprim):
            continue
        subsets = UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets()
        shown: list[tuple[Any, Ints | None]] = [
            (each.GetPrim(), np.array(each.GetIndicesAttr().Get() or (), int)) for each in subsets
        ]
        if subsets and prim.IsA(UsdGeom.Mesh):
            every = np.arange(UsdGeom.Mesh(prim).GetFaceCount(file.stage.GetStartTimeCode()))
            shown.append(
                (
                    prim,
                    np.setdiff1d(every, np.concatenate([faces for _, faces in shown if faces is not None])),
                )
            )
        for holder, faces in shown or [(prim, None)]:
            material, _ = UsdShade.MaterialBindingAPI(holder).ComputeBoundMaterial(UsdShade.Tokens.preview)
            if material and (faces is None or len(faces)):
                yield material.GetPath(), holder.GetPath(), prim.GetPath(), faces


def _preview_surface(file: UsdFile, material: Any) -> Any:
    """The shader's path; None if the material has no such shader within it."""
    from pxr import UsdShade

    shader, _, _ = UsdShade.Material(file.stage.GetPrimAtPath(material)).ComputeSurfaceSource()
    is_ours_to_edit = (
        shader and shader.GetShaderId() == "UsdPreviewSurface" and shader.GetPath().HasPrefix(material)
    )
    return shader.GetPath() if is_ours_to_edit else None


def _own_texture(file: UsdFile, surface: Any) -> tuple[OwnOcclusion | None, str] | None:
    """The artist's occlusion texture and the primvar that it lies on, which is empty if it cannot be read."""
    from pxr import UsdShade

    def source(shader: Any, name: str) -> Any:
        found = shader.GetInput(name) and shader.GetInput(name).GetValueProducingAttributes()
        return found[0] if found else None

    output = source(UsdShade.Shader(file.stage.GetPrimAtPath(surface)), "occlusion")
    if not output or not UsdShade.Output.IsOutput(output) or output.GetPrim().GetName() == TEXTURE:
        return None
    texture = UsdShade.Shader(output.GetPrim())
    asset, uvs = source(texture, "file"), source(texture, "st")
    varname = uvs and source(UsdShade.Shader(uvs.GetPrim()), "varname")
    path = Path(asset.Get().resolvedPath if asset and asset.Get() else "")
    if not (varname and media_type(file_head(path))):
        return None, ""
    return OwnOcclusion(path.read_bytes(), max(CHANNELS.find(output.GetBaseName()), 0)), str(varname.Get())


def _add_sibling(file: UsdFile, material: Any, users: list[Any]) -> Any:
    from pxr import Sdf

    parent = file.stage.GetPrimAtPath(material.GetParentPath())
    names = (f"{material.name}_{number}" for number in count(2))
    name = next(name for name in names if not file.stage.GetPrimAtPath(parent.GetPath().AppendChild(name)))
    spec = file.add_child(parent, name, "Material")
    spec.referenceList.prependedItems.append(Sdf.Reference(primPath=material))
    path = material.GetParentPath().AppendChild(name)
    for user in users:
        prim = file.stage.GetPrimAtPath(user)
        purposes = [each.GetName() for each in prim.GetRelationships() if each.GetTargets() == [material]]
        has_api, holder = "MaterialBindingAPI" in prim.GetAppliedSchemas(), file.spec(prim)
        if not has_api:
            schemas = holder.GetInfo("apiSchemas")
            kind = "explicitItems" if schemas.isExplicit else "prependedItems"
            setattr(schemas, kind, [*getattr(schemas, kind), "MaterialBindingAPI"])
            holder.SetInfo("apiSchemas", schemas)
        for purpose in purposes or ["material:binding"]:
            binding = holder.relationships.get(purpose) or Sdf.RelationshipSpec(holder, purpose, False)
            binding.targetPathList.explicitItems = [spec.path]
    return path


def _write_tiles(tiles: list[MapTile], own: OwnOcclusion | None, beside: SideFiles) -> str:
    stem = tiles[0]._replace(tile=0).name
    names = [f"{stem}_ao.{tile.tile}.png" if tile.tile else f"{stem}_ao.png" for tile in tiles]
    paths = [
        beside.add((tile, own), name, partial(occlusion_png, tile, own))
        for tile, name in zip(tiles, names, strict=True)
    ]
    return "./" + paths[0].replace(f".{tiles[0].tile}.png", ".<UDIM>.png")


def _connect(file: UsdFile, material: Any, surface: Any, texture_file: str, primvar: str) -> None:
    from pxr import Sdf

    types = Sdf.ValueTypeNames

    def put(spec: Any, name: str, kind: Any, value: Any = None) -> Any:
        variability = Sdf.VariabilityUniform if name == "info:id" else Sdf.VariabilityVarying
        attribute = spec.attributes.get(name) or Sdf.AttributeSpec(spec, name, kind, variability)
        if isinstance(value, Sdf.Path):
            attribute.connectionPathList.explicitItems = [value.StripAllVariantSelections()]
        elif value is not None:
            attribute.default = value
        return attribute.path

    reader, texture = (
        file.add_child(file.stage.GetPrimAtPath(material), name, "Shader") for name in (READER, TEXTURE)
    )
    put(reader, "info:id", types.Token, "UsdPrimvarReader_float2")
    put(reader, "inputs:varname", types.String, primvar)
    put(texture, "info:id", types.Token, "UsdUVTexture")
    put(texture, "inputs:file", types.Asset, Sdf.AssetPath(texture_file))
    put(texture, "inputs:sourceColorSpace", types.Token, "raw")
    for side in "ST":
        put(texture, f"inputs:wrap{side}", types.Token, "repeat")
    put(texture, "inputs:st", types.Float2, put(reader, "outputs:result", types.Float2))
    shader = file.spec(file.stage.GetPrimAtPath(surface))
    put(shader, "inputs:occlusion", types.Float, put(texture, "outputs:r", types.Float))
