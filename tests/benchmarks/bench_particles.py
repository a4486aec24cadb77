"""Particle shading beside OVITO's ambient occlusion modifier, both at their defaults.

    bench_particles.py [--ovito PYTHON] [--all]

Without --ovito, `ovito` is installed into build/ovito. With no GPU, it needs Debian's mesa-vulkan-drivers.
"""

import argparse
import resource
import subprocess
import sys
import time
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from directional_ao import shade_particles
from directional_ao.bake_scripts.particles.cloud import radius_from_spacing
from directional_ao.bake_scripts.particles.files.formats import open_particles

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.insert(0, str(HERE.parent))
from support import clouds  # noqa: E402

SHAPES = (clouds.gas, clouds.foam, clouds.crystal, clouds.terrain)


def install_ovito():
    folder = ROOT / "build" / "ovito"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "ovito==3.18.0"], check=True)
    return python


def cases(everything):
    for path in sorted((ROOT.parent / "shared" / "assets" / "particles").glob("*")):
        with open_particles(path) as frames:
            cloud = frames.read(0)
        radii = cloud.known_radii()
        if radii is None:
            radii = np.full(len(cloud.positions), radius_from_spacing(cloud.positions))
        yield path.name, (cloud.positions, radii)
    for count in (10**4, 10**5, 10**6):
        for shape in SHAPES if everything or count < 10**6 else SHAPES[:2]:
            yield shape.__name__, shape(count)


def compare(python, everything):
    print("| Structure | Particles | Mean difference | Ours, s | OVITO, s | Times as fast | By CPU time |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        path = Path(folder, "cloud.npz")
        for name, (positions, radii) in cases(everything):
            np.savez(path, positions=positions, radii=radii)
            subprocess.run([python, HERE / "ovito_reference.py", path], check=True)
            theirs = dict(np.load(path.with_suffix(".ovito.npz")))
            start, start_cpu = time.perf_counter(), time.process_time()
            factors = shade_particles(positions, radii)
            seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - start_cpu
            print(
                f"| {name} | {len(radii):,} | {np.abs(factors - theirs['factors']).mean():.5f} "
                f"| {seconds:.2f} | {theirs['seconds']:.1f} | {theirs['seconds'] / seconds:.1f} "
                f"| {theirs['cpu_seconds'] / cpu_seconds:.1f} |",
                flush=True,
            )


def ten_million():
    positions, radii = clouds.gas(10**7)
    start = time.perf_counter()
    shade_particles(positions, radii)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print("\n| Structure | Particles | Seconds | Peak memory with the input, GB |\n|---|--:|--:|--:|")
    print(f"| gas | {len(radii):,} | {seconds:.1f} | {peak / 1e9:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ovito", type=Path, metavar="PYTHON", help="a Python that has ovito")
    parser.add_argument("--all", action="store_true", help="every structure at a million particles too")
    arguments = parser.parse_args()
    compare(arguments.ovito or install_ovito(), arguments.all)
    ten_million()
