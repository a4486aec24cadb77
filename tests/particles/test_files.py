import gzip

import chemfiles
import numpy as np
import pytest
from directional_ao import shade_particles
from directional_ao.bake_scripts.cli.main import main
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from plyfile import PlyData

POSITIONS = np.array([[1.5, 2.25, -3.5], [2.5, 2.25, -3.0], [1.0, 3.75, -3.25]])
ROWS = [" ".join(map(str, row)) for row in POSITIONS]


def lines(template, rows=ROWS):
    return "".join(template.format(row, *row.split(), i=index + 1) + "\n" for index, row in enumerate(rows))


def dump(columns, body):
    box = "ITEM: BOX BOUNDS pp pp pp\n" + "-5 5\n" * 3
    return f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n3\n{box}ITEM: ATOMS {columns}\n{body}"


def pdb_atom(index, name, position, element):
    place = "".join(f"{value:8.3f}" for value in position)
    return f"ATOM  {index:5} {name} ALA A   1    {place}  1.00  0.00          {element:>2}".rstrip() + "\n"


PLY_HEADER = "ply\nformat ascii 1.0\ncomment Größe\nelement vertex 3\n" + lines("property float {0}", "xyz")
CLEAN = {
    "a.xyz": "3\nwater\n" + lines("O {0}"),
    "extended.xyz": "3\nProperties=species:S:1:pos:R:3:radius:R:1\n" + lines("O {0} 0.5"),
    "scan.xyz": lines("{0}"),
    "a.pdb": "HEADER\n" + "".join(pdb_atom(i + 1, " CA ", p, "C") for i, p in enumerate(POSITIONS)) + "END\n",
    "a.lammpstrj": dump("id type x y z", lines("{i} 1 {0}")),
    "a.ply": PLY_HEADER + "end_header\n" + lines("{0}"),
    "a.csv": "x,y,z\n" + lines("{1},{2},{3}"),
    "a.pts": "3\n" + lines("{0} -1200 10 20 30"),
}


@pytest.fixture
def run(tmp_path, capsys):
    """Runs the command on a file, or on text, and gives the arrays that it wrote, or its message."""

    def run(name, content=None, *flags, output="out.npz"):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        capsys.readouterr()
        quick = ["--samples", "6", "--resolution", "64"]
        if main(["particles", str(tmp_path / name), "-o", str(tmp_path / output), *quick, *flags]):
            message = capsys.readouterr().err
            assert message.count("\n") == 1
            return message
        written = tmp_path / output
        return dict(np.load(written)) if written.suffix == ".npz" and written.exists() else written

    return run


@pytest.mark.parametrize("name", CLEAN)
def test_files_read_the_same_however_they_were_saved(run, name):
    text = CLEAN[name]
    clean = run(name, text)
    assert clean["positions"] == pytest.approx(POSITIONS)
    windows = run(f"模型 é {name.upper()}", "\ufeff" + text.replace("\n", " \r\n") + "\r\n\r\n")
    for other in (windows, run(f"{name}.gz", gzip.compress(text.encode()))):
        np.testing.assert_equal(other, clean)


@pytest.mark.parametrize(
    "text",
    [
        "Scan of 2 March\n\nX (m);Y (m);Z (m)\n" + lines("{1};{2};{3}").replace(".", ",") + ";;\n",
        "//X,Y,Z,Intensity\n" + lines("{1},{2},{3},7"),
        "# id z y x\n" + lines("{i}   {3}\t{2} {1}"),
        '"name","x","y","z"\n' + lines('"a, b","{1}","{2}","{3}"'),
        lines("{1}, {2}, {3}"),
        lines("{1}\t{2}\t{3}").replace(".", ","),
        lines("C {0}"),
    ],
)
def test_tables_as_people_save_them(run, text):
    assert run("table.txt", text)["positions"] == pytest.approx(POSITIONS)


def test_unnamed_columns_that_may_start_with_an_id_need_names(run):
    assert "--columns" in run("a.txt", lines("{i} {0} 0.5"))
    named = run("a.txt", None, "--columns", "id,x,y,z,radius")
    assert named["positions"] == pytest.approx(POSITIONS)
    assert named["radii"] == pytest.approx(0.5)


def test_a_dump_may_have_gaps_in_its_ids_and_is_not_unwrapped(run):
    body = "".join(f"{n} 1 {row} 1 0 2 9 {n / 100}\n" for n, row in zip((70, 20, 50), ROWS, strict=True))
    result = run("dump.grains", dump("id type x y z ix iy iz vx diameter", body))
    assert result["positions"] == pytest.approx(POSITIONS[[1, 2, 0]])
    assert result["radii"] == pytest.approx([0.1, 0.25, 0.35])


def test_atoms_take_their_elements_color_and_radius(run):
    atoms = [(" CA ", ""), (" O  ", "O"), ("1HB ", "")]
    result = run("a.pdb", "".join(pdb_atom(1, n, p, e) for (n, e), p in zip(atoms, POSITIONS, strict=True)))
    assert result["radii"] == pytest.approx([1.7, 1.52, 1.2], abs=0.03)  # Bondi 1964
    assert result["base_colors"] * 255 == pytest.approx(np.array([[144] * 3, [255, 13, 13], [255] * 3]))
    assert result["colors"] == pytest.approx(result["base_colors"] * result["factors"][:, None])


def test_with_no_radii_neighbours_in_a_lattice_touch(run):
    grid = np.mgrid[:14, :14, :14].reshape(3, -1).T * 0.25
    assert run("a.txt", "".join(f"{x} {y} {z}\n" for x, y, z in grid))["radii"] == pytest.approx(0.125)


@pytest.mark.parametrize("suffix", [".ply", ".xyz", ".npz"])
def test_shading_our_own_output_does_not_darken_twice(run, suffix):
    survey = POSITIONS + np.array([512_345.678, 5_432_109.876, 0])
    text = "x y z radius red green blue\n" + "".join(f"{x} {y} {z} 1 200 100 50\n" for x, y, z in survey)
    once = run("a.txt", text, "--intensity", "1")
    assert once["factors"].min() < 0.95
    run("a.txt", None, "--intensity", "1", output=f"once{suffix}")
    twice = run(f"once{suffix}", None, "--intensity", "1")
    assert twice["colors"] == pytest.approx(np.outer(once["factors"], [200, 100, 50]) / 255, abs=0.002)
    assert np.abs(twice["positions"] - survey).max() < 1e-6


def test_a_trajectory_gives_numbered_files_or_one_xyz_with_one_normalisation(run, tmp_path):
    frames = np.array([POSITIONS, POSITIONS * 3])
    text = "".join("3\n\n" + "".join(f"X {x} {y} {z}\n" for x, y, z in frame) + "\n" for frame in frames)
    run("a.xyz", text, "--radius", "1", "--intensity", "1", "-o", str(tmp_path / "b.ply"), output="b.xyz")
    expected = shade_particles(frames, 1, intensity=1, samples=6, resolution=64)
    with chemfiles.Trajectory(str(tmp_path / "b.xyz")) as trajectory:
        for index, frame in enumerate(trajectory):
            assert [atom["factor"] for atom in frame.atoms] == pytest.approx(expected[index], abs=1e-3)
    assert PlyData.read(tmp_path / "b_0000.ply")["vertex"]["factor"] == pytest.approx(expected[0])
    assert run("a.xyz", None, "--frame", "-1")["positions"] == pytest.approx(frames[1])


def test_the_picture_shows_a_round_particle_in_its_color(run):
    pixels = np.array(Image.open(run("a.xyz", "1\n\nO 0 0 0\n", "--picture-size", "128", output="a.png")))
    assert (pixels[..., 3] / 255).mean() == pytest.approx(np.pi / 4 * 0.94**2, abs=0.02)
    assert pixels[64, 64, 0] > 200 > 40 > pixels[64, 64, 1]
    assert pixels[30, 64, 0] > pixels[98, 64, 0]


@pytest.mark.parametrize("name", CLEAN)
def test_a_file_cut_short_is_refused(run, tmp_path, name):
    text = CLEAN[name]
    assert "cut short" in run(name, text[: text.rindex("3.75")])
    assert "cut short" in run(f"{name}.gz", gzip.compress(text.encode())[:-12])
    assert not (tmp_path / "out.npz").exists()


@pytest.mark.parametrize("name", [*CLEAN, "binary.ply", "arrays.npz"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=12)
@given(place=st.floats(0, 1), junk=st.binary(max_size=4), keep_tail=st.booleans())
def test_damage_gives_a_result_or_one_line_that_names_the_file(run, tmp_path, name, place, junk, keep_tail):
    if name in CLEAN:
        data = CLEAN[name].encode()
    else:
        run("a.csv", CLEAN["a.csv"], output=name)
        data = (tmp_path / name).read_bytes()
    cut = int(place * len(data))
    result = run(name, data[:cut] + junk + data[cut + len(junk) :] * keep_tail)
    assert name in result if isinstance(result, str) else np.isfinite(result["factors"]).all()


@pytest.mark.parametrize("name", ["a.xyz", "a.lammpstrj", "a.ply"])
def test_a_count_past_the_limit_is_refused_from_the_header(run, name):
    assert "limit of 200,000,000" in run(name, CLEAN[name].replace("3\n", "90000000000\n", 1))


def test_mistakes_are_named(run):
    assert "never overwritten" in run("a.xyz", CLEAN["a.xyz"], output="a.xyz")
    assert "End its name in" in run("a.xyz", output="a.obj")
    assert "no frame 4" in run("a.xyz", None, "--frame", "4")
    assert "No such file" in run("missing.pdb")
    assert "no particles" in run("empty.pdb", "")
    assert '"#N/A,1,2"' in run("a.csv", CLEAN["a.csv"] + "#N/A,1,2\n")


@pytest.mark.parametrize(
    ("name", "count"),
    [("4hhb.pdb", 4779), ("polymer.lammpstrj", 1714), ("extended.xyz", 192), ("points_emptyface.ply", 1024)],
)
def test_real_files(run, assets, name, count):
    factors = run(assets / "particles" / name, None, "--frame", "0")["factors"]
    assert len(factors) == count
    assert 0.299 < factors.min() < 0.7 < factors.max() == 1


def test_a_scan_denser_than_the_buffer_is_bright_in_the_open_and_dark_in_a_trench(run, tmp_path):
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, 60_000))
    np.savez(tmp_path / "scan.npz", positions=np.c_[x, y, -np.exp(-((x / 0.15) ** 2))])
    factors = run("scan.npz", None, "--sky", "upper", "--samples", "20", "--resolution", "128")["factors"]
    assert factors[np.abs(x) > 0.5].mean() > 0.95
    assert factors[np.abs(x) < 0.05].mean() < 0.75
