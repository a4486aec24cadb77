"""Opening model files, and choosing what to bake in them."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy

# isort: split
import addon_utils  # on the path only once bpy is loaded

from ...core.common.errors import DiraoError
from ..data.quiet import quiet
from .elements import marking_nodes, marking_prims
from .formats import MODEL_SUFFIXES, USD_SUFFIXES
from .text_checks import require_plain_text, require_whole_obj


def open_model(path: Path, trust_scripts: bool = False) -> None:
    """Replace the open file with a model. The user's preferences stay as they are."""
    path = Path(path).absolute()
    if path.suffix.lower() not in MODEL_SUFFIXES:
        raise DiraoError(f'"{path.name}" is not a model. Use one of {", ".join(MODEL_SUFFIXES)}.')
    try:
        path.open("rb").close()
    except OSError as error:
        raise DiraoError(f'Cannot read "{path}": {error.strerror}.') from error
    try:
        with quiet():
            outcome = _open_blend(path, trust_scripts) if path.suffix.lower() == ".blend" else _import(path)
    except RuntimeError as error:
        raise DiraoError(f'Cannot read "{path.name}", which may be damaged: {last_line(error)}.') from error
    if "FINISHED" not in outcome:
        raise DiraoError(f'Cannot read "{path.name}", which may be damaged.')
    if path.suffix.lower() != ".blend":
        _rest_animated_rigs()
    if path.suffix.lower() == ".fbx":
        _free_bones()


def _rest_animated_rigs() -> None:
    """An import starts in whichever animation comes first, whose shadows would be wrong in all the others."""
    for obj in bpy.data.objects:
        if obj.type == "ARMATURE" and obj.animation_data:
            obj.data.pose_position = "REST"
    bpy.context.view_layer.update()


def _free_bones() -> None:
    """The FBX importer connects a bone that starts at its parent's end, which makes it ignore its moves."""
    view_layer = bpy.context.view_layer
    for rig in [obj for obj in view_layer.objects if obj.type == "ARMATURE" and obj.visible_get()]:
        if bpy.data.actions and any(bone.use_connect for bone in rig.data.bones):
            view_layer.objects.active = rig
            bpy.ops.object.mode_set(mode="EDIT")
            for bone in rig.data.edit_bones:
                bone.use_connect = False
            bpy.ops.object.mode_set(mode="OBJECT")


def last_line(error: Exception) -> str:
    """The cause in an operator's error, which can hold a whole traceback."""
    lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
    cause = lines[-1] if lines else type(error).__name__
    return cause.removeprefix("Error: ").removesuffix(", see console for detail").strip(". ")


def _open_blend(path: Path, trust_scripts: bool) -> set[str]:
    outcome = bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=trust_scripts)
    if bpy.context.object and bpy.context.object.mode == "EDIT":
        bpy.ops.object.mode_set(mode="OBJECT")
    return set(outcome)


def _import(path: Path) -> set[str]:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    suffix = path.suffix.lower()
    if suffix == ".obj":
        require_whole_obj(path)
        return set(bpy.ops.wm.obj_import(filepath=str(path)))
    if suffix in USD_SUFFIXES and not bpy.app.build_options.usd:
        raise DiraoError(f'Cannot read "{path.name}": this Blender was built without USD.')
    if suffix == ".usdz" and path.suffix != suffix:  # older USD libraries know only the lower case
        with TemporaryDirectory(prefix="dirao-") as folder:
            return _import(shutil.copyfile(path, Path(folder, f"model{suffix}")))
    if suffix in USD_SUFFIXES:
        require_plain_text(path)
        with marking_prims():
            return set(
                bpy.ops.wm.usd_import(filepath=str(path), support_scene_instancing=False, import_proxy=False)
            )
    if suffix == ".fbx":
        return import_fbx(path)
    require_addon(suffix)
    with marking_nodes():
        return set(bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True))


def import_fbx(path: Path) -> set[str]:
    if "fbx_import" in dir(bpy.ops.wm):  # from 4.5: faster, and it reads ASCII too
        return set(bpy.ops.wm.fbx_import(filepath=str(path)))
    require_addon(".fbx")
    return set(bpy.ops.import_scene.fbx(filepath=str(path)))


def require_addon(suffix: str) -> None:
    """Blender reads and writes FBX and glTF with add-ons, which are the user's to switch on or off."""
    name, label = (
        ("io_scene_fbx", "FBX format") if suffix == ".fbx" else ("io_scene_gltf2", "glTF 2.0 format")
    )
    if not addon_utils.check(name)[1]:
        raise DiraoError(f'The add-on "{label}" is switched off. Enable it in Preferences > Add-ons.')
