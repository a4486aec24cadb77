"""An export replaces a model only if that came from the same source."""

import json
import shutil

import pytest
from directional_ao.bake_scripts.export.ledger import LEDGER_NAME
from support.model_files import GltfDraft, everything_in, export_file

ENGINES = pytest.mark.parametrize("to", ["unity", "godot", "unreal"])


def save(path, scale=1.0, name="Cube"):
    draft = GltfDraft()
    draft.node(name, draft.cube(scale))
    return draft.save(path)


@ENGINES
def test_a_namesake_is_refused_until_it_is_asked_for(scene, tmp_path, capfd, to):
    oak, elm, game = (
        save(tmp_path / "oak/scene.gltf"),
        save(tmp_path / "elm/scene.gltf", 2),
        tmp_path / "game",
    )
    assert export_file(oak, game, "--to", to) == 0
    before = everything_in(game)
    assert export_file(elm, game, "--to", to) == 1
    assert "was exported from another file" in capfd.readouterr().err
    assert everything_in(game) == before
    assert [export_file(elm, game, "--to", to, "--overwrite"), export_file(oak, game, "--to", to)] == [0, 1]


@ENGINES
@pytest.mark.parametrize("move", ["nothing", "both", "the output", "the source, unedited", "a checkout"])
def test_ownership_survives_edits_and_moves(scene, tmp_path, to, move):
    source, game = save(tmp_path / "old/art/crate.gltf"), tmp_path / "old/game"
    if move == "a checkout":
        (source.parent / ".git").mkdir()
    assert export_file(source, game, "--to", to) == 0
    new = shutil.copytree(tmp_path / "old", tmp_path / "new")
    game = new / "game" if move in ("both", "the output") else game
    source = source if move in ("nothing", "the output") else new / "art/crate.gltf"
    if move != "the source, unedited":
        save(source, 2, "Cube" if move == "a checkout" else "Renamed")
    assert export_file(source, game, "--to", to) == 0


@pytest.mark.parametrize(("name", "status"), [("Cube", 0), ("Cub", 1)])
def test_an_export_from_the_first_release_is_adopted_by_its_objects(scene, tmp_path, name, status):
    assert export_file(save(tmp_path / "a.gltf"), tmp_path / "out.glb", "--to", "gltf") == 0
    ledger = json.loads((tmp_path / LEDGER_NAME).read_text())
    (tmp_path / LEDGER_NAME).write_text(json.dumps({"format": 1, "files": ledger["files"]}))
    assert export_file(save(tmp_path / "b.gltf", 2, name), tmp_path / "out.glb", "--to", "gltf") == status


def test_a_file_at_the_same_place_in_another_repository_is_another_source(scene, tmp_path):
    statuses = []
    for name in ("Oak", "Elm"):
        (tmp_path / name / ".git").mkdir(parents=True)
        statuses.append(
            export_file(save(tmp_path / name / "prop.gltf", name=name), tmp_path / "game", "--to", "godot")
        )
    assert statuses == [0, 1]


def test_a_selection_never_drops_an_object_from_the_last_export(scene, tmp_path):
    draft = GltfDraft()
    for x, name in enumerate("ABC"):
        draft.node(name, draft.quad(), translation=[x * 9, 0, 0])
    source, selections = draft.save(tmp_path / "kit.gltf"), ("AB", "ABC", "BC")
    flags = ([word for name in each for word in ("--object", name)] for each in selections)
    assert [export_file(source, tmp_path / "game", "--to", "godot", *each) for each in flags] == [0, 0, 1]
