"""Where rays hit a mesh, by Geometry Nodes: its Raycast node uses every core and keeps its search tree."""

from typing import Any

import bpy
import numpy as np

from ..maps.projection import Hits
from ..maps.triangles import Triangles
from ..maps.vectors import Floats, unit
from ..scene.arrays import new_mesh, read, write_positions, write_vectors
from ..scene.scratch import Scratch
from .nodes import Value, feed

RESULTS = ("Hit Position", "Hit Normal", "Attribute")


class Raycaster:
    """Positions are relative to `origin`. What it makes in Blender belongs to `scratch`."""

    def __init__(self, triangles: Triangles, origin: Floats, scratch: Scratch) -> None:
        positions, vertices = triangles.indexed()
        mesh = scratch.add(new_mesh(positions - origin, vertices))
        write_vectors(mesh, "shading", "CORNER", triangles.normals)
        self._scene = scratch.add(bpy.data.scenes.new("dirao"))
        target = scratch.add(bpy.data.objects.new("dirao", mesh))
        self._rays = scratch.add(bpy.data.objects.new("dirao", scratch.add(bpy.data.meshes.new("dirao"))))
        self._rays.modifiers.new("dirao", "NODES").node_group = _raycast_nodes(target, scratch)
        self._scene.collection.objects.link(self._rays)

    def cast(self, starts: Floats, paths: Floats) -> Hits:
        """The first hit on each path from its start, both (n, 3)."""
        mesh = self._rays.data
        mesh.clear_geometry()
        mesh.vertices.add(len(starts))
        write_positions(mesh, starts)
        write_vectors(mesh, "path", "POINT", paths)
        with bpy.context.temp_override(scene=self._scene, view_layer=self._scene.view_layers[0]):
            results = self._rays.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.attributes
        positions, face_normals, normals = (read(results[name].data, "vector", 3) for name in RESULTS)
        return Hits(np.abs(face_normals).sum(axis=1) > 0, positions, face_normals, unit(normals))


def _raycast_nodes(target: bpy.types.Object, scratch: Scratch) -> bpy.types.NodeTree:
    tree = scratch.add(bpy.data.node_groups.new("dirao", "GeometryNodeTree"))
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def add(kind: str, inputs: dict[Any, Value], **properties: str) -> bpy.types.NodeOutputs:
        node = tree.nodes.new(kind)
        for name, value in properties.items():
            setattr(node, name, value)
        for key, value in inputs.items():
            feed(node.inputs[key], value)
        return node.outputs

    def named(name: str) -> Value:
        return add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type="FLOAT_VECTOR")["Attribute"]

    rays = {
        "Target Geometry": add("GeometryNodeObjectInfo", {"Object": target})["Geometry"],
        "Attribute": named("shading"),
        "Ray Direction": named("path"),
        "Ray Length": add("ShaderNodeVectorMath", {0: named("path")}, operation="LENGTH")["Value"],
    }
    hits = add("GeometryNodeRaycast", rays, data_type="FLOAT_VECTOR")
    # Capturing all the results at once casts each ray once, not once for each result.
    capture = tree.nodes.new("GeometryNodeCaptureAttribute")
    feed(capture.inputs[0], add("NodeGroupInput", {})[0])
    geometry = capture.outputs[0]
    for name in RESULTS:
        item = capture.capture_items.new("VECTOR", f"Captured {name}").name
        feed(capture.inputs[item], hits[name])
        inputs = {"Geometry": geometry, "Name": name, "Value": capture.outputs[item]}
        geometry = add("GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT_VECTOR")[0]
    add("NodeGroupOutput", {0: geometry})
    return tree
