"""The model that `dirao bake` writes beside its maps, with what the bake added to it."""

from collections import Counter
from pathlib import Path

import bpy

from ..bake.results.mesh_holders import copy_bake
from ..blender.data.arrays import read
from ..blender.data.image_files import relative_to_blend
from ..blender.data.quiet import quiet
from ..blender.data.stored_maps import PROPERTY, stored_maps
from ..blender.models.formats import GLTF_SUFFIXES, USD_SUFFIXES
from ..blender.models.opening import last_line
from ..core.common.errors import DiraoError
from ..core.common.safe_files import require_writable, safe_name, write_if_changed
from ..core.images.srgb import to_linear
from .editors.fbx.document import FbxFile
from .editors.fbx.editor import edit_fbx
from .editors.fbx.paths import relink_files
from .editors.file_mesh import CannotEdit
from .editors.gltf.document import GltfFile
from .editors.gltf.editor import edit_gltf, give_materials
from .editors.gltf.references import Json
from .editors.side_files import SideFiles
from .editors.usd.document import edited_usd
from .editors.usd.editor import edit_usd
from .model.exported_model import ExportedModel, MaterialVariant
from .model.from_scene import ModelRules, read_model
from .report import ExportReport
from .staging.clips import gather_clips
from .staging.filtering import drop_our_properties, drop_unreadable_images
from .writers.fbx import scene_as_fbx
from .writers.glb import scene_as_gltf


def write_model(source: Path, folder: Path) -> ExportReport:
    """Write `<folder>/<stem>_dirao` in the source's format, or as GLB where OBJ cannot hold the result.

    Call it after `apply_report`. A model that has to be rebuilt spoils the open file; a .blend never does.
    """
    suffix = ".glb" if source.suffix.lower() == ".obj" and not _fits_obj() else source.suffix.lower()
    report = ExportReport(folder.absolute() / f"{safe_name(source.stem)}_dirao{suffix}")
    require_writable(folder)
    try:
        with quiet():
            if suffix == ".blend":
                _save_blend(report.model)
            else:
                _edit_or_rebuild(source, report)
    except (RuntimeError, OSError) as error:
        raise DiraoError(f'Cannot write "{report.model}": {last_line(error)}.') from error
    return report


def _fits_obj() -> bool:
    """It has one UV layer, and no alpha for vertices."""
    stored = [(obj, each) for obj in bpy.context.scene.objects for each in stored_maps(obj)]
    return all(each.image and {*obj.data.uv_layers.keys()} <= {each.record.uv_layer} for obj, each in stored)


def _save_blend(path: Path) -> None:
    """Blender itself writes it whole or not at all. The maps are linked so that the folder can move."""
    ours = {image: image.filepath_raw for image in bpy.data.images if PROPERTY in image and not image.library}
    try:
        for image, original in ours.items():
            file = Path(bpy.path.abspath(original)).resolve()
            if file.parent == path.parent.resolve():
                file = path.with_name(file.name)
                image.filepath_raw = relative_to_blend(file) if bpy.data.filepath else f"//{file.name}"
        path.unlink(missing_ok=True)  # or it would stay behind as a .blend1
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, relative_remap=True)
    finally:
        for image, original in ours.items():
            image.filepath_raw = original


def _edit_or_rebuild(source: Path, report: ExportReport) -> None:
    path, beside = report.model, SideFiles(report.model.stem, report.warnings)
    model = read_model([obj for obj in bpy.context.scene.objects if stored_maps(obj)], ModelRules(), report)
    try:
        if source.suffix.lower() == ".obj":
            _rebuild(source, model, report)
        elif path.suffix in GLTF_SUFFIXES:
            edit_gltf(gltf := GltfFile(source), model, report)
            _write_gltf(gltf, report)
        elif path.suffix in USD_SUFFIXES:
            with edited_usd(source, path) as usd:
                edit_usd(usd, model, beside, report)
                _write(beside.files, usd.folder)
        else:
            edit_fbx(fbx := FbxFile(source), model)
            relink_files(fbx, beside)
            _write({**beside.files, path.name: fbx.content()}, path.parent)
    except CannotEdit as reason:
        report.notes.append(reason.note(source))
        _rebuild(source, model, report)


def _rebuild(source: Path, model: ExportedModel, report: ExportReport) -> None:
    path = report.model
    for obj in [each for each in bpy.context.scene.objects if each.type == "MESH"]:
        for stored in [each for each in stored_maps(obj) if each.baked_mesh]:
            obj.data = obj.data.copy()
            copy_bake(stored, obj.data)
    for skeleton in bpy.data.armatures:
        skeleton.pose_position = "POSE"  # or its actions would export as standing still
    if path.suffix == ".fbx":
        _undo_fbx_gamma()
    drop_our_properties()
    drop_unreadable_images(bpy.data.materials, report.warnings)
    if path.suffix == ".obj":
        bpy.ops.wm.obj_export(filepath=str(path), path_mode="RELATIVE", export_colors=True)
    elif path.suffix in USD_SUFFIXES:
        bpy.ops.wm.usd_export(filepath=str(path), export_animation=True)
    elif path.suffix == ".fbx":
        write_if_changed(path, scene_as_fbx(gather_clips(True, report.warnings)).content())
    else:
        file = scene_as_gltf(gather_clips(True, report.warnings), source)
        give_materials(file, model, _mapped_primitives(file, model), report.notes)
        _write_gltf(file, report)


def _mapped_primitives(file: GltfFile, model: ExportedModel) -> list[tuple[Json, MaterialVariant]]:
    """Blender makes a primitive of each material. One that spans several maps or meshes gets none."""
    users = Counter(node.get("mesh") for node in file.items("nodes"))
    meshes = {
        node["name"]: node["mesh"]
        for node in file.items("nodes")
        if "mesh" in node and users[node["mesh"]] == 1
    }
    mapped = []
    for item in [each for each in model.objects if each.name in meshes]:
        primitives = [
            each for each in file.json["meshes"][meshes[item.name]]["primitives"] if "mode" not in each
        ]
        if len(primitives) == len(item.variants):
            mapped += [pair for pair in zip(primitives, item.variants, strict=True) if pair[1].map_tile]
    return mapped


def _write_gltf(file: GltfFile, report: ExportReport) -> None:
    path, warnings = report.model, report.warnings
    _write(
        {path.name: file.glb(warnings)} if path.suffix == ".glb" else file.gltf(path.stem, warnings),
        path.parent,
    )


def _write(files: dict[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        write_if_changed(folder / name, content)


def _undo_fbx_gamma() -> None:
    """The exporter turns colors to sRGB, which is right for the artist's but not for our data."""
    for obj in bpy.context.scene.objects:
        for name in {each.record.attribute for each in stored_maps(obj)} - {""} if obj.type == "MESH" else ():
            values = obj.data.color_attributes[name].data
            colors = read(values, "color", 4)
            colors[:, :3] = to_linear(colors[:, :3])
            values.foreach_set("color", colors.ravel())
