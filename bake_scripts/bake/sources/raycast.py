"""Where rays hit a mesh, by Geometry Nodes: its Raycast node uses every core and keeps its search tree."""

import bpy
import numpy as np

from ...blender.data.arrays import new_mesh, read, write_positions, write_vectors
from ...blender.data.node_trees import GeometryTree, feed
from ...blender.data.scratch import Scratch
from ...core.common.vectors import Floats, unit
from ...core.geometry.projection import Hits
from ...core.geometry.triangles import Triangles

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
    graph = GeometryTree("dirao")
    scratch.add(graph.tree)
    path = graph.read("path", "FLOAT_VECTOR")
    rays = {
        "Target Geometry": graph.add("ObjectInfo", {"Object": target})["Geometry"],
        "Attribute": graph.read("shading", "FLOAT_VECTOR"),
        "Ray Direction": path,
        "Ray Length": graph.add("ShaderNodeVectorMath", path, operation="LENGTH")["Value"],
    }
    hits = graph.add("Raycast", rays, data_type="FLOAT_VECTOR")
    # Capturing all the results at once casts each ray once, not once for each result.
    geometry = graph.add("CaptureAttribute", graph.add("NodeGroupInput")[0])[0]
    capture = geometry.node
    for name in RESULTS:
        item = capture.capture_items.new("VECTOR", f"Captured {name}").name
        feed(capture.inputs[item], hits[name])
        geometry = graph.store(geometry, name, capture.outputs[item], "FLOAT_VECTOR", "POINT")
    return graph.finish(geometry)
