"""`dirao preview`: the lighting modes as a picture, with no window."""

import argparse
from pathlib import Path

from ..errors import SettingsError
from ..files import require_writable
from ..preview.settings import PictureSettings
from ..settings import BakeSettings
from .flags import add_flags, given_options
from .progress_bar import printable, progress_bar, say
from .relief import add_relief_flags, bake_relief


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help="A model; what has no map is baked first")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PICTURE.png", help="The picture")
    parser.add_argument(
        "--object", action="append", default=[], metavar="NAME", help="Draw only this; may be repeated"
    )
    parser.add_argument("--maps", type=Path, metavar="DIR", help="Use the maps that dirao bake wrote there")
    parser.add_argument("--trust-scripts", action="store_true", help="Run the scripts in a .blend file")
    add_flags(parser, PictureSettings)
    add_flags(parser, BakeSettings, skip=("keep_passes",))
    add_relief_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    settings = PictureSettings.from_mapping(given_options(arguments, PictureSettings))
    bake_options = given_options(arguments, BakeSettings)
    bake_settings = BakeSettings.from_mapping(bake_options)
    if arguments.output.suffix.lower() != ".png":
        raise SettingsError(f'"{arguments.output}" is no name for the picture: use one that ends in .png.')
    if arguments.maps and (settings.live or bake_options):
        raise SettingsError(
            "--maps shows a finished bake, so it goes with neither --live nor a bake's options."
        )
    require_writable(arguments.output.parent)

    import bpy  # noqa: F401 (the gpu module exists only once bpy is loaded)

    from ..baking import bake
    from ..maps.images import write_image
    from ..preview.groups import unmatched
    from ..preview.picture import Studio, check_lighting
    from ..preview.sheet import draw_picture
    from ..preview.subjects import lacking_maps, open_baked
    from ..scene.opening import choose_objects, open_model
    from ..scene.pairs import find_pairs, without_sources

    if arguments.maps:
        open_baked(arguments.input, arguments.maps, arguments.trust_scripts)
    else:
        open_model(arguments.input, arguments.trust_scripts)
    chosen = choose_objects(arguments.object)
    objects = without_sources(chosen, find_pairs(chosen, bake_settings))
    check_lighting(settings)
    warnings = unmatched(bake_settings) if settings.live and bake_options else []
    unbaked = chosen if bake_options else lacking_maps(objects)
    if arguments.relief:
        bake_relief(arguments, objects=objects)
    elif unbaked and not (settings.live or arguments.maps):
        with progress_bar() as progress:
            warnings = bake(unbaked, bake_settings, progress=progress).warnings
    for warning in warnings:
        say(f"warning: {warning}")
    write_image(arguments.output, draw_picture(Studio(objects, settings, bake_settings)))
    print(printable(str(arguments.output)))
    return 0
