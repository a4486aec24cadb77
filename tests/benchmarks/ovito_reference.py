"""Run in a Python that has `ovito`: shade each CLOUD.npz given, and write CLOUD.ovito.npz beside it."""

import sys
import time
from pathlib import Path

import numpy as np
from ovito.data import DataCollection
from ovito.modifiers import AmbientOcclusionModifier


def shade(positions, radii):
    data = DataCollection()
    particles = data.create_particles(count=len(positions))
    particles.create_property("Position", data=positions)
    particles.create_property("Radius", data=radii)
    particles.create_property("Color", data=np.ones((len(positions), 3)))
    start, start_cpu = time.perf_counter(), time.process_time()
    data.apply(AmbientOcclusionModifier())
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - start_cpu
    return {"factors": np.array(data.particles.colors)[:, 0], "seconds": seconds, "cpu_seconds": cpu_seconds}


if __name__ == "__main__":
    shade(np.eye(3), np.ones(3))  # starting Vulkan and compiling shaders is not counted against OVITO
    for path in map(Path, sys.argv[1:]):
        np.savez(path.with_suffix(".ovito.npz"), **shade(**np.load(path)))
