"""Training from the command line: it learns, and it survives being stopped."""

import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import ugm
from ugm import evaluate, train
from ugm.training import trainer

ROOT = Path(__file__).parents[2]
SHORT = ["epochs=4", "steps=25", "held_out=0"]


def f1(run, capsys, *options):
    capsys.readouterr()
    evaluate.main([str(run), "--json", "--pairs", "30", *options])
    return json.loads(capsys.readouterr().out)["f1"]


@pytest.mark.usefixtures("quick_priors")
def test_it_learns(run, tiny, tmp_path, capsys):
    train.main(["--out", str(tmp_path), *tiny, "epochs=1", "steps=1", "held_out=0"])
    assert f1(tmp_path, capsys, "--outliers", "3") < 50
    assert f1(run, capsys, "--outliers", "3") > 80
    metrics = json.loads((run / "metrics.json").read_text())
    assert metrics[-1]["loss"] < metrics[0]["loss"]
    assert sum("held_out_f1" in row for row in metrics) == 1


def test_the_paper_recipe_tunes_its_backbone(tiny, tmp_path, capsys):
    settings = "epochs=2", "steps=100", "learning_rate=0.005", "backbone_rate=0.002"
    train.main(["--out", str(tmp_path), "--recipe", "paper", *tiny, *settings])
    assert f1(tmp_path, capsys) > 50
    before, after = (
        load_file(Path(f, "model.safetensors")) for f in (tiny[3], tmp_path / "backbone")
    )
    changed = [not torch.equal(before[name], after[name]) for name in before]
    assert 0 < sum(changed) < len(changed)


@pytest.mark.parametrize(("score", "epochs", "checks"), [(96, 4, [3]), (94, 8, [3, 5])])
@pytest.mark.usefixtures("quick_priors")
def test_a_small_easy_set_stops_early(tiny, tmp_path, monkeypatch, score, epochs, checks):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "_SMALL", 64)
    monkeypatch.setattr(trainer, "calibrate", lambda head, *_: (head.calibration, score))
    arguments = ["--out", str(tmp_path), "--resume", *tiny, "epochs=8", "steps=1"]
    with monkeypatch.context() as patch:
        patch.setattr(trainer, "with_priors", interrupt)
        with pytest.raises(KeyboardInterrupt):
            train.main(arguments)
    train.main(arguments)  # a resumed run knows that it has stopped
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert len(metrics) == epochs
    assert [row["epoch"] for row in metrics if "held_out_f1" in row] == checks


@pytest.mark.usefixtures("quick_priors")
def test_a_log_shows_each_phase_and_its_time_left(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("UGM_CACHE", str(tmp_path))
    monkeypatch.setattr("ugm.progress._FIRST_REPORT", 0)
    for name, said in ("first", True), ("cached", False):
        settings = "epochs=1", "steps=3", "views=1", "held_out=0", "size=32"
        train.main(["--out", str(tmp_path / name), *tiny, *settings])
        log = capsys.readouterr().err
        assert ("encoding views: 1 of 128 in" in log) == said
        assert re.search(r"(?m)^training steps: 1 of 3 in \d+:\d\d, \d+:\d\d left$", log)
        assert "\r" not in log


def test_no_run_is_overwritten(run, tiny):
    before = (run / "model.safetensors").read_bytes()
    with pytest.raises(ValueError, match="not empty"):
        train.main(["--out", str(run), *tiny])
    with pytest.raises(ValueError, match="started with seed 0, not 1"):
        train.main(["--out", str(run), "--resume", "--seed", "1"])
    train.main(["--out", str(run), "--resume"])
    assert (run / "model.safetensors").read_bytes() == before


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_and_a_kill_change_nothing(tiny, tmp_path):
    train.main(["--out", str(tmp_path / "whole"), *tiny, *SHORT])
    out = tmp_path / "cut"
    command = [sys.executable, "-m", "ugm.train", "--out", str(out), "--resume", *tiny, *SHORT]
    for stop, status in (signal.SIGINT, 130), (signal.SIGKILL, -9):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as process:
            assert process.stdout.readline().startswith("epoch")
            process.send_signal(signal.SIGSTOP)
            with pytest.raises(ValueError, match="another process"):
                train.main(["--out", str(out), "--resume"])
            process.send_signal(stop)
            process.send_signal(signal.SIGCONT)
            errors = process.communicate()[1]
        assert (process.returncode, "Traceback" in errors) == (status, False)
    with pytest.raises(ValueError, match="--resume"):
        ugm.load(out)
    train.main(["--out", str(out), "--resume"])
    whole, cut = (load_file(tmp_path / name / "model.safetensors") for name in ("whole", "cut"))
    torch.testing.assert_close(cut, whole, atol=1e-4, rtol=0)
    assert [row["epoch"] for row in json.loads((out / "metrics.json").read_text())] == [1, 2, 3, 4]


@pytest.mark.slow
def test_two_processes(tiny, tmp_path, capsys):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    here = ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"]
    arguments = ["--out", str(tmp_path), *tiny, "epochs=2", "learning_rate=0.005"]
    command = [*launcher, *here, "-m", "ugm.train", *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("epoch 2") == 1
    assert f1(tmp_path, capsys) > 80


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("run.json", None, "not a run folder"),
        ("run.json", "{", "run.json"),
        ("run.json", '{"format": 3}', "needs a newer ugm"),
        ("model.safetensors", "<html>", "model.safetensors is damaged"),
        ("backbone/model.safetensors", "", "cannot load the backbone"),
    ],
)
def test_damaged_runs(run, tmp_path, name, content, cause):
    path = shutil.copytree(run, tmp_path / "copy") / name
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(ValueError, match=cause):
        ugm.load(tmp_path / "copy")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "epoch=3"], "no setting 'epoch'"),
        (["--set", "epochs=0"], "epochs must be positive"),
        (["--set", "epochs=1.5"], "epochs must be of type int"),
        (["--device", "gpu"], "cannot use the device gpu"),
        (["--set", "reach=0.3"], "the heatmap network has no setting 'reach'"),
        (["--dataset", "coco"], "needs --data"),
        (["--dataset", "pairs"], "needs --data"),
        (["--data", "."], "needs --dataset"),
        (["--dataset", "willow", "--data", "nowhere"], "no folder nowhere"),
    ],
)
def test_bad_options_leave_nothing_behind(tmp_path, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        train.main(["--out", str(tmp_path / "run"), *arguments])
    assert not (tmp_path / "run").exists()
