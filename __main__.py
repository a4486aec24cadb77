"""`python -m directional_ao`, the same as `dirao`."""

from .bake_scripts.cli.main import run

run()
