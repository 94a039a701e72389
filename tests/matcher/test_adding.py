"""Classes added to a trained run."""

import json
import shutil
from dataclasses import replace

import pytest

import ugm
from ugm import add, audit, evaluate, train
from ugm.data import load_dataset
from ugm.data.samples import by_category
from ugm.training import adding

NEW = "../a house?"  # a name is text, never a path


@pytest.fixture(scope="module")
def data(cache, tmp_path_factory):
    """The toy set, and beside it a copy without houses."""
    load_dataset("toy", None)
    folder = tmp_path_factory.mktemp("data")
    for name in "all", "old":
        shutil.copytree(cache / "data" / "toy", folder / name)
        for path in (folder / name).glob("*.json"):
            coco = json.loads(path.read_text())
            coco["categories"][-1]["name"] = NEW
            if name == "old":
                coco["annotations"] = [
                    a for a in coco["annotations"] if a["category_id"] != "house"
                ]
            path.write_text(json.dumps(coco))
    return folder


def before_and_after(folder, data, arguments):
    before, after = folder / "before", folder / "after"
    train.main(["--dataset", "coco", "--data", str(data / "old"), "--out", str(before), *arguments])
    shutil.copytree(before, after)
    add.main([str(after), "--data", str(data / "all")])
    return before, after


@pytest.fixture(scope="module")
def runs(data, tiny):
    return before_and_after(data, data, [*tiny, "dropout=0", "epochs=2", "views=300"])


@pytest.fixture(scope="module")
def brief(data, tiny):
    """Runs that have learned next to nothing."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(adding, "_SHORT", {"epochs": 1, "steps": 1, "views": 2})
        settings = "epochs=1", "steps=1", "views=2", "held_out=0"
        return before_and_after(data / "brief", data, [*tiny, *settings])


def f1(run, data, capsys):
    capsys.readouterr()
    evaluate.main(
        [str(run), "--data", str(data / "all"), "--outliers", "2", "--pairs", "30", "--json"]
    )
    return {name: row["f1"] for name, row in json.loads(capsys.readouterr().out)["classes"].items()}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "gentle"), [("fish", True), (NEW, False)])
def test_a_familiar_class_is_learned_gently(runs, data, name, gentle, tmp_path, monkeypatch):
    monkeypatch.setattr(adding, "_SHORT", {"epochs": 1, "steps": 1, "views": 2})
    samples = by_category(load_dataset("coco", data / "all").train)[name][:5]
    run = shutil.copytree(runs[0], tmp_path / "run")
    adding.add_class(ugm.load(run), [replace(sample, category="copy") for sample in samples])
    old, new = (head.network.locator.from_class.weight for head in ugm.load(run).heads)
    assert ((new - old).abs().max() < 3e-4) == gentle


@pytest.mark.slow
def test_the_new_class_is_learned_and_the_old_are_kept(runs, data, capsys):
    before, after = (f1(run, data, capsys) for run in runs)
    assert before.pop(NEW) < 60 < 80 < after.pop(NEW)
    assert after == pytest.approx(before, abs=1)


@pytest.mark.slow
def test_it_may_have_more_keypoints_than_the_run(runs, data, capsys):
    matcher = ugm.load(runs[1])
    assert (matcher.run.nodes, matcher.classes) == (8, ["fish", "kite", "rocket", NEW])
    houses = [s for s in load_dataset("coco", data / "all").test if s.category == NEW][:3]
    labelings = matcher.match_many([h.image for h in houses], [h.points for h in houses])
    assert [labels.tolist() for labels in labelings] == [list(range(10))] * 3
    audit.main([str(runs[1]), "--data", str(data / "all"), "--top", "3"])
    assert capsys.readouterr().out.count("doubt") == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "already has every class"),
        (["--classes", "fish"], "trained on the class fish already"),
        (["--classes", NEW], "To add it anew, delete"),
        (["--classes", "whale"], "no class whale"),
    ],
)
def test_nothing_is_overwritten(brief, data, options, cause):
    with pytest.raises(ValueError, match=cause):
        add.main([str(brief[1]), "--data", str(data / "all"), *options])


def test_a_damaged_class_is_named(brief, tmp_path):
    (path,) = (shutil.copytree(brief[1], tmp_path / "copy") / "added").iterdir()
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(ValueError, match=r"house.*damaged"):
        ugm.load(tmp_path / "copy")
    path.unlink()
    assert NEW not in ugm.load(tmp_path / "copy").classes


def test_adding_leaves_the_first_model_as_it_was(brief):
    assert ugm.load(brief[1]).classes == ["fish", "kite", "rocket", NEW]
    before, after = ((run / "model.safetensors").read_bytes() for run in brief)
    assert before == after
