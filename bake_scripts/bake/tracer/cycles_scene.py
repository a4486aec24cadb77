"""A private Cycles scene that bakes one object to an array. No setting of the artist's reaches it."""

import bpy

from ...blender.data.arrays import read_pixels
from ...blender.data.node_trees import add_node
from ...blender.data.quiet import quiet
from ...blender.data.scratch import Scratch
from ...core.common.errors import DiraoError
from ...core.common.vectors import Floats
from .devices import Device

CANVAS_UVS = "dirao canvas"
"""The UV layer that places a baked object's faces in the image that Cycles bakes into."""


class CyclesScene:
    def __init__(self, scratch: Scratch, device: Device) -> None:
        self._scratch = scratch
        self.scene = scratch.add(bpy.data.scenes.new("dirao"))
        self.scene.frame_current = bpy.context.scene.frame_current  # materials can be animated
        self.scene.render.engine = "CYCLES"
        settings = {
            "device": device.kind,
            "max_bounces": 0,
            "transparent_max_bounces": 256,
            "min_transparent_bounces": 256,  # a ray that Russian roulette ends could not be counted
            "use_adaptive_sampling": False,
            "use_denoising": False,
            "use_light_tree": False,
            "sample_clamp_indirect": 0,
        }
        for name, value in settings.items():
            setattr(self.scene.cycles, name, value)
        self._canvas = scratch.add(bpy.data.images.new("dirao", 1, 1, float_buffer=True, is_data=True))

    def place(self, mesh: bpy.types.Mesh | None, matrix: Floats | None = None) -> bpy.types.Object:
        obj = self._scratch.add(bpy.data.objects.new("dirao", mesh))
        if matrix is not None:
            obj.matrix_world = matrix.T.tolist()
        self.scene.collection.objects.link(obj)
        return obj

    def place_receiver(self, mesh: bpy.types.Mesh, matrix: Floats) -> bpy.types.Object:
        """Place a private mesh that has materials of its own, ready for its CANVAS_UVS to be written."""
        for material in mesh.materials:
            self.add_canvas(material)
        mesh.attributes.new(CANVAS_UVS, "FLOAT2", "CORNER")  # unlike uv_layers.new, also as a ninth layer
        if not mesh.uv_layers.active:  # Cycles wants one, even when it is told which to bake on
            mesh.uv_layers.active_index = 0
        return self.place(mesh, matrix)

    def add_canvas(self, material: bpy.types.Material) -> None:
        """Every material of a baked object needs this: Blender bakes into the active image node."""
        tree = material.node_tree
        for node in tree.nodes:
            node.select = False
        tree.nodes.active = add_node(tree, "TexImage", image=self._canvas, select=True)

    def bake(
        self, obj: bpy.types.Object, width: int, height: int, samples: int, emission: bool = False
    ) -> Floats:
        """The light that leaves the object, laid out by its CANVAS_UVS layer, (height, width, 4)."""
        if tuple(self._canvas.size) != (width, height):
            self._canvas.generated_width, self._canvas.generated_height = width, height
        self.scene.cycles.samples = samples
        with (
            quiet(),
            bpy.context.temp_override(
                scene=self.scene,
                view_layer=self.scene.view_layers[0],
                object=obj,
                active_object=obj,
                selected_objects=[obj],
            ),
        ):
            try:
                outcome = bpy.ops.object.bake(
                    type="EMIT" if emission else "COMBINED",
                    pass_filter={"DIRECT", "DIFFUSE", "EMIT"},
                    target="IMAGE_TEXTURES",
                    uv_layer=CANVAS_UVS,
                    margin=0,
                    use_clear=True,
                    use_selected_to_active=False,
                )
            except RuntimeError as error:
                raise DiraoError(f"Cycles could not bake: {str(error).strip()}") from error
        if outcome != {"FINISHED"}:
            raise DiraoError("Cycles stopped before the bake was done.")
        return read_pixels(self._canvas)
