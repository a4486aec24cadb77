"""How the whole `dirao bake` process scales: bench_bake.py [SECTION...]

The hand-made recipe is slow, so all sections together take a quarter of an hour on two cores.
"""

import json
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import DIRAO, MODELS, ROOT, bake, row, script, table

CHAIR = "monobloc_chair/plastic_monobloc_chair_01_1k.gltf"
HELMET = "flight_helmet/FlightHelmet.gltf"
SUBJECTS = {  # model, object, and the UV layer; with none, one is generated
    "demo": ("", "Rotunda", ""),
    "chair": (CHAIR, "plastic_monobloc_chair_01", "UVMap"),
    "helmet leather": (HELMET, "LeatherParts_low", "UVMap"),
    "helmet metal": (HELMET, "MetalParts_low", "UVMap"),
    "ship hull": ("dutch_ship/dutch_ship_medium_1k.gltf", "dutch_ship_medium_hull", ""),
    "ship rigging": ("dutch_ship/dutch_ship_medium_1k.gltf", "dutch_ship_medium_rigging", ""),
    "fox": ("fox/Fox.glb", "fox", "UVMap"),
    "helmet glass": (HELMET, "GlassPlastic_low", "UVMap"),
    "ship sails": ("dutch_ship/dutch_ship_medium_1k.gltf", "dutch_ship_medium_sails", ""),
    "tree trunk": ("tree/scene.gltf", "tree_tree material_0", ""),
}
QUALITIES = "draft", "standard", "high", "final"
COMPARABLE = ["--uv", "UVMap", "--distance", "none", "--space", "object", "--axes", "blender"]


def subject(folder, label):
    model, name, uv = SUBJECTS[label]
    path = folder / f"{name}.blend"
    if not path.exists():
        script("subjects.py", "plain", path, MODELS / model, name, uv)
    return path, name


def bake_subject(folder, label, *flags, dirao=DIRAO):
    path, name = subject(folder, label)
    output = folder / "-".join(["out" if dirao is DIRAO else "released", *flags])
    run, (baked,) = bake(path, output, "--object", name, *COMPARABLE, *flags, dirao=dirao)
    return run, baked


def recipe(folder, label):
    """Its seconds and its map. It is so slow that each machine keeps them in build/."""
    kept = ROOT / "build" / "recipes" / platform.node() / f"{label}-2048.json"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        run = script("recipe.py", *subject(folder, label), 2048, kept.with_suffix(".png"))
        kept.write_text(json.dumps(run.result))
    return json.loads(kept.read_text())["seconds"], str(kept.with_suffix(".png"))


def errors(folder, label, *maps):
    return script("reference.py", *subject(folder, label), *maps).result.values()


def materials(folder):
    table("2048 px, from the model's own file", "With normal maps and cutouts", "Without", "Ratio")
    cases = {label: SUBJECTS[label][:2] for label in ("chair", "helmet leather", "ship hull")}
    for label, (model, name) in {**cases, "tree": ("tree/scene.gltf", "")}.items():
        flags = ["--object", name] if name else []
        full, bare = (
            bake(MODELS / model, folder, *flags, *more)[0].seconds
            for more in ([], ["--no-normal-maps", "--no-cutouts"])
        )
        row(label, f"{full:.1f} s", f"{bare:.1f} s", f"{full / bare:.2f}")


def sizes(folder):
    labels = "chair", "helmet leather"
    table("Size", *labels)
    for size in (512, 4096, 8192):
        runs = (bake_subject(folder, label, "--size", str(size))[0] for label in labels)
        row(size, *(f"{run.seconds:.1f} s, {run.gigabytes:.2f} GB" for run in runs))


def qualities(folder):
    table("The chair", "Time", "Rays", "Blotch", "AO rms", "Angle rms")
    runs = {name: bake_subject(folder, "chair", "--quality", name) for name in QUALITIES}
    found = errors(folder, "chair", *(baked["path"] for _, baked in runs.values()))
    for (name, (run, baked)), error in zip(runs.items(), found, strict=True):
        cost = f"{run.seconds:.1f} s", f"{baked['rays'] / 1e6:.1f} M"
        row(name, *cost, f"{error['blotch']:.2f}", f"{error['rms']:.4f}", f"{error['angle']:.2f}°")


def scaling(folder):
    table("Scene, into one 2048 px map", "Time", "Peak memory")
    for label, recipe_words in {
        "20 objects": ("heap", 20),
        "200 objects": ("heap", 200),
        "the 200 joined into one": ("heap", 200, "joined"),
        "2,000 objects": ("heap", 2000),
        "20,000 triangles": ("sculpt", 20_000),
        "200,000 triangles": ("sculpt", 200_000),
        "2,000,000 triangles": ("sculpt", 2_000_000),
    }.items():
        script("subjects.py", recipe_words[0], folder / "scene.blend", *recipe_words[1:])
        run = bake(folder / "scene.blend", folder, "--texture-set", "atlas")[0]
        row(label, f"{run.seconds:.1f} s", f"{run.gigabytes:.2f} GB")


def high_to_low(folder):
    path = folder / "pair.blend"
    script("subjects.py", "sculpt_pair", path, 2_000_000, 5000)
    run = bake(path, folder)[0]
    slow = script("recipe.py", path, "Ring_low", 2048, folder / "slow.png", "Ring_high")
    table("2 million triangles onto 5,000, 2048 px", "Time", "Peak memory", "Ratio")
    row("dirao bake", f"{run.seconds:.1f} s", f"{run.gigabytes:.2f} GB", "")
    seconds = slow.result["seconds"]
    row("Selected to Active", f"{seconds:.0f} s", f"{slow.gigabytes:.2f} GB", f"{seconds / run.seconds:.1f}x")


SECTIONS = {each.__name__: each for each in (materials, sizes, qualities, scaling, high_to_low)}

if __name__ == "__main__":
    for name in sys.argv[1:] or SECTIONS:
        if not MODELS.is_dir() and name not in ("scaling", "high_to_low"):
            print(f"Skipping {name}: the real models are not in {MODELS}.")
            continue
        with TemporaryDirectory() as temporary:
            SECTIONS[name](Path(temporary))
