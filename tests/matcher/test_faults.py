"""Full disks, damaged files and interruptions: one message, and nothing lost or left over."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import transformers

import ugm
from ugm import train
from ugm.io.files import replacing
from ugm.model import assignment
from ugm.training import calibration, trainer

BRIEF = ["epochs=1", "steps=1", "views=2", "size=32"]
pytestmark = pytest.mark.usefixtures("quick_priors")


@pytest.mark.parametrize("name", ["checkpoint.safetensors", "metrics.json", "model.safetensors"])
def test_a_full_disk_is_named_and_the_run_resumes(tiny, tmp_path, monkeypatch, name):
    arguments, opening = ["--out", str(tmp_path), *tiny, *BRIEF, "held_out=0"], Path.open

    def full(path, *args, **options):
        if path.parent == tmp_path and path.name.startswith(f".{name}"):
            path.touch()
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return opening(path, *args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", full)
        with pytest.raises(OSError, match=f"No space left.*{name}'"):
            train.main(arguments)
    assert not list(tmp_path.glob("*.partial"))
    (tmp_path / f".{name}.killed.partial").touch()
    train.main([*arguments, "--resume"])
    assert not list(tmp_path.glob("*.partial"))
    assert len(ugm.load(tmp_path).classes) == 4


def test_only_abandoned_partial_files_are_removed(tmp_path):
    abandoned, in_use = tmp_path / ".a.1.partial", tmp_path / ".b.2.partial"
    abandoned.touch(), in_use.touch()
    os.utime(abandoned, (0, 0))
    with replacing(tmp_path / "c") as path:
        path.touch()
    assert set(tmp_path.iterdir()) == {in_use, tmp_path / "c"}


@pytest.mark.parametrize(("kind", "rate"), [("features", 0), ("frames", 0.001)])
def test_truncated_cache_files_are_made_again(tiny, tmp_path, monkeypatch, kind, rate):
    monkeypatch.setenv("UGM_CACHE", str(tmp_path))
    arguments = [*tiny, *BRIEF, "held_out=0", f"backbone_rate={rate}"]
    train.main(["--out", str(tmp_path / "a"), *arguments])
    files = list((tmp_path / kind).rglob("*.safetensors"))
    assert files
    for k, path in enumerate(files):
        os.truncate(path, k % 3 * path.stat().st_size // 3)
    train.main(["--out", str(tmp_path / "b"), *arguments])
    first, second = ((tmp_path / name / "model.safetensors").read_bytes() for name in "ab")
    assert first == second


@pytest.mark.parametrize("name", ["model.safetensors", "backbone/model.safetensors"])
def test_resuming_does_not_call_a_damaged_run_complete(run, tmp_path, name):
    folder = shutil.copytree(run, tmp_path / "copy")
    os.truncate(folder / name, 999)
    with pytest.raises(ValueError, match=rf"copy.{name.split('/')[0]}"):
        train.main(["--out", str(folder), "--resume"])


def test_calibration_is_bounded_and_follows_the_checkpoint(tiny, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    def counted(problems, solve=assignment.solve_batch, **options):
        limits.add(options["max_iterations"])
        return solve(problems, **options)

    arguments, limits = ["--out", str(tmp_path), "--resume", *tiny, *BRIEF], set()
    with monkeypatch.context() as patch:
        patch.setattr(trainer, "calibrate", interrupt)
        with pytest.raises(KeyboardInterrupt):
            train.main(arguments)
    (before,) = json.loads((tmp_path / "metrics.json").read_text())
    monkeypatch.setattr(calibration, "_PAIRS", 1)
    monkeypatch.setattr(assignment, "solve_batch", counted)
    monkeypatch.setattr(trainer, "with_priors", lambda head, *_: head)  # it solves problems too
    train.main(arguments)
    (after,) = json.loads((tmp_path / "metrics.json").read_text())
    assert after.items() > before.items()  # the same speed, so the epoch was not run again
    assert "held_out_f1" in after
    assert max(limits) <= 20


def test_loading_prints_nothing_and_leaves_logging_alone(run, capfd):
    logging = transformers.logging
    before = logging.get_verbosity(), logging.is_progress_bar_enabled()
    capfd.readouterr()
    ugm.load(run)
    assert capfd.readouterr() == ("", "")
    assert (logging.get_verbosity(), logging.is_progress_bar_enabled()) == before


def test_wrong_arguments_and_the_layer_need_no_slow_import():
    script = """if True:
        import sys
        import pytest
        from ugm import add, audit, evaluate, match, train

        for command, arguments in [
            (train, ["--set", "epoch=3"]),
            (train, ["--dataset", "willow", "--data", "nowhere"]),
            (match, ["nowhere"]),
            *((command, ["nowhere"]) for command in (add, audit, evaluate)),
        ]:
            with pytest.raises((ValueError, SystemExit)):
                command.main(arguments)
        assert "torch" not in sys.modules
        from ugm import MatchingLayer

        assert not {"transformers", "torch_geometric"} & set(sys.modules)
    """
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
