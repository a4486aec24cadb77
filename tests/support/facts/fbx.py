"""It runs as a script too, for the reason that `fbx_reader` gives."""

import gc
import json
import os
import subprocess
import sys
import zlib
from collections import Counter
from pathlib import Path

ADDED = r"/mesh/(uvs|colors)/\d+$"
CHANGED = "$^"
FOR_ENGINES = r"/mesh/(tangents|normals)$|/material/\d+/name$|/content$"
COPIED = ("Mesh", "Material", "SkinDeformer", "SkinCluster", "BlendDeformer", "BlendChannel")
"""A bake may need copies of these, so they are described where they are used."""


def facts(path):
    return json.loads(
        subprocess.run([sys.executable, "-P", __file__, path], capture_output=True, check=True).stdout
    )


def last_part(path):
    return path.replace("\\", "/").rpartition("/")[2]


def checksum(values):
    return zlib.crc32(repr([tuple(each) if isinstance(each, tuple) else each for each in values]).encode())


def at_corners(attribute):
    values = list(attribute.values)
    return checksum(values[index] if index < len(values) else None for index in attribute.indices)


def describe(element, folder):
    """Its own facts. A path counts by its file's name and bytes."""
    kind = type(element).__name__
    found = {"name": last_part(element.name)}
    for each in element.props.props:
        found[each.name] = [last_part(each.value_str), each.value_int, repr(each.value_vec4)]
    if kind == "Mesh":
        vectors = {"points": element.vertex_position, "normals": element.vertex_normal}
        vectors |= {"tangents": element.vertex_tangent}
        vectors |= {f"uvs/{number}": each.vertex_uv for number, each in enumerate(element.uv_sets)}
        vectors |= {f"colors/{number}": each.vertex_color for number, each in enumerate(element.color_sets)}
        found |= {name: at_corners(each) for name, each in vectors.items() if each.exists}
        found |= {
            name: checksum(getattr(element, name))
            for name in ("faces", "edges", "edge_crease", "edge_smoothing")
        }
        found["slots"] = checksum(element.face_material) if any(element.face_material) else 0
    elif kind == "AnimCurve":
        found["keys"] = checksum(element.keyframes)
    elif kind == "SkinCluster":
        found["weights"] = checksum([*element.vertices, *element.weights, element.geometry_to_bone])
    elif kind == "BlendShape":
        found["offsets"] = checksum([*element.offset_vertices, *element.position_offsets])
    elif kind == "Texture":
        name = element.relative_filename or element.absolute_filename  # an OSL map has only one
        file = folder / name.replace("\\", "/")
        content = element.content or (file.read_bytes() if os.path.isfile(file) else b"")  # noqa: PTH113
        found |= {"file": last_part(name)} | ({"content": zlib.crc32(content)} if content else {})
    return found


def read(path):
    import ufbx

    scene = ufbx.load_file(path)
    elements = list(scene.elements)
    read.spare_references = elements * 10000
    numbers, keys, found = Counter(), {}, {}
    for element in [each for each in elements if type(each).__name__ not in COPIED]:
        label = f"{type(element).__name__} {last_part(element.name)}"
        keys[element.element_id] = f"{label} {numbers[label]}"
        numbers[label] += 1

    def add(key, element):
        found.update({f"{key}/{name}": value for name, value in describe(element, Path(path).parent).items()})
        links = ((keys.get(each.src.element_id), each.dst_prop) for each in element.connections_dst)
        found[f"{key}/inputs"] = sorted(link for link in links if link[0])

    for element in [each for each in elements if each.element_id in keys]:
        add(key := keys[element.element_id], element)
        if type(element).__name__ == "Node" and element.mesh:
            add(f"{key}/mesh", element.mesh)
            for number, deformer in enumerate(element.mesh.all_deformers):
                add(f"{key}/deformer/{number}", deformer)
                for index, part in enumerate(each.src for each in deformer.connections_dst):
                    add(f"{key}/deformer/{number}/{index}", part)
            for number, material in enumerate(element.materials):
                if material.props.props or material.shading_model_name != "lambert":
                    add(f"{key}/material/{number}", material)
    return found


if __name__ == "__main__":
    gc.disable()
    print(json.dumps(read(sys.argv[1])), flush=True)
    os._exit(0)
