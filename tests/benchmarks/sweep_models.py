"""Bake and export every model under some folders, and compare what is written with what was read.

    python tests/benchmarks/sweep_models.py FOLDER...

Each model is baked on its own UVs, and again as an atlas, which gives nearly every mesh a new layer.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1]))

from directional_ao import BakeSettings, DiraoError, ExportSettings, bake
from directional_ao.bake_scripts.bake.plan.object_choice import choose_objects
from directional_ao.bake_scripts.blender.models.opening import open_model
from directional_ao.bake_scripts.export.job import ExportSource
from directional_ao.bake_scripts.export.pipeline import bake_and_export
from directional_ao.bake_scripts.export.written_model import write_model
from measuring import row, table
from support.facts import READERS, differences
from support.gltf import validator_complaints

QUICK = {"size": 64, "quality": "draft", "distance": "none", "pairing": "none"}
ENGINES = {"gltf": ("gltf", "godot"), "fbx": ("unity", "unreal"), "usd": ()}
OUTCOMES = ("Same but for the bake", "Different", "Rebuilt", "Not baked")
# A viewer works out the tangents for a normal map, with a warning for each primitive.
REPEATED = {"MESH_PRIMITIVE_GENERATED_TANGENT_SPACE"}


def written_models(source, kind, folder):
    """Each report, and whether it is for an engine."""
    for number, texture_set in enumerate(("auto", "atlas")):
        settings = BakeSettings(**QUICK, texture_set=texture_set)
        open_model(source)
        bake(objects := choose_objects(), settings)
        for engine in ENGINES[kind][number:][:1]:
            options, origin = ExportSettings(to=engine), ExportSource(None, source, whole=True)
            yield bake_and_export(objects, options, folder / engine, settings, origin, disposable=True), True
        yield write_model(source, folder / texture_set), False


def outcome(source, kind):
    checked, known = 0, {*REPEATED, *(validator_complaints(source) if kind == "gltf" else ())}
    with TemporaryDirectory() as folder:
        try:
            for report, for_engine in written_models(source, kind, Path(folder)):
                if notes := [note for note in report.notes if "cannot be edited" in note]:
                    return "Rebuilt", notes[0]
                found = differences(source, report.model, for_engine)
                if kind == "gltf":
                    found += set(validator_complaints(report.model)) - known
                if found:
                    return "Different", f"{report.model.name}: {len(found)}: {found[:4]}"
                checked += 1
        except DiraoError as error:
            return "Different" if checked else "Not baked", error
    return OUTCOMES[0], ""


def main(folders):
    counts = {kind: Counter() for kind in ENGINES}
    for source in sorted(path for each in folders for path in (Path(each), *Path(each).rglob("*"))):
        if source.suffix.lower() in READERS and source.is_file():
            kind = READERS[source.suffix.lower()].__name__.rpartition(".")[2]
            result, why = outcome(source.absolute(), kind)
            counts[kind][result] += 1
            if why:
                print(f"{result}: {source}: {why}", flush=True)
    table("Format", *OUTCOMES)
    for kind, found in counts.items():
        row(kind, *(found[each] for each in OUTCOMES))


if __name__ == "__main__":
    main(sys.argv[1:])
