"""Users' parts and measures: those of the manual, from files outside the package, and bad ones."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import birdsong
from birdsong.auditory.ear import SpectralEar
from birdsong.cli import main
from birdsong.commands.learn import write_learning
from birdsong.files import digest
from birdsong.files.code import find_code
from birdsong.motor.nearest_neighbour import NearestNeighbourMap
from birdsong.motor.reinforcement import Reinforcement
from birdsong.motor.syrinx import Syrinx
from birdsong.sequence.unordered import RandomOrder

MANUAL = (Path(__file__).parents[2] / "docs" / "extending.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"```python\n# (\w+)\.py\n(.*?)```", MANUAL, re.DOTALL))
FILES["more"] = """
import os
import numpy as np
from more_constants import GAP_S

class Nearest:
    def learn(self, babble, task, rng):
        return next(iter(babble)), task.muscles.steps

    def offer(self, learned, songeme, rng):
        learned, steps = learned
        heard, wanted = (np.hstack(list(x.views.values())) for x in (learned, songeme))
        best = np.square(heard - wanted.mean(0)).sum(1).argmin()
        return np.tile(learned.commands[best], (1, len(songeme), 1)), steps

class Backwards:
    def learn(self, state, song, plasticity, rng):
        order = [song.syllables[s] for s, _ in song.bouts[0][::-1]]
        return {f"{n:03}": list(songemes) for n, songemes in enumerate(order)}

    def songemes(self, state):
        return np.concatenate(list(state.values()))

    def bouts(self, state, variability, rng):
        while True:
            yield [(songemes, GAP_S) for songemes in state.values()]
"""
FILES["more_constants"] = "GAP_S = 0.04"
ALL = {
    "practice": {"part": "hebbian:RewardHebbian", "rate": 0.5},
    "ear": {"part": "cochlea:Cochlea", "bands": 32},
    "voice": "buzzer:Buzzer",
    "motor_map": "more:Nearest",
    "sequencing": "more:Backwards",
}
MODULES = ["hebbian", "cochlea", "buzzer", "more"]
QUICK = {"babble_s": 10, "practice_s": 1000}


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A folder of her modules, which is not the working folder."""
    (folder := tmp_path / "lab").mkdir()
    for name, text in FILES.items():
        (folder / f"{name}.py").write_text(text, encoding="utf-8")
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    yield folder
    forget()


def forget():
    """As in a new process."""
    sys.path[:] = [place for place in sys.path if not place.endswith("lab")]
    for name in FILES:
        sys.modules.pop(name, None)


def run(*arguments):
    main([str(argument) for argument in arguments])


def sound(bird):
    return bird.sing(duration_s=2).sound.samples.tobytes()


def test_the_manuals_parts_learn_and_its_measure_measures_on_two_workers(lab):
    (lab / "plan.toml").write_text("""
        tutor = "example:samba"
        seeds = [0]
        babble_s = 60
        practice_s = 900
        age_days = 70
        days = [50]
        measures = ["order:order_and_tempo"]
        practice = "hebbian:RewardHebbian"
        conditions.idle.practice = { part = "hebbian:RewardHebbian", rate = 0 }
        conditions.ear.ear = "cochlea:Cochlea"
        conditions.voice.voice = "buzzer:Buzzer"
    """)
    run("experiment", lab / "plan.toml", "-o", "out", "--workers", 2)

    results = pd.read_csv("out/results.csv", index_col="condition")
    assert results.error.isna().all()
    assert results.imitation["control"] > results.imitation["idle"] + 15
    for name in ("control", "ear", "voice"):
        first, last = birdsong.load(Path("out", results.bird[name]), MODULES).curve[[0, -1], 1]
        assert last < 0.9 * first and results.imitation[name] > 35
    young = pd.read_csv("out/curves.csv").query("day == 50 and condition == 'control'").iloc[0]
    assert young.consistency < 0.9 < results.consistency["control"]  # Samba's order is fixed.
    assert results.tempo["control"] == pytest.approx(1, abs=0.1)


def test_objects_and_names_give_one_bird_who_saves_and_grows_as_if_never_saved(lab, samba):
    sys.path.insert(0, str(lab))
    objects = {role: find_code(name)() for role, name in ALL.items() if isinstance(name, str)}
    objects["practice"] = find_code("hebbian:RewardHebbian")(rate=np.float64(0.5))  # exact
    objects["ear"] = find_code("cochlea:Cochlea")(32)
    young = birdsong.learn(samba, age_days=47, **QUICK, **objects)
    young.save("young")
    forget()

    loaded = birdsong.load("young", [lab / f"{name}.py" for name in MODULES])

    assert sound(loaded) == sound(young) and loaded.phrases(1) == [list("dcbadcba")]
    older = birdsong.learn(samba, age_days=50, **QUICK, **ALL)
    assert sound(loaded.grow(age_days=50, ear=objects["ear"])) == sound(older) != sound(young)
    with pytest.raises(ValueError, match="ear was settled"):
        loaded.grow(age_days=50, ear={"bands": 40})


def test_commands_cope_with_her_voice_and_an_edit_makes_a_different_run(lab, capsys):
    plan = 'voice = "buzzer:Buzzer"\nsequencing = "more:Backwards"\nbabble_s = 5\nage_days = 45'
    (lab / "plan.toml").write_text(plan)
    learn = ["learn", "example:simple", "--config", lab / "plan.toml", "-o", "bird"]
    run(*learn)
    assert "comes from buzzer:Buzzer" in Path("bird/report.html").read_text(encoding="utf-8")
    allow = ["--allow", "buzzer", "--allow", "more"]
    run("sing", "bird", "--bouts", 1, *allow)
    assert sorted(p.name for p in Path("bouts").glob("0*")) == ["000.labels.txt", "000.wav"]

    Path("g.csv").write_text("time_s,pressure\n0,0.1\n0.1,0.1\n")
    (lab / "more_constants.py").write_text("GAP_S = 0.05")
    for command, message in [
        (["synth", "g.csv", "--bird", "bird", *allow], "drives only the syrinx"),
        (learn, "different run"),
        (["sing", "bird", "--bouts", 1, *allow], "different run"),
    ]:
        with pytest.raises(SystemExit):
            run(*command)
        assert message in capsys.readouterr().err
    first, second, *_ = birdsong.load("bird", MODULES).bouts(1, variability=0)[0].syllables
    assert second.onset_s - first.offset_s == pytest.approx(0.05)


def test_a_run_with_an_object_is_recorded_by_name_and_may_be_repeated(lab):
    sys.path.insert(0, str(lab))
    rules = [find_code("hebbian:RewardHebbian")(0.3) for _ in range(2)]
    for rule in rules:
        write_learning([], "out", {"lessons": [], "age_days": 30, "practice": rule})
    recorded = json.loads(Path("out/run.json").read_text())["settings"]["practice"]
    assert recorded == {"part": "hebbian:RewardHebbian", "rate": 0.3, "momentum": 0.5}


def test_each_settings_file_gets_the_module_beside_it(lab, tmp_path):
    from birdsong.commands.learn import read_upbringing

    (other := tmp_path / "other-lab").mkdir()
    (other / "hebbian.py").write_text(FILES["hebbian"].replace("rate=1.0", "rate=2.0"))
    for folder, rate in [(lab, 1), (other, 2), (lab, 1)]:
        (folder / "plan.toml").write_text('practice = "hebbian:RewardHebbian"')
        assert find_code(read_upbringing(folder / "plan.toml")["practice"])().rate == rate


def saved_with(role, setting):
    """A bird whose file has been made to name this part."""
    birdsong.learn(lessons=[], age_days=30).save("bird")
    whole = json.loads(Path("bird/bird.json").read_text())
    whole["bird"]["upbringing"][role] = setting
    whole["sha256"] = digest(json.dumps(whole["bird"]).encode(), Path("bird/bird.npz"))
    Path("bird/bird.json").write_text(json.dumps(whole))


@pytest.mark.parametrize("role", ALL)
def test_nothing_imports_a_module_on_a_birds_word(lab, role, capsys):
    saved_with(role, "marker:Part")
    for place in ("marker.py", "bird/marker.py"):
        Path(place).write_text("open('imported', 'w').close()")
    Path("e.toml").write_text('bird = "bird"\nage_days = 50\nconditions.calm.drift = 0')
    for command in (
        ["sing", "bird"],
        ["sing", "bird", "--allow", "mark"],
        ["synth", "g.csv", "--bird", "bird"],
        ["learn", "--bird", "bird"],
        ["experiment", "e.toml"],
    ):
        with pytest.raises(SystemExit):
            run(*command)
        assert "--allow marker" in capsys.readouterr().err
    assert birdsong.hear("bird").bouts  # As `compare`, `measure` and a pupil hear him.
    assert not Path("imported").exists()


@pytest.mark.parametrize("name", ["more:os.mkdir", "more:np", "more:Nearest.__base__", "more:Path"])
def test_trust_in_a_module_reaches_only_its_parts(lab, name):
    (lab / "more.py").write_text(FILES["more"] + "from os import mkdir as Path\n")
    saved_with("practice", {"part": name, "path": "made"})
    with pytest.raises(ValueError, match=re.escape(name)):
        birdsong.load("bird", lab / "more.py")
    assert not Path("made").exists()


class Broken:
    """One of our parts, with one member spoiled."""

    def __init__(self, role, member, fault):
        self.role, self.member, self.fault = role, member, fault
        self.ours = OURS[role]()

    def __getattr__(self, name):
        found = getattr(self.ours, name)
        if name != self.member:
            return found
        spoil = FAULTS[self.fault]
        return (lambda *given: spoil(found(*given))) if callable(found) else spoil(found)


OURS = {
    "ear": SpectralEar,
    "voice": Syrinx,
    "motor_map": lambda: NearestNeighbourMap(False),
    "practice": Reinforcement,
    "sequencing": RandomOrder,
}
FAULTS = {
    "ZeroDivisionError.*test_parts.py, line": lambda _: 1 / 0,
    "should give an array of shape": lambda array: array[..., 1:],
    "NaN or infinity": lambda array: array * np.nan,
    "negative power": lambda array: -array,
    "rising": lambda array: array[::-1],
    "two or more": lambda views: dict([views.popitem()]),
    "must move pitch": lambda controls: controls[2:],
    "a change and a factor": lambda pair: pair[0],
    "commands and a latitude": lambda pair: pair[0],
    "cannot be saved": lambda state: state | {"notes": {}},
    "the song's songemes": lambda _: [-7],
    "without end": lambda _: [],
    "outside its": lambda _: [[([-7], 0.1)]],
}


@pytest.mark.parametrize(
    ("role", "member", "fault"),
    [
        ("ear", "bands_hz", "rising"),
        ("ear", "spectra", "negative power"),
        ("ear", "perceive", "NaN or infinity"),
        ("ear", "views", "two or more"),
        ("voice", "controls", "must move pitch"),
        ("voice", "sing", "should give an array of shape"),
        ("motor_map", "learn", "ZeroDivisionError.*test_parts.py, line"),
        ("motor_map", "offer", "commands and a latitude"),
        ("practice", "improve", "a change and a factor"),
        ("sequencing", "learn", "cannot be saved"),
        ("sequencing", "songemes", "the song's songemes"),
        ("sequencing", "bouts", "without end"),
        ("sequencing", "bouts", "outside its"),
    ],
)
def test_a_broken_part_is_named_with_its_method(role, member, fault):
    settings = {"motor_map": Broken("motor_map", "", ""), role: Broken(role, member, fault)}
    with pytest.raises(ValueError, match=rf"^the {role} fails in Broken\.{member}: .*{fault}"):
        birdsong.learn(lessons=[], babble_s=1, age_days=46, **settings).phrases(1)


class Empty:
    pass


class Forgetful:
    def __init__(self, rate):
        pass


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(({role: Empty()}, rf"the {role} lacks the method Empty\.\w+") for role in ALL),
        ({"ear": Empty}, "not its class"),
        ({"practice": len}, "not a function"),
        ({"practice": Forgetful(1)}, "keep its argument 'rate'"),
        ({"practice": "nowhere_at_all:Rule"}, "cannot be imported"),
        ({"motor_map": "nearest-neighbor"}, "did you mean 'nearest-neighbour'"),
    ],
)
def test_a_faulty_part_is_refused_before_any_tutor_is_heard(settings, message):
    with pytest.raises(ValueError, match=message):
        birdsong.learn("missing.wav", **settings)
