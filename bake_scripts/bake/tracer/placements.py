"""A mesh at many places as one object. Blender's cost for each object grows with their number."""

import bpy
import numpy as np

from ...blender.data.node_trees import GeometryTree
from ...blender.data.scratch import Scratch
from ...core.common.vectors import Floats
from .cycles_scene import CyclesScene

MATRIX = "dirao matrix"


class Placements:
    def __init__(self, cycles: CyclesScene, mesh: bpy.types.Mesh, matrices: Floats, scratch: Scratch) -> None:
        self._matrices = matrices
        self.obj = cycles.place(mesh if len(matrices) == 1 else _points(len(matrices), scratch))
        if len(matrices) > 1:
            self.obj.modifiers.new("dirao", "NODES").node_group = _instancer(mesh, scratch)
        self.move(np.eye(4))

    def move(self, to_scene: Floats) -> None:
        columns = (to_scene @ self._matrices).transpose(0, 2, 1)
        if len(columns) == 1:
            self.obj.matrix_world = columns[0].tolist()
        else:
            self.obj.data.attributes[MATRIX].data.foreach_set("value", columns.astype(np.float32).ravel())


def _points(count: int, scratch: Scratch) -> bpy.types.Mesh:
    points = scratch.add(bpy.data.meshes.new("dirao"))
    points.vertices.add(count)
    points.attributes.new(MATRIX, "FLOAT4X4", "POINT")
    return points


def _instancer(mesh: bpy.types.Mesh, scratch: Scratch) -> bpy.types.NodeTree:
    graph = GeometryTree("dirao")
    scratch.add(graph.tree)
    shape = graph.add("ObjectInfo", {"Object": scratch.add(bpy.data.objects.new("dirao", mesh))})["Geometry"]
    instances = graph.add("InstanceOnPoints", {"Points": graph.add("NodeGroupInput")[0], "Instance": shape})[
        0
    ]
    inputs = {"Instances": instances, "Transform": graph.read(MATRIX, "FLOAT4X4")}
    return graph.finish(graph.add("SetInstanceTransform", inputs)[0])
