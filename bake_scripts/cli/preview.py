"""`dirao preview`: the lighting modes as a picture, with no window."""

import argparse
from pathlib import Path

from ..bake.settings import BakeSettings
from ..core.common.errors import SettingsError
from ..core.common.safe_files import require_writable
from ..preview.settings import PictureSettings
from .flags import add_flags, add_maps_flag, add_object_flag, add_trust_flag, given_options
from .progress_bar import printable, progress_bar, say_remarks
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

    from ..bake.pipeline import bake
    from ..bake.plan.high_low_pairs import find_pairs, without_sources
    from ..bake.plan.object_choice import choose_objects
    from ..bake.results.storing import is_stale
    from ..batch.baked_model import open_baked
    from ..blender.data.stored_maps import stored_maps
    from ..core.images.formats import write_image
    from ..preview.live.occluder_groups import unmatched
    from ..preview.pictures.contact_sheet import draw_picture
    from ..preview.pictures.offscreen_renderer import OffscreenRenderer, check_lighting

    open_baked(arguments.input, arguments.maps, arguments.trust_scripts)
    chosen = choose_objects(arguments.objects)
    objects = without_sources(chosen, find_pairs(chosen, bake_settings))
    check_lighting(settings)
    say_remarks("", warnings=unmatched(bake_settings) if settings.live and bake_options else [])
    unbaked = chosen if bake_options else [obj for obj in objects if not stored_maps(obj) or is_stale(obj)]
    if arguments.relief:
        bake_relief(arguments, objects=objects)
    elif unbaked and not (settings.live or arguments.maps):
        with progress_bar() as progress:
            report = bake(unbaked, bake_settings, progress=progress)
        say_remarks("", report.notes, report.warnings)
    write_image(arguments.output, draw_picture(OffscreenRenderer(objects, settings, bake_settings)))
    print(printable(str(arguments.output)))
    return 0
