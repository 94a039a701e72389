"""The correction loop: a finished run learns what has been annotated since."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import ugm
from ugm import train
from ugm.record import Record
from ugm.runs import Run
from ugm.training import updating


def annotate(folder, name, seeds, points=("10 10", "50 15", "30 50")):
    with (folder / f"{name}.tps").open("w") as file:
        for seed in seeds:
            pixels = np.random.default_rng(seed).integers(0, 255, (64, 64, 3), np.uint8)
            Image.fromarray(pixels).save(folder / f"{seed}.png")
            print(f"LM={len(points)}", *points, f"IMAGE={seed}.png", sep="\n", file=file)


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("[!.]*") if p.is_file()}


@pytest.fixture(scope="module")
def first(tiny, tmp_path_factory):
    (data := (folder := tmp_path_factory.mktemp("first")) / "data").mkdir()
    annotate(data, "shells", range(5))
    options = ["--dataset", "tps", "--data", str(data), "--out", str(folder / "run")]
    train.main([*options, *tiny, "size=32", "views=8", "epochs=1", "steps=5"])
    return folder


@pytest.fixture
def loop(first, tmp_path):
    """A copy of the run and its data, and a way to resume it."""
    run, data = (shutil.copytree(first / name, tmp_path / name) for name in ("run", "data"))
    return run, data, lambda: train.main(["--out", str(run), "--data", str(data), "--resume"])


def test_new_and_corrected_pictures_are_learned_and_the_old_run_is_kept(loop, capsys):
    run, data, resume = loop
    before = files(run)
    resume()
    assert "stays as it is" in capsys.readouterr().out
    assert files(run) == before
    annotate(data, "more", range(10, 16))  # after which the class would now be named
    resume()
    assert "new or corrected: 6 objects" in capsys.readouterr().out
    assert files(run / "earlier/1") == before
    assert files(run)[Path("model.safetensors")] != before[Path("model.safetensors")]
    assert ugm.load(run).classes == ugm.load(run / "earlier/1").classes == ["shells"]
    assert len(ugm.load(run).prior("shells").shapes) == 10
    assert [sample.image.name for sample in Run.open(run).load_dataset().test] == ["4.png"]
    text = (data / "more.tps").read_text()
    (data / "more.tps").write_text(text.replace("10 10", "14 10", 1))
    resume()
    assert "new or corrected: 1 object" in capsys.readouterr().out
    assert {path.name for path in (run / "earlier").iterdir()} == {"1", "2"}


def test_a_stop_while_saving_loses_nothing_and_leaks_nothing(loop, monkeypatch, capsys):
    def stop(*_):
        raise KeyboardInterrupt

    run, data, resume = loop
    model = (run / "model.safetensors").read_bytes()
    annotate(data, "more", [7])
    with monkeypatch.context() as patch:
        patch.setattr(updating, "write_head", stop)
        with pytest.raises(KeyboardInterrupt, match="--resume"):
            resume()
    assert (run / "model.safetensors").read_bytes() == model
    assert len(Record.read(run / "pictures.json").trained) == 5
    resume()
    assert (run / "model.safetensors").read_bytes() != model


def test_the_datas_own_tests_are_not_learned(loop, capsys):
    _, data, resume = loop
    annotate(data, "test", [7, 8])
    resume()
    assert "stays as it is" in capsys.readouterr().out


def test_other_keypoints_are_refused(loop):
    _, data, resume = loop
    annotate(data, "shells", range(5), ("10 10", "50 15", "30 50", "40 40"))
    with pytest.raises(ValueError, match="train a new run"):
        resume()
