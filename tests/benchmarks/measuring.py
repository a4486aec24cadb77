"""Timing whole processes, and printing tables."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
MODELS = SHARED / "assets" / "models"
DIRAO = [sys.executable, "-m", "directional_ao"]


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    output: str

    @property
    def result(self):
        return json.loads(self.output[self.output.index("{") :])


def run(*command):
    started = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{output}")
    return Run(time.perf_counter() - started, usage.ru_maxrss / 1e6, output)


def script(name, *arguments):
    """Another script of this folder. A child inherits its parent's peak memory, so bpy stays in children."""
    return run(sys.executable, Path(__file__).with_name(name), *arguments)


def bake(model, folder, *flags, dirao=DIRAO):
    """The run of `dirao bake`, and what it reports of its maps."""
    baked = run(*dirao, "bake", model, "-o", folder, "--force", "--json", *flags)
    (asset,) = baked.result["assets"]
    return baked, [{**each, "path": str(Path(asset["folder"], each["path"] or ""))} for each in asset["maps"]]


def table(*headings):
    print()
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
