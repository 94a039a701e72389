"""The studies run from end to end, here on models far too small to learn."""

import pytest

from bench.studies.__main__ import main


@pytest.mark.slow
def test_every_study_writes_its_table(tiny, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("ugm.training.adding._SHORT", {"epochs": 1, "steps": 1, "views": 2})
    settings = f"backbone={tiny[3]}", "size=32", "epochs=1", "steps=1", "views=2", "held_out=0"
    arguments = ["--dataset", "toy", "--out", str(tmp_path), "--pairs", "2", "--set", *settings]
    main(arguments)
    tables = {path.stem: path.read_text("utf-8") for path in tmp_path.glob("toy/*.md")}
    assert len(tables) == 5
    assert "without the shape model" in tables["ablations"]

    capsys.readouterr()
    main([*arguments, "--only", "scores"])
    assert "Training" not in capsys.readouterr().out
    assert (tmp_path / "toy/scores.md").read_text("utf-8") == tables["scores"]
