"""`dirao preview`: the lighting modes as a picture, with no window."""

import argparse
from pathlib import Path

from ..errors import SettingsError
from ..files import require_writable
from ..preview.settings import PictureSettings
from ..settings import BakeSettings
from .flags import add_flags, add_maps_flag, add_object_flag, add_trust_flag, given_options
from .progress_bar import printable, progress_bar, say
from .relief import add_relief_flags, bake_relief


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help="A model; what has no map is baked first")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PICTURE.png", help="The picture")
    add_object_flag(parser, "Draw")
    add_maps_flag(parser)
    add_trust_flag(parser)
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
    from ..batch.reopening import open_baked
    from ..maps.images import write_image
    from ..preview.groups import unmatched
    from ..preview.picture import Studio, check_lighting
    from ..preview.sheet import draw_picture
    from ..scene.opening import choose_objects, open_model
    from ..scene.pairs import find_pairs, without_sources
    from ..scene.results import is_stale
    from ..scene.stored import stored_maps

    if arguments.maps:
        open_baked(arguments.input, arguments.maps, arguments.trust_scripts)
    else:
        open_model(arguments.input, arguments.trust_scripts)
    chosen = choose_objects(arguments.objects)
    objects = without_sources(chosen, find_pairs(chosen, bake_settings))
    check_lighting(settings)
    warnings = unmatched(bake_settings) if settings.live and bake_options else []
    unbaked = chosen if bake_options else [obj for obj in objects if not stored_maps(obj) or is_stale(obj)]
    if arguments.relief:
        bake_relief(arguments, objects=objects)
    elif unbaked and not (settings.live or arguments.maps):
        with progress_bar() as progress:
            report = bake(unbaked, bake_settings, progress=progress)
        warnings = report.warnings
        for note in report.notes:
            say(f"note: {note}")
    for warning in warnings:
        say(f"warning: {warning}")
    write_image(arguments.output, draw_picture(Studio(objects, settings, bake_settings)))
    print(printable(str(arguments.output)))
    return 0
