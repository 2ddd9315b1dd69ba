import numpy as np
import pandas as pd
import pytest

import birdsong
from birdsong.cli import main
from experiments import run_experiment, run_sweep
from experiments.cohort.measures import MEANINGS
from synth import Sound

DESIGN = """
title = "<b>Mine</b>"
seeds = [0]
babble_s = 20
practice_s = 300
measures = ["teacher_similarity"]

[conditions]
early.changes = [{ day = 36, hearing = false }]
"=alone" = { lessons = [], generations = 2 }

[[claims]]
finding = "Deaf birds sing badly."
source = "A book"
of = { condition = "early" }
expect = "below"
"""


def test_a_users_experiment_runs_with_another_tutor(tmp_path):
    (tmp_path / "mine.toml").write_text(DESIGN)
    tutor, out = birdsong.example("simple"), tmp_path / "out"

    file = str(tmp_path / "mine.toml")
    main(["experiment", file, "-o", str(out), "--tutor", str(tutor), "--workers", "1"])

    table = pd.read_csv(out / "results.csv")
    assert list(table.condition) == ["control", "early", "'=alone", "'=alone"]
    control, early, isolate, pupil = table.itertuples()
    on_disk = birdsong.compare(tutor, out / control.bird / "song.wav")
    assert control.similarity == pytest.approx(on_disk.similarity, abs=3)
    assert max(early.similarity, isolate.similarity, pupil.similarity) < control.similarity - 30
    assert pupil.teacher_similarity > pupil.similarity + 30
    difference = pd.read_csv(out / "verdicts.csv").difference[0]
    assert difference == pytest.approx(early.similarity - control.similarity, abs=0.01)
    report = (out / "report.html").read_text(encoding="utf-8")
    assert "Deaf birds sing badly. (A book)" in report and "<b>Mine" not in report
    assert f"tutor = {tutor}" in report
    assert "example:samba" not in report and "parameters." not in report
    assert not list(out.glob("birds/*/report.html"))


def test_every_measure_is_taken_at_every_age(tmp_path):
    cheap = {"seeds": [0], "babble_s": 20, "practice_s": 300, "conditions": {"control": {}}}
    asked = {
        "days": [52],
        "measures": [*MEANINGS, "duration_s:a"],
        "claims": [],
        "individuality": 0,
    }
    design = {"experiment": "two-tutors"} | cheap | asked

    run_experiment(design, tmp_path, tutors=[birdsong.example("bells")], workers=1)

    young, adult = (curves := pd.read_csv(tmp_path / "curves.csv")).itertuples()
    assert (young.day, adult.day) == (52, 90)
    # Plastic song may have no syllable with a steady pitch.
    assert curves.drop(columns=["pitch_change_cents", "pitch_cv"]).notna().all(axis=None)
    assert curves.iloc[-1].notna().all()
    # Accuracy covers only what was copied, so it can fall as more is.
    assert adult.similarity * adult.accuracy > young.similarity * young.accuracy
    assert adult.retention > young.retention
    assert adult.pitch_change_cents == 0
    assert adult.share_from_tutor > adult.share_from_second + 50
    assert "second: example:samba" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_built_in_starts_from_a_twin_and_counts_every_change_from_his_own_day(tmp_path):
    birdsong.twin("example:samba", age_days=100).save(tmp_path / "twin")
    noise = {"low": {"changes": [{"day": 101, "noise": {"syllable": "c"}}]}}
    short = {"seeds": [0], "age_days": 101, "days": [], "conditions": noise, "claims": []}
    design = {"experiment": "pitch-noise", "bird": str(tmp_path / "twin")} | short

    control, low = run_experiment(design, tmp_path / "out", workers=1)["pitch_change_cents:c"]

    assert low > 30 > abs(control)
    types = pd.read_csv(tmp_path / "out/types.csv").set_index(["condition", "type"])
    assert types.pitch_change_cents["low", "c"] == pytest.approx(low, abs=0.01)
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "since day 100" in report and "differ only in their luck" in report


def test_a_papers_experiment_takes_its_settings_from_a_file(tmp_path):
    (tmp_path / "vowels.toml").write_text('experiment = "vowels"\ntable = "absent.csv"')

    with pytest.raises((ValueError, OSError)) as refusal:
        run_experiment(tmp_path / "vowels.toml", tmp_path / "out")
    assert str(tmp_path / "absent.csv") in str(refusal.value)
    with pytest.raises(ValueError, match="raises no birds"):
        run_experiment("vowels", tmp_path / "out", tutors=["a.wav"])


@pytest.mark.parametrize("run", [run_experiment, run_sweep])
def test_a_bird_who_only_hisses_counts_as_having_copied_nothing(tmp_path, monkeypatch, run):
    hiss = birdsong.Song(Sound(0.01 * np.random.default_rng(0).standard_normal(88_200)))
    monkeypatch.setattr(birdsong.Bird, "song", hiss)
    design = {"conditions": {"control": {}}, "measures": ["sources", "stereotypy"]}
    keys = design if run is run_experiment else {"tutors": ["example:samba"]}

    table = run({"seeds": [0], "babble_s": 0, "practice_s": 0} | keys, tmp_path, workers=1)

    assert (table.error[0], table.similarity[0]) == ("", 0) and np.isnan(table.accuracy[0])
    assert "no song was heard" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "fix"),
    [('table = "mine.csv"', 'experiment = "vowels"'), ("[condition.a]", "mean 'conditions'")],
)
def test_a_file_that_names_no_experiment_is_told_what_to_add(tmp_path, text, fix):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ValueError, match=fix):
        run_experiment(tmp_path / "mine.toml", tmp_path / "out")
