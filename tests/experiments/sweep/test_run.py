import hashlib
import json
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import soundfile

import birdsong
from birdsong.cli import main
from experiments import run_sweep

PLAN = 'tutors = ["birds/father"]\nseeds = [0, 1]\npractice_s = 0\n[vary]\nbabble_s = [5, 10]\n'


def write_plan(folder):
    (folder / "birds" / "father").mkdir(parents=True)
    shutil.copy(birdsong.example("samba"), folder / "birds" / "father" / "song.wav")
    (folder / "plan.toml").write_text(PLAN)
    return folder / "plan.toml"


def birth_times(output):
    return {file: file.stat().st_mtime_ns for file in output.glob("birds/[!.]*/song.wav")}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The output of one worker that was never stopped."""
    folder = tmp_path_factory.mktemp("sweep")
    main(["sweep", str(write_plan(folder)), "-o", str(folder / "out"), "--workers", "1"])
    return folder / "out"


@pytest.fixture
def plan(tmp_path):
    return write_plan(tmp_path)


@pytest.fixture
def output(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


def test_each_row_is_the_bird_that_learn_raises(finished):
    table = pd.read_csv(finished / "results.csv")
    tutor = finished.parent / "birds" / "father"

    alone = birdsong.learn(tutor, seed=1, babble_s=10, practice_s=0)

    assert table[["babble_s", "seed"]].to_numpy().tolist() == [[5, 0], [5, 1], [10, 0], [10, 1]]
    row = table.iloc[-1]
    assert row.tutor == "birds/father"
    assert row.accuracy == pytest.approx(birdsong.compare(tutor, alone).accuracy, abs=0.001)
    saved = birdsong.load(finished / row.bird)
    assert np.array_equal(saved.song.sound.samples, alone.song.sound.samples)
    assert "<audio" in (finished / "report.html").read_text(encoding="utf-8")


def test_two_workers_killed_midway_resume_to_the_same_table(finished, plan, tmp_path):
    output = tmp_path / "out"
    command = [sys.executable, "-m", "birdsong.cli", "sweep", plan, "-o", output, "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as sweep:
        while not birth_times(output) and sweep.poll() is None:
            time.sleep(0.005)
        sweep.kill()
        sweep.communicate(timeout=120)  # The pipe closes only once the workers have left too.
    kept = birth_times(output)
    assert kept and not (output / "results.csv").exists()

    counts = []
    run_sweep(plan, output, workers=1, progress=lambda *step: counts.append(step))

    assert kept.items() <= birth_times(output).items()
    assert [n for step, n, _ in counts if step == "Raising birds"] == list(range(len(kept), 5))
    assert (output / "results.csv").read_bytes() == (finished / "results.csv").read_bytes()


def test_dask_without_the_files_loses_a_worker_and_gives_the_same_table(finished, plan, tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **local) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += ["--nthreads", "1", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [subprocess.Popen(command) for _ in range(2)]

        def sabotage(step, done, total):
            if (step, done) == ("Raising birds", 0):
                shutil.rmtree(tmp_path / "birds")
            if (step, done) == ("Raising birds", 1):
                workers[0].kill()

        try:
            cluster.wait_for_workers(2, timeout=120)
            run_sweep(plan, tmp_path / "out", scheduler=address, progress=sabotage)
            assert workers[0].wait(10) and workers[1].poll() is None
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()

    assert (tmp_path / "out/results.csv").read_bytes() == (finished / "results.csv").read_bytes()


def test_a_wider_plan_keeps_the_birds_and_records_a_tutor_who_fails(plan, output, tmp_path, capsys):
    soundfile.write(tmp_path / "mute.wav", np.zeros(44_100), 44_100)
    plan.write_text(PLAN.replace('tutors = ["', 'tutors = ["mute.wav", "'))
    before = birth_times(output)

    main(["sweep", str(plan), "-o", str(output)])

    table = pd.read_csv(output / "results.csv")
    assert birth_times(output) == before
    assert table.error[:4].str.contains("mute").all() and table.similarity[:4].isna().all()
    assert table.error[4:].isna().all() and table.similarity[4:].notna().all()
    assert "4 of 8 birds failed" in capsys.readouterr().err


@pytest.mark.parametrize("changed", ["setting", "recording", "code"])
def test_a_changed_plan_reuses_no_bird(plan, output, tmp_path, monkeypatch, changed):
    if changed == "setting":
        plan.write_text("variability = 2\n" + PLAN)
    elif changed == "recording":
        shutil.copy(birdsong.example("bells"), tmp_path / "birds" / "father" / "song.wav")
    else:
        monkeypatch.setattr("experiments.cohort.life.code_digest", lambda: "newer")
    before = birth_times(output)

    with pytest.raises(ValueError, match="--force"):
        run_sweep(plan, output, workers=1)

    assert birth_times(output) == before


def test_force_replaces_the_birds_but_not_the_users_files(plan, output, monkeypatch):
    def learn(*args, seed, **settings):
        if seed == 7:
            raise RuntimeError("a bad egg")
        return real(*args, seed=seed, **settings)

    real = birdsong.learn
    monkeypatch.setattr(birdsong, "learn", learn)
    (output / "notes.txt").write_text("mine")
    plan.write_text(PLAN.replace("[0, 1]", "[7, 8]").replace("[5, 10]", "[5]"))

    table = run_sweep(plan, output, workers=1, force=True)

    assert list(table.error) == ["RuntimeError: a bad egg", ""]
    assert list(birth_times(output)) == [output / table.bird[1] / "song.wav"]
    assert (output / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("stopped", [False, True])
def test_files_saved_while_a_sweep_runs_stay_the_users(plan, tmp_path, stopped):
    output = tmp_path / "out"
    plan.write_text(PLAN.replace("[0, 1]", "[0]").replace("[5, 10]", "[5]"))

    def take_notes(step, done, total):
        if (step, done) == ("Raising birds", 1):
            (bird,) = output.glob("birds/*")
            shutil.copytree(bird, output / "birds" / "favourite")
            for folder in (output, bird):
                (folder / "notes.txt").write_text("mine")
            if stopped:
                raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        run_sweep(plan, output, workers=1, progress=take_notes)
    plan.write_text(plan.read_text().replace("[0]", "[1]"))
    table = run_sweep(plan, output, workers=1, force=True)

    assert [file.read_text() for file in output.rglob("notes.txt")] == ["mine", "mine"]
    birds = {file.parent for file in birth_times(output)}
    assert birds == {output / "birds" / "favourite", output / table.bird[0]}


def test_an_edited_table_is_kept_after_a_kill(plan, output):
    script = (
        "import os, sys, experiments; experiments.run_sweep(*sys.argv[1:], "
        "progress=lambda step, *_: step == 'Raising birds' and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", script, plan, output]).returncode == 9
    (output / "results.csv").write_text("corrected")

    with pytest.raises(ValueError, match=r"results\.csv was edited"):
        run_sweep(plan, output, workers=1)

    assert (output / "results.csv").read_text() == "corrected"


def test_a_bird_who_lost_a_file_is_raised_again_but_not_over_an_edit(plan, output, finished):
    song = next(iter(birth_times(output)))
    song.unlink()
    run_sweep(plan, output, workers=1)
    assert song.read_bytes() == (finished / song.relative_to(output)).read_bytes()

    song.write_text("trimmed")
    with pytest.raises(ValueError, match=r"song\.wav was edited"):
        run_sweep(plan, output, workers=1)
    (song.parent / ".birdsong-run.json").unlink()  # As when --force has removed the rest of him.
    with pytest.raises(ValueError, match="other files"):
        run_sweep(plan, output, workers=1)
    assert song.read_text() == "trimmed"


def test_a_bird_who_tutors_the_next_plan_is_not_removed(plan, output):
    before = birth_times(output)
    with pytest.raises(ValueError, match="input"):
        run_sweep({"tutors": [next(iter(before))]}, output, workers=1, force=True)
    assert birth_times(output) == before and (output / "results.csv").exists()


def test_the_record_holds_the_plan_and_the_tutors_checksum(finished):
    record = json.loads((finished / "run.json").read_text())
    sha256 = hashlib.sha256(birdsong.example("samba").read_bytes()).hexdigest()
    assert record["settings"]["vary"] == {"babble_s": [5, 10]}
    assert [file["sha256"] for file in record["inputs"]] == [sha256]
