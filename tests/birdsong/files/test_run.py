import hashlib
import json
import shutil

import pytest

import birdsong
from birdsong.files import Run, find_path

LONG = bytes(2**21)


@pytest.fixture
def lab(tmp_path):
    files = ["bird/a.wav", "bird/a.txt", "bird/b.cbin", "bird/b.rec", "bird/day 2/c.wav"]
    for name in [*files, "bird/cage.jpg", "marks/a.txt", "tables/a.csv"]:
        (tmp_path / "lab" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "lab" / name).write_bytes(LONG)
    return tmp_path / "lab"


def run_in(lab, **hearing):
    hearing = {key: value if value is True else lab / value for key, value in hearing.items()}
    return Run("learn", {"seed": 0}, [lab / "bird"], [lab / "tables", None], hearing)


@pytest.mark.parametrize(
    ("edited", "hearing", "matters"),
    [
        ("bird/a.wav", {}, True),
        ("bird/day 2/c.wav", {}, True),
        ("bird/b.rec", {}, True),
        ("tables/a.csv", {}, True),
        ("bird/a.txt", {"annotations": True}, True),
        ("marks/a.txt", {"annotations": "marks"}, True),
        ("marks/a.txt", {"annotations": "marks/a.txt"}, True),
        ("marks/a.txt", {"examples": "marks"}, True),
        ("bird/a.txt", {"annotations": "marks"}, False),
        ("bird/cage.jpg", {"annotations": True}, False),
        ("tables/.DS_Store", {}, False),
    ],
)
def test_the_last_byte_of_any_input_tells_runs_apart(lab, edited, hearing, matters):
    before = run_in(lab, **hearing).identity
    (lab / edited).write_bytes(LONG[:-1] + b"1")
    assert (run_in(lab, **hearing).identity != before) == matters


def test_inputs_may_move_but_not_change_their_names(lab, tmp_path):
    before = run_in(lab, annotations="marks").identity
    moved = shutil.move(lab, tmp_path / "moved")
    assert run_in(moved, annotations="marks").identity == before
    (moved / "marks/a.txt").rename(moved / "marks/b.txt")
    assert run_in(moved, annotations="marks").identity != before


@pytest.mark.parametrize("sign", ["bird.npz", ".birdsong-run.json"])
def test_a_pupil_in_his_tutors_folder_is_no_input(lab, sign):
    before = run_in(lab, annotations=True).identity
    (lab / "bird/pupil/stages").mkdir(parents=True)
    for name in ("song.wav", "song.txt", "stages/subsong.wav"):
        (lab / "bird/pupil" / name).write_bytes(b"1")
    assert run_in(lab, annotations=True).identity != before
    (lab / "bird/pupil" / sign).write_bytes(b"1")
    assert run_in(lab, annotations=True).identity == before


def test_the_record_names_the_annotations(lab, tmp_path):
    run_in(lab, annotations="marks").write_record(tmp_path)
    record = json.loads((tmp_path / "run.json").read_text())
    marks = {"path": str(lab / "marks/a.txt"), "sha256": hashlib.sha256(LONG).hexdigest()}
    assert record["annotations"] == str(lab / "marks") and marks in record["inputs"]


def test_a_path_is_an_example_or_at_home_or_beside_its_file_or_here(lab, monkeypatch):
    monkeypatch.chdir(lab / "bird")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(lab))
    assert find_path("example:bells", lab) == birdsong.example("bells")
    assert find_path("~/bird", lab / "marks") == lab / "bird"
    assert find_path("a.txt", lab / "marks") == lab / "marks/a.txt"
    assert find_path("a.wav", lab / "marks").resolve() == lab / "bird/a.wav"
    with pytest.raises(ValueError, match="did you mean 'samba'"):
        find_path("example:Sambo")
