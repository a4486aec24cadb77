"""The geometry nodes that read generated particles, and that hand results back to them."""

from typing import Any

import bpy

from ...blender.data.node_trees import GeometryTree
from .attributes import COLOR, FACTOR, RADIUS, SAMPLED

INSTANCE, ORIGIN, MATCH = "dirao_instance", "dirao_origin", "dirao_match"
RESULTS_NODE = "Results"
VERTICES, POINTS, INSTANCES = "Mesh", "Point Cloud", "Instances"


def probe_tree(obj: bpy.types.Object, component: str) -> bpy.types.NodeTree:
    """Turns a component of an object's evaluated geometry into a mesh, which Python can read in bulk.

    Points become vertices. An instance becomes the corners of its bounding boxes, marked with its index.
    """
    graph = GeometryTree("dirao")
    geometry = graph.add("ObjectInfo", {"Object": obj})["Geometry"]
    geometry = graph.add("SeparateComponents", {0: geometry})[component]
    if component == POINTS:
        geometry = graph.store(geometry, RADIUS, graph.add("InputRadius")[0], "FLOAT", "POINT")
        geometry = graph.add("PointsToVertices", {0: geometry})[0]
    elif component == INSTANCES:
        geometry = graph.store(geometry, INSTANCE, graph.add("InputIndex")[0], "INT", "INSTANCE")
        geometry = graph.store(geometry, ORIGIN, graph.add("InputPosition")[0], "FLOAT_VECTOR", "INSTANCE")
        geometry = graph.add("RealizeInstances", {0: graph.add("BoundBox", {0: geometry})[0]})[0]
    return graph.finish(geometry)


def transfer_tree(name: str, results: bpy.types.Object, color_names: dict[str, str]) -> bpy.types.NodeTree:
    """Gives each particle the attributes of the nearest vertex of `results`.

    `color_names` has a key for each shaded component, and the name of the attribute that it is colored by.
    Going by place, not by index, keeps the result right where a render has more points than the viewport.
    """
    graph = GeometryTree(name)
    components = graph.add("SeparateComponents", {0: graph.add("NodeGroupInput")[0]})
    shaded = graph.add("ObjectInfo", {"Object": results}, name=RESULTS_NODE)["Geometry"]

    def sample(attribute: str, kind: str) -> Any:
        inputs = {"Geometry": shaded, "Value": graph.read(attribute, kind), "Index": graph.read(MATCH, "INT")}
        return graph.add("SampleIndex", inputs, data_type=kind)[0]

    values = {attribute: sample(attribute, kind) for attribute, kind in SAMPLED.items()}
    ends = {0: sample("position", "FLOAT_VECTOR"), 1: graph.add("InputPosition")[0]}
    moved = graph.add("ShaderNodeVectorMath", ends, operation="DISTANCE")["Value"]
    nearest = graph.add("SampleNearest", {0: shaded})[0]

    branches = {socket.name: socket for socket in components if socket.enabled}
    for component, color_name in color_names.items():
        domain = "INSTANCE" if component == INSTANCES else "POINT"
        # Searching is slow, so it is left to the particles that are not where their own index says.
        branch = graph.store(branches[component], MATCH, graph.add("InputIndex")[0], "INT", domain)
        branch = graph.store(branch, MATCH, nearest, "INT", domain, Selection=moved)
        for attribute, value in values.items():
            if attribute == COLOR and color_name:  # stays live, so that recoloring needs no new shading
                inputs = {0: graph.read(color_name, "FLOAT_COLOR"), "Scale": values[FACTOR]}
                value = graph.add("ShaderNodeVectorMath", inputs, operation="SCALE")[0]
            branch = graph.store(branch, attribute, value, SAMPLED[attribute], domain)
        branches[component] = graph.add("RemoveAttribute", {0: branch, "Name": MATCH})[0]
    joined = graph.add("JoinGeometry")[0]
    for branch in branches.values():
        graph.tree.links.new(branch, joined.node.inputs[0])
    return graph.finish(joined)


def spheres_tree(name: str, material: bpy.types.Material) -> bpy.types.NodeTree:
    """Turns shaded vertices into points, which render as spheres."""
    graph = GeometryTree(name)
    inputs = {"Mesh": graph.add("NodeGroupInput")[0], "Radius": graph.read(RADIUS, "FLOAT")}
    points = graph.add("MeshToPoints", inputs)[0]
    return graph.finish(graph.add("SetMaterial", {"Geometry": points, "Material": material})[0])
