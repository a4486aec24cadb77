"""Our maps beside release 1.0.0, the hand-made recipe and a dense baker: bench_cleanness.py [OBJECT...]

The dense baker is that of ../shared/yardstick, and needs gcc and libembree-dev.
"""

import json
import sys
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

from bench_bake import SUBJECTS, bake_subject, errors, recipe, subject
from measuring import MODELS, ROOT, SHARED, row, run, table

RELEASE = "006da2b"
RUNS = 3


def released_command(folder):
    package = folder / "release" / "directional_ao"
    package.mkdir(parents=True)
    run("git", "-C", ROOT, "archive", "-o", folder / "release.tar", RELEASE)
    run("tar", "-xf", folder / "release.tar", "-C", package)
    return ["env", f"PYTHONPATH={package.parent}", sys.executable, "-m", "directional_ao"]


def measure(folder, label, released):
    """For each baker, its seconds and errors. Ours and the release take turns, so both meet the same load."""
    turns = [(bake_subject(folder, label), bake_subject(folder, label, dirao=released)) for _ in range(RUNS)]
    bakes = dict(zip(("ours", "release"), zip(*turns, strict=True), strict=True))
    bakes["high"] = [bake_subject(folder, label, "--quality", "high")]
    found = {
        name: (median(done.seconds for done, _ in runs), runs[0][1]["path"]) for name, runs in bakes.items()
    }
    dense = run(
        sys.executable, SHARED / "yardstick" / "dense.py", *subject(folder, label), folder / "dense.png"
    )
    found["dense"] = json.loads(dense.output.splitlines()[-1])["seconds"], folder / "dense.png"
    found["recipe"] = recipe(folder, label)
    scores = errors(folder, label, *(path for _, path in found.values()))
    return {name: {"time": found[name][0], **score} for name, score in zip(found, scores, strict=True)}


def compare(results, title, one, other, forms):
    table(f"{title} ({other})", *forms)
    for label, each in results.items():
        row(label, *(f"{each[one][key]:{form}} ({each[other][key]:{form}})" for key, form in forms.items()))


def targets(results):
    def ratios(key, one, other):
        return [each[one][key] / max(each[other][key], 1e-9) for each in results.values()]

    def total(key):
        return sum(each["ours"][key] for each in results.values()) / sum(
            each["release"][key] for each in results.values()
        )

    blotch, time = ratios("blotch", "ours", "release"), ratios("time", "ours", "release")
    table("Ratio", "Measured", "Target", "Met")
    for label, value, most in (
        ("Blotch to the release's, geometric mean", geometric_mean(blotch), 0.5),
        ("The same, worst object", max(blotch), 0.65),
        ("Dark to the release's, in total", total("dark"), 0.1),
        ("Flaws to the release's, in total", total("flaws"), 1 / 3),
        *(
            (f"{key} to the recipe's, worst object", max(ratios(key, "ours", "recipe")), 1)
            for key in ("rms", "p99", "angle")
        ),
        ("Time to the release's, geometric mean", geometric_mean(time), 1),
        ("The same, worst object", max(time), 1),
        ("High: blotch to the dense baker's, worst object", max(ratios("blotch", "high", "dense")), 1),
        ("High: flaws to the dense baker's, worst object", max(ratios("flaws", "high", "dense")), 1),
        ("High: time to the default's, worst object", max(ratios("time", "high", "ours")), 3),
        (
            "Time to the dense baker's tracing, geometric mean",
            geometric_mean(ratios("time", "ours", "dense")),
            0.5,
        ),
        ("Time to the recipe's, geometric mean", geometric_mean(ratios("time", "ours", "recipe")), 1 / 50),
    ):
        row(label, f"{value:.3f}", f"{most:.2f}", "yes" if value <= most else "no")


if __name__ == "__main__" and MODELS.is_dir():
    with TemporaryDirectory() as temporary:
        command = released_command(Path(temporary))
        measured = {label: measure(Path(temporary), label, command) for label in sys.argv[1:] or SUBJECTS}
    seen = {"time": ".1f", "blotch": ".2f", "flaws": ".0f", "dark": ".0f"}
    compare(measured, "Default", "ours", "release", seen)
    compare(measured, "High", "high", "dense", seen)
    compare(
        measured, "Default", "ours", "recipe", {"time": ".1f", "rms": ".4f", "p99": ".3f", "angle": ".2f"}
    )
    targets(measured)
