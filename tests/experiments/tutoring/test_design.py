import numpy as np
import pandas as pd
import pytest
from scipy import stats

from birdsong import Upbringing
from birdsong.cli import main
from birdsong.files import check_settings, read_settings
from experiments import design_file, run_experiment
from experiments.catalogue import tutoring_names
from experiments.cohort.intervals import Interval
from experiments.cohort.measures import Measures
from experiments.tutoring.design import Claim, Design
from experiments.tutoring.verdicts import judge, of_all, verdict


@pytest.mark.parametrize("name", tutoring_names())
def test_a_built_in_has_a_control_distinct_conditions_and_claims(name, capsys):
    design = read_settings(design_file(name), Design)

    main(["experiment", "--list"])

    assert f" {design.summary}\n" in capsys.readouterr().out
    control = design.upbringing("control")
    assert (control.individuality, control.changes) == (1, ())
    assert control.lessons == Upbringing().lessons and all(c.margin > 0 for c in design.claims)
    assert len({design.upbringing(group) for group in design.groups}) == len(design.groups) > 1
    assert len(design.seeds) >= 3 and design.claims


def test_a_condition_changes_only_what_it_names_and_only_in_its_first_generation():
    odd = {"drift": 1, "body": {"trachea_cm": 5}, "generations": 2}
    shared = {"drift": 3, "babble_s": 7, "keep_days": [90], "body": {"reflection": 0.4}}
    design = check_settings({**shared, "seeds": [4], "conditions": {"odd": odd}}, Design)

    control, first, second = design.lives(Measures.of([]))

    assert control.upbringing == second.upbringing == Upbringing(**shared)
    assert first.upbringing == Upbringing(
        babble_s=7, keep_days=[90], body={"reflection": 0.4, "trachea_cm": 5}
    )
    assert (first.teacher, second.teacher) == (None, first)


def test_a_condition_can_set_a_value_in_a_table_back_to_its_default():
    usual = {"body": {"trachea_cm": Upbringing().body.trachea_cm}}
    keys = {"body": {"trachea_cm": 5, "reflection": 0.4}, "conditions": {"usual": usual}}

    design = check_settings(keys, Design)

    assert design.upbringing("usual") == Upbringing(body={"reflection": 0.4})
    assert design.upbringing("control") == Upbringing(body=keys["body"])


@pytest.mark.parametrize("name", tutoring_names())
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_what_show_prints_is_read_as_windows_saves_it(tmp_path, capsys, name, encoding):
    main(["experiment", name, "--show"])
    (tmp_path / "mine.toml").write_text(capsys.readouterr().out, encoding, newline="\r\n")

    assert read_settings(tmp_path / "mine.toml", Design) == read_settings(design_file(name), Design)


def claim(**keys):
    return {"claims": [{"finding": "", "of": {"condition": "isolate"}, "expect": "below", **keys}]}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"experiment": "isolates"}, "did you mean 'isolate'"),
        ({"conditions": {"a": {"changes": [{"day": 1, "heering": False}]}}}, "mean 'hearing'"),
        ({"measures": ["stereotipy"]}, "did you mean 'stereotypy'"),
        ({"days": [12]}, r"days\[1\] is 12"),
        ({"baseline_day": 100}, "baseline_day is 100, but control ends on day 90"),
        ({"measures": ["pitch_hz"]}, "name it, as in"),
        ({"measures": ["pitch_hz:q"], "claims": []}, "no syllable to measure, named 'q'"),
        ({"measures": ["wild_distance", "nowhere:measure"]}, "cannot be imported"),
        ({"measures": [lambda bird: 1]}, r"function of \(bird, tutors\)"),
        ({"conditions": {"isolate": {"ear": "nowhere:Ear"}}}, "cannot be imported"),
        (
            {"conditions": {"a": {"parameters": {"order": {"join_chanse": 1}}}}},
            "mean 'join_chance'",
        ),
        (claim(of={"condition": "isolat"}), "did you mean 'isolate'"),
        (claim(of={"day": 50}), "add that day"),
        (claim(than={"generation": 2}), "generation from 1 to 1"),
        (claim(measure="retention"), "no measured column 'retention'"),
        (claim(expect="within"), "needs a margin"),
        ({"other_tutors": {"twin": "example:samba"}}, "same recording"),
    ],
)
def test_a_faulty_design_is_refused_before_anything_is_written(tmp_path, keys, message):
    with pytest.raises(ValueError, match=message):
        run_experiment({"experiment": "isolate"} | keys, tmp_path / "out")

    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("expect", "low", "high", "expected"),
    [
        ("above", 6, 9, "agrees"),
        ("above", 4, 9, "undecided"),
        ("above", 1, 4, "disagrees"),
        ("below", -9, -6, "agrees"),
        ("below", -4, 9, "disagrees"),
        ("within", -4, 4, "agrees"),
        ("within", -9, 9, "undecided"),
        ("within", -9, -6, "disagrees"),
        ("within", np.nan, np.nan, "undecided"),
    ],
)
def test_a_verdict_needs_the_whole_interval(expect, low, high, expected):
    tested = Claim(finding="", of={}, expect=expect, margin=5)

    assert verdict(tested, Interval((low + high) / 2, low, high)) == expected


def test_a_claim_is_a_paired_t_test_at_the_final_age():
    design = check_settings({"conditions": {"isolate": {}}, **claim()}, Design)
    control, isolate = [90, 50, 70, 10], [85, 44, 66]  # The last isolate failed.
    ages = pd.DataFrame(
        {"condition": name, "seed": seed, "generation": 1, "day": day, "similarity": value * scale}
        for name, values in {"control": control, "isolate": isolate}.items()
        for seed, value in enumerate(values)
        for day, scale in {45: -1, 90: 1}.items()
    ).sample(frac=1, random_state=0)

    row = judge(design, ages).iloc[0]

    expected = stats.ttest_rel(isolate, control[:3]).confidence_interval()
    assert (row.low, row.high) == pytest.approx(expected, abs=0.001)
    assert (row.verdict, row.pairs) == ("agrees", 3)


def test_a_deaf_bird_who_copies_as_well_as_a_real_pupil_is_not_called_poor():
    design = read_settings(design_file("deafening"), Design)
    usual = {"imitation": 95, "syntax_entropy": 0.1, "retention": 80, "retention_lost": 0}
    deaf = {"imitation": 60, "syntax_entropy": 0.5, "retention": 52, "retention_lost": 20}
    ages = pd.DataFrame(
        {"condition": name, "seed": seed, "generation": 1, "day": day}
        | (usual if name == "control" else deaf)
        for name in design.groups
        for seed in range(3)
        for day in (*design.days, design.age_days)
    )

    assert list(judge(design, ages).groupby("finding").verdict.agg(of_all)) == ["disagrees"] * 2
