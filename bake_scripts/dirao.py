"""The `dirao` command as a script for Blender.

    blender --background model.blend --python bake_scripts/dirao.py -- bake -o maps

A script has no package, so this one loads the package that it lies in.
"""

import sys
from importlib import import_module, util
from pathlib import Path

PACKAGE = "directional_ao"


def launch(arguments: list[str]) -> None:
    spec = util.spec_from_file_location(PACKAGE, Path(__file__).resolve().parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules[PACKAGE] = util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[PACKAGE])
    if arguments[:1] == ["--serve"]:
        import_module(f"{PACKAGE}.bake_scripts.background.serving").serve(Path(arguments[1]))
    else:
        import_module(f"{PACKAGE}.bake_scripts.cli.main").run(arguments)


if __name__ == "__main__":
    launch(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
