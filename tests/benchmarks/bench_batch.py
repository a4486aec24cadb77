"""What a batch adds to the time of baking, and whether its memory stays flat: bench_batch.py [ASSETS]."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.library import write_obj
from support.processes import DIRAO

OPTIONS = {"size": "64", "quality": "draft"}
FLAGS = [word for name, value in OPTIONS.items() for word in (f"--{name}", value)]
BARE_BAKES = 50


def bare_seconds(models, folder):
    """For each asset, in a Blender that is already running: the bake and nothing else."""
    from directional_ao.bake_scripts.bake.pipeline import bake_maps
    from directional_ao.bake_scripts.bake.plan.object_choice import choose_objects
    from directional_ao.bake_scripts.bake.settings import BakeSettings
    from directional_ao.bake_scripts.blender.models.opening import open_model

    seconds = []
    for model in models:
        open_model(model)
        seconds.append(bake_maps(choose_objects(), BakeSettings.from_mapping(OPTIONS), folder).seconds)
    return sum(seconds[1:]) / len(seconds[1:])


def run_batch(library, output):
    """The seconds, and every tenth of a second the megabytes of all its processes."""
    start, memory = time.perf_counter(), []
    command = [*DIRAO, "bake", library, "-o", output, *FLAGS, "--jobs", "1"]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                memory.append(sum(each.memory_info().rss for each in (run, *run.children())) / 1e6)
            time.sleep(0.1)
    assert json.loads((output / "dirao-report.json").read_text())["counts"]["failed"] == 0
    return time.perf_counter() - start, memory


def main(count):
    with TemporaryDirectory() as name:
        root = Path(name)
        models = [
            write_obj(root / f"library/{index:03}.obj", wall=0.2 + index / 100) for index in range(count)
        ]
        first, memory = run_batch(root / "library", root / "out")
        again, _ = run_batch(root / "library", root / "out")
        bare = bare_seconds(models[:BARE_BAKES], root / "bare")
    thirds = [max(memory[part * len(memory) // 3 : (part + 1) * len(memory) // 3]) for part in range(3)]
    print(f"| {count} small assets, one job | |\n|---|---|")
    print(f"| The whole run | {first:.1f} s |")
    print(f"| The bake itself, for each asset | {bare:.3f} s |")
    print(f"| Overhead for each: start-up, opening, thumbnail, reports | {first / count - bare:.3f} s |")
    print(f"| Peak memory in each third of the run | {', '.join(f'{peak:.0f}' for peak in thirds)} MB |")
    print(f"| Running again, with all up to date | {again:.2f} s |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300)
