"""The GLB of an export: the source file edited where it is glTF, or else the scene."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy

from ...blender.materials.node_search import output_node, source_of, surface_nodes
from ...blender.models.elements import VISIBILITY
from ...blender.models.formats import GLTF_SUFFIXES
from ...blender.models.gltf_json import read_gltf_json
from ...blender.models.opening import require_addon
from ...core.common.vectors import length
from ..editors.file_mesh import CannotEdit
from ..editors.gltf.document import GltfFile
from ..editors.gltf.editor import edit_gltf
from ..editors.gltf.occlusion import Occlusions
from ..editors.gltf.primitives import TRIANGLES
from ..job import ExportJob
from ..materials.stand_ins import FURTHER_LAYERS, MaterialRules
from ..model.exported_model import ExportedModel
from ..model.from_scene import ModelRules, read_model
from ..model.members import unwanted_meshes
from ..staging.filtering import addon_settings
from ..staging.scene import Staged, stage
from .blender_exporters import exported

_WITH_EXTRAS = ("scenes", "nodes", "meshes", "materials", "cameras")
RULES = ModelRules(textures_only=True)


class GlbWriter:
    """Reads the model at once, because the maps are encoded for the tangents that the file will have."""

    def __init__(self, job: ExportJob, tangents: bool) -> None:
        self._job, self._tangents = job, tangents
        self._edited: GltfFile | None = None
        source = job.source.imported
        if source and source.suffix.lower() in GLTF_SUFFIXES:
            try:
                file, self.model = GltfFile(source), read_model(job.objects, RULES, job.report)
                unwanted = unwanted_meshes(job.objects, job.sculpts, job.source.whole)
                edit_gltf(file, self.model, job.report, tangents, unwanted, job.settings.animations)
            except CannotEdit as reason:
                job.report.notes.append(reason.note(source))
            else:
                self._edited = file
                return
        holds = tuple(name for name in FURTHER_LAYERS if name != "subsurface")
        self.model = read_model(
            job.objects,
            RULES._replace(materials=MaterialRules(holds, transmits=True, leaves=_is_unlit)),
            job.report,
        )

    def write(self) -> bytes:
        """Unless the source was edited, this spoils the open file."""
        job = self._job
        if self._edited:
            return self._edited.glb(job.report.warnings)
        tangents = self._tangents or any(variant.pbr.normal.texture for variant in self.model.names)
        staged = stage(job, self.model, {}, own_materials=True)
        file = scene_as_gltf(staged.clips, job.source.imported, export_tangents=tangents, use_renderable=True)
        _drop_stray_edges(file)
        _mend_tangents(file)
        _add_occlusion(file, self.model, staged, job)
        _mark_detail_levels(file, staged)
        return file.glb(job.report.warnings)


def scene_as_gltf(clips: Sequence[str], source: Path | None, **options: Any) -> GltfFile:
    require_addon(".glb")
    with exported(
        bpy.ops.export_scene.gltf,
        "model.glb",
        export_format="GLB",
        use_active_scene=True,
        export_extras=True,
        export_attributes=True,
        export_cameras=True,
        export_lights=True,
        use_mesh_edges=True,
        use_mesh_vertices=False,
        export_animations=bool(clips),
        export_animation_mode="NLA_TRACKS",
        export_optimize_animation_keep_anim_object=True,
        export_current_frame=True,
        export_anim_slide_to_zero=True,
        **options,
    ) as path:
        file = GltfFile(path)
    settings = addon_settings()
    for item in (each for kind in _WITH_EXTRAS for each in file.items(kind)):
        if extras := {key: value for key, value in item.pop("extras", {}).items() if key not in settings}:
            item["extras"] = extras
    if source and source.suffix.lower() in GLTF_SUFFIXES:
        asset = read_gltf_json(source)["asset"]
        file.json["asset"] |= {key: asset[key] for key in ("copyright", "extras") if key in asset}
    return file


def _is_unlit(material: bpy.types.Material) -> bool:
    """In one of the forms that Blender's exporter takes for KHR_materials_unlit."""
    output, kinds = output_node(material), {node.type for node in surface_nodes(material)}
    surface = output and source_of(output.inputs["Surface"])
    is_bare = bool(surface and surface.type != "SHADER") or bool(kinds & {"BACKGROUND", "LIGHT_PATH"})
    is_lit = any(kind.startswith("BSDF") for kind in kinds - {"BSDF_TRANSPARENT"})
    return (
        is_bare
        and not is_lit
        and not any(kind.startswith("TEX_") for kind in kinds - {"TEX_IMAGE", "TEX_COORD"})
    )


def _drop_stray_edges(file: GltfFile) -> None:
    """A render does not show a surface's loose edges, and they have no UVs for the map."""
    for mesh in file.items("meshes"):
        faces = [each for each in mesh["primitives"] if each.get("mode", TRIANGLES) == TRIANGLES]
        mesh["primitives"] = faces or mesh["primitives"]


def _mend_tangents(file: GltfFile) -> None:
    """Blender gives slivers a tangent of zero, which glTF forbids."""
    for attributes in (each["attributes"] for mesh in file.items("meshes") for each in mesh["primitives"]):
        if "TANGENT" in attributes:
            tangents = file.read(attributes["TANGENT"]).copy()
            if (zero := length(tangents[:, :3]) < 0.5).any():
                tangents[zero, :3] = 1, 0, 0
                attributes["TANGENT"] = file.add_attribute(tangents)


def _add_occlusion(file: GltfFile, model: ExportedModel, staged: Staged, job: ExportJob) -> None:
    variants = {material.name: variant for variant, material in staged.materials.items()}
    occlusions = Occlusions(file, model, job.report.notes)
    for material in file.items("materials"):
        # Blender splits a material with UDIM textures, and appends the tile.
        variant = variants.get(material["name"]) or variants.get(material["name"].rpartition(".")[0])
        if variant and variant.map_tile:
            occlusions.add(material, variant.map_tile, variant.channel or 0)


def _mark_detail_levels(file: GltfFile, staged: Staged) -> None:
    """Coarser levels are hidden for Godot, and elsewhere shown only by viewers that know MSFT_lod."""
    nodes = file.items("nodes")
    numbers = {node.get("name"): number for number, node in enumerate(nodes) if "mesh" in node}
    for obj in staged.unseen:
        file.extend(nodes[numbers[obj.name]], VISIBILITY, {"visible": False})
    parents = {child: number for number, node in enumerate(nodes) for child in node.get("children", ())}
    for family in [] if staged.unseen else staged.detail_levels:
        first, *coarser = (numbers[obj.name] for obj in family)
        file.extend(nodes[first], "MSFT_lod", {"ids": coarser})
        for number in coarser:
            holder = nodes[parents[number]] if number in parents else file.items("scenes")[0]
            key = "children" if number in parents else "nodes"
            holder[key].remove(number)
            if not holder[key]:
                del holder[key]
