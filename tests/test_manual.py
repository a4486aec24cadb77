"""The manual's examples run, its links lead somewhere, and its option reference is current."""

import argparse
import re
import runpy
import tomllib
from importlib import import_module
from pathlib import Path

import bpy
import directional_ao
import numpy as np
import pytest
from directional_ao.bake_scripts.bake.settings import BakeSettings
from directional_ao.bake_scripts.cli.flags import given_options
from directional_ao.bake_scripts.cli.main import COMMANDS
from directional_ao.bake_scripts.preview.settings import PictureSettings
from support.manual import PAGES, ROOT, blocks, commands, new_scene, prose, write_stand_in

INPUTS = ("input", "positive", "negative", "ao", "relief")
QUICK = {"size": "32", "quality": "draft"}


def pages(has=bool):
    return pytest.mark.parametrize("page", list(filter(has, PAGES)), ids=lambda page: page.name)


def parser_of(name):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    command = import_module(f"directional_ao.bake_scripts.cli.{name}")
    command.add_arguments(parser)
    parser.set_defaults(run=command.run)
    return parser


def write_inputs(page, given):
    for name in filter(None, [*given.get("inputs", ()), *map(given.get, INPUTS)]):
        if Path(name).suffix == ".toml":
            write_job(Path(name), *blocks(page, "toml"))
        else:
            write_stand_in(name, given.get("objects"))


def write_job(path, text):
    path.write_text(text)
    job = tomllib.loads(text)
    for name in job["inputs"]:
        write_stand_in(name)
    for override in job["override"]:
        for name in override["match"] if "objects" in override else ():
            write_stand_in(Path("characters", name), override["objects"])


def make_small(name, given):
    if name in ("bake", "export", "preview") and not (given.get("maps") or given.get("live")):
        BakeSettings.from_mapping({key: given[key] for key in QUICK if key in given})
        given |= QUICK
    if name == "preview":
        PictureSettings.from_mapping(given_options(argparse.Namespace(**given), PictureSettings))
        given["picture_size"] = "32"


@pages(commands)
def test_the_commands_run_in_the_order_given(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, *words in commands(page):
        arguments = parser_of(name).parse_args(words)
        if getattr(arguments, "scheduler", ""):
            continue  # needs a farm
        write_inputs(page, vars(arguments))
        make_small(name, vars(arguments))
        new_scene(["Open"])
        assert arguments.run(arguments) == 0, words


@pytest.fixture
def addon():
    directional_ao.register()
    yield
    directional_ao.unregister()


@pages(lambda page: blocks(page, "python"))
def test_the_python_examples_run(page, addon, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(blocks(page, "python"))
    for name in re.findall(r'"(\w+(?<!_dirao)\.png)"', code):
        write_stand_in(name)
    objects = new_scene(re.findall(r'objects\["(\w+)"\]', code) or ["Box"])
    directional_ao.bake(objects, BakeSettings(**QUICK))  # or an export would bake at full size
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "open.blend"))
    points = np.random.default_rng(0).random((20, 3))
    given = {"objects": objects, "positions": points, "colors": points, "radii": 0.1}
    exec(code, {"bpy": bpy, "directional_ao": directional_ao, **given})


@pages()
def test_every_flag_that_is_mentioned_exists(page):
    known = {flag for name in COMMANDS for flag in parser_of(name)._option_string_actions}
    of_other_programs = {"--background", "--command", "--python", "--nthreads"}
    assert set(re.findall(r"`(--[a-z-]+)", prose(page))) <= known | of_other_programs


@pages()
def test_the_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], link


def test_the_readme_links_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in prose(PAGES[0])] == []


def test_the_option_reference_is_current():
    tool = runpy.run_path(ROOT / "tools" / "option_reference.py")
    assert tool["PAGE"].read_text("utf-8") == tool["page"](), "Run: make docs"
