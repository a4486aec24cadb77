"""The FBX of an export: the source file edited where it is one, or else the scene in the maps' axes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix

from ...blender.data.image_files import file_of
from ...blender.models.opening import require_addon
from ...core.common.safe_files import UniqueNames
from ...core.maps.encoding import Encoding
from ..editors.fbx.document import FbxFile, children, name_of, set_property
from ..editors.fbx.editor import edit_fbx
from ..editors.fbx.paths import relink_files
from ..editors.file_mesh import CannotEdit
from ..editors.side_files import SideFiles
from ..job import ExportJob
from ..materials.for_fbx import link_images_directly
from ..materials.stand_ins import MaterialRules
from ..model.exported_model import MaterialVariant
from ..model.from_scene import ModelRules, read_model
from ..model.members import unwanted_meshes
from ..staging.filtering import properties_as_text
from ..staging.scene import stage
from ..textures.pixels import is_readable
from .blender_exporters import exported
from .fbx_textures import place_textures
from .takes import one_take_a_clip


class FbxModel(NamedTuple):
    content: bytes
    materials: dict[MaterialVariant, list[str]]
    """The names that each has in the file."""


class FbxWriter:
    """Reads the model at once, because the maps are encoded for the tangents that the file will have."""

    def __init__(
        self, job: ExportJob, rules: ModelRules, encodings: Mapping[str, Encoding], textures: SideFiles | None
    ) -> None:
        """Without `textures`, the engine gets its materials from elsewhere, and the file's are only names."""
        self._job, self._encodings, self._textures = job, encodings, textures
        self._edited: FbxModel | None = None
        rules, source = rules._replace(materials=MaterialRules()), job.source.imported
        if source and source.suffix.lower() == ".fbx":
            try:
                file = FbxFile(source)
                self.model = read_model(
                    job.objects, rules._replace(materials=None) if textures else rules, job.report
                )
                unwanted = unwanted_meshes(job.objects, job.sculpts, job.source.whole)
                names = edit_fbx(file, self.model, encodings, unwanted, job.settings.animations)
            except CannotEdit as reason:
                job.report.notes.append(reason.note(source))
            else:
                relink_files(file, textures)
                self._edited = FbxModel(file.content(), names)
                return
        self.model = read_model(job.objects, rules, job.report)

    def write(self) -> FbxModel:
        """Unless the source was edited, this spoils the open file."""
        if self._edited:
            return self._edited
        staged = stage(self._job, self.model, self._encodings, own_materials=self._textures is not None)
        for variant, material in staged.materials.items() if self._textures else ():
            link_images_directly(material, variant.pbr, variant.texture_tile)
        file = scene_as_fbx(staged.clips, use_tspace=True, colors_type="LINEAR")
        place_textures(file, self.model, staged.materials)
        meshes = {item.mesh.name: item.mesh.uv_layers.active_index for item in self.model.objects}
        for geometry in file.objects_of(b"Geometry", b"Mesh"):
            _put_tangents_first(geometry, meshes.get(name_of(geometry), 0))
        unseen = {obj.name for obj in staged.unseen}
        for node in [each for each in file.objects_of(b"Model") if name_of(each) in unseen]:
            set_property(node, b"Visibility", b"Visibility", 0.0)
        return FbxModel(file.content(), {variant: [each.name] for variant, each in staged.materials.items()})


def scene_as_fbx(clips: Sequence[str], **options: Any) -> FbxFile:
    require_addon(".fbx")
    for rig in [obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE"]:
        for bone in rig.pose.bones:
            bone.matrix_basis = Matrix()
    _name_images_apart()
    properties_as_text()
    with (
        one_take_a_clip(clips) as curves,
        exported(
            bpy.ops.export_scene.fbx,
            "model.fbx",
            apply_scale_options="FBX_SCALE_ALL",
            use_mesh_modifiers=False,
            use_mesh_edges=True,
            use_custom_props=True,
            mesh_smooth_type="FACE",
            add_leaf_bones=False,
            bake_anim=bool(clips),
            path_mode="COPY",
            embed_textures=True,
            **options,
        ) as path,
    ):
        file = FbxFile(path)
        relink_files(file, None)
    file.encoded_parts = curves
    return file


def _name_images_apart() -> None:
    """An importer unpacks all embedded textures into one folder."""
    names = UniqueNames()
    for image in [each for each in bpy.data.images if each.source == "FILE" and is_readable(each)]:
        path = file_of(image)
        if (stem := names.claim(path.stem)) != path.stem:
            if not image.packed_file:
                image.pack()
            image.filepath_raw = f"//{stem}{path.suffix}"


def _put_tangents_first(geometry: Any, layer: int) -> None:
    """Blender writes tangents for every UV layer, and engines read the first."""
    for vectors in (b"LayerElementBinormal", b"LayerElementTangent") if layer else ():
        first, other = (children(geometry, vectors)[index].elems for index in (0, layer))
        first[-1], other[-1] = other[-1], first[-1]  # the array is a layer's last child
