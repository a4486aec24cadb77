"""Adding a bake to the meshes of a USD stage. USD keeps values by face corner, so nothing is split."""

from typing import Any

import numpy as np

from ....bake.plan.own_uv_layers import NEW_LAYER, PURPOSES
from ....blender.models.elements import ELEMENT
from ....core.common.wording import quoted
from ...model.exported_model import ExportedModel, ExportedObject
from ...report import ExportReport
from ..file_mesh import FileMesh
from ..side_files import SideFiles
from .document import UsdFile
from .occlusion import MapUse, add_occlusion


def edit_usd(file: UsdFile, model: ExportedModel, beside: SideFiles, report: ExportReport) -> None:
    from pxr import Usd, UsdGeom

    uses, left = [], []
    for item in [each for each in model.objects if each.maps]:
        prim = (
            file.stage.GetPrimAtPath(item.obj[ELEMENT])
            if item.obj.type == "MESH" and ELEMENT in item.obj
            else None
        )
        meshes = (
            [
                each
                for each in (prim, *prim.GetFilteredChildren(Usd.TraverseInstanceProxies()))
                if each.IsA(UsdGeom.Mesh)
            ]
            if prim
            else []
        )
        if meshes:
            uses += _edit_mesh(file, UsdGeom.Mesh(meshes[0]), item)
        else:
            left.append(item.name)
    if left:
        report.warnings.append(f"Only meshes can take UVs in USD, so {quoted(left)} cannot show the map.")
    add_occlusion(file, uses, beside, report.notes)


def _edit_mesh(file: UsdFile, mesh: Any, item: ExportedObject) -> list[MapUse]:
    from pxr import Sdf, Tf, UsdGeom, Vt

    path, indices = mesh.GetPath(), mesh.GetFaceVertexIndicesAttr()
    attributes = mesh.GetPointsAttr(), indices, mesh.GetFaceVertexCountsAttr()
    points, vertices, sides = (np.array(each.Get(file.stage.GetStartTimeCode()) or ()) for each in attributes)
    faces, own = FileMesh(item, points, vertices, sides), UsdGeom.PrimvarsAPI(mesh)
    names = {}
    new = {}
    for stored in item.maps:
        layer = stored.record.uv_layer
        if not stored.image:
            colors = Vt.Vec4fArray.FromNumpy(faces.colors(stored.record.attribute))
            new[stored.record.attribute] = Sdf.ValueTypeNames.Color4fArray, colors
        elif layer.startswith(NEW_LAYER) and (stored.baked_mesh or layer in item.obj.data.get(PURPOSES, {})):
            new[layer] = Sdf.ValueTypeNames.TexCoord2fArray, Vt.Vec2fArray.FromNumpy(faces.uvs(layer))
        names[stored.image] = (
            Tf.MakeValidIdentifier(layer) if layer in new else layer if own.HasPrimvar(layer) else "st"
        )
    spec: Any = new and file.spec(mesh.GetPrim(), indices)
    for name, (kind, values) in new.items():
        full_name = f"primvars:{Tf.MakeValidIdentifier(name)}"
        primvar = spec.attributes.get(full_name) or Sdf.AttributeSpec(spec, full_name, kind)
        primvar.default = values
        primvar.SetInfo("interpolation", UsdGeom.Tokens.faceVarying)
    of_faces = faces.slots()[(np.cumsum(sides) - sides).clip(max=len(vertices) - 1)]
    return [
        MapUse(path, variant.map_tile, names[variant.map_tile.image], np.flatnonzero(of_faces == slot))
        for slot, variant in enumerate(item.variants)
        if variant.map_tile
    ]
