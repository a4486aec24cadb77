"""Writing the open model, with what a bake added to it, beside its maps."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy

from ...core.common.errors import DiraoError
from ...core.common.safe_files import PARTIAL_PREFIX, require_writable, safe_name, write_if_changed
from ...core.images.srgb import to_linear
from ..data.arrays import have_same_faces, read
from ..data.image_files import relative_to_blend
from ..data.quiet import quiet
from ..data.stored_maps import PROPERTY, SOURCE, stored_maps
from .formats import USD_SUFFIXES
from .opening import last_line, require_addon


def write_model(source: Path, folder: Path) -> Path:
    """Write `<folder>/<stem>_dirao` in the source's format, or as GLB where OBJ cannot hold the result.

    Call it after `apply_report`. An imported model is changed for its exporter; a .blend is not.
    """
    suffix = source.suffix.lower()
    if suffix == ".obj" and not _fits_obj():
        suffix = ".glb"
    path = folder.absolute() / f"{safe_name(source.stem)}_dirao{suffix}"
    require_writable(folder)
    try:
        with quiet():
            if suffix == ".blend":
                _save_blend(path)
            else:
                _export_whole(path)
    except (RuntimeError, OSError) as error:
        raise DiraoError(f'Cannot write "{path}": {last_line(error)}.') from error
    return path


def _fits_obj() -> bool:
    """It has one UV layer, and no alpha for vertices."""
    stored = [(obj, each) for obj in bpy.context.scene.objects for each in stored_maps(obj)]
    return all(each.image and len((each.baked_copy or obj).data.uv_layers) == 1 for obj, each in stored)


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


def _export_whole(path: Path) -> None:
    _put_copies_in_place()
    with TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=path.parent) as name:
        partial = Path(name, path.name)
        with _rigs_free_to_move():
            _export(partial)
        files = [file for file in Path(name).rglob("*") if file.is_file() and file != partial]
        for file in [*files, partial]:  # the model comes last, so that it never lacks a part
            write_if_changed(path.parent / file.relative_to(name), file)


@contextmanager
def _rigs_free_to_move() -> Iterator[None]:
    """A rig that is held at rest would export its actions as standing still."""
    resting = [each for each in bpy.data.armatures if each.pose_position == "REST"]
    try:
        for skeleton in resting:
            skeleton.pose_position = "POSE"
        yield
    finally:
        for skeleton in resting:
            skeleton.pose_position = "REST"


def _put_copies_in_place() -> None:
    for copy in [obj for obj in bpy.context.scene.objects if obj.get(SOURCE)]:
        obj = copy[SOURCE]
        if obj.type != "MESH":
            obj.instance_type = "NONE"
            copy.hide_render = False
            copy.hide_set(False)
            continue
        if not have_same_faces(obj.data, copy.data):
            for modifier in [each for each in obj.modifiers if each.name not in copy.modifiers]:
                obj.modifiers.remove(modifier)
        obj.data = copy.data
        bpy.data.objects.remove(copy)


def _export(path: Path) -> None:
    suffix, animated = path.suffix, bool(bpy.data.actions)
    if suffix == ".obj":
        _call(bpy.ops.wm.obj_export, path, path_mode="ABSOLUTE", export_colors=True)
    elif suffix == ".fbx":
        require_addon(suffix)
        _undo_fbx_gamma()
        options = {"path_mode": "COPY", "embed_textures": True, "add_leaf_bones": False}
        _call(bpy.ops.export_scene.fbx, path, bake_anim=animated, **options)
    elif suffix in USD_SUFFIXES:
        inside = suffix == ".usdz" or any(image.packed_file for image in bpy.data.images)
        options = {"export_textures_mode": "NEW" if inside else "KEEP", "export_textures": inside}
        _call(
            bpy.ops.wm.usd_export,
            path,
            export_animation=animated,
            relative_paths=inside,
            export_custom_properties=False,
            **options,
        )
    else:
        require_addon(suffix)
        _call(
            bpy.ops.export_scene.gltf,
            path,
            export_format="GLB" if suffix == ".glb" else "GLTF_SEPARATE",
            export_texture_dir=f"{path.stem}_textures",
            export_cameras=True,
            export_lights=True,
            export_force_sampling=False,
        )


def _undo_fbx_gamma() -> None:
    """The exporter turns colors to sRGB, which is right for the artist's but not for our data."""
    for obj in bpy.context.scene.objects:
        for name in {each.record.attribute for each in stored_maps(obj)} - {""} if obj.type == "MESH" else ():
            values = obj.data.color_attributes[name].data
            colors = read(values, "color", 4)
            colors[:, :3] = to_linear(colors[:, :3])
            values.foreach_set("color", colors.ravel())


def _call(exporter: Any, path: Path, **options: Any) -> None:
    """With the options that this version of Blender has."""
    known = exporter.get_rna_type().properties
    exporter(filepath=str(path), **{name: value for name, value in options.items() if name in known})
