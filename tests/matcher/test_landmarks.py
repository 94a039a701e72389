"""Placing keypoints: their names, their pose, and the command that a laboratory runs."""

import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

import ugm
from ugm import locate, train
from ugm.cli import locate as command
from ugm.data import load_dataset, read_landmarks, write_landmarks
from ugm.data.samples import annotated
from ugm.evaluation.suspects import suspects
from ugm.io.plots import may_be_plotted_over, save_plot
from ugm.model.landmarks.detector import Detector
from ugm.model.landmarks.peaks import pick
from ugm.model.landmarks.prior import ShapePrior
from ugm.model.landmarks.shapes import Pose, fitted, mean_shape, places_of, points_of
from ugm.model.landmarks.steps import learn_steps
from ugm.model.landmarks.views import View
from ugm.training.folds import judges


@pytest.fixture(scope="module")
def houses():
    return [sample for sample in load_dataset("toy", None).test if sample.category == "house"]


def posed(sample, degrees, mirrored=False):
    image = ugm.read_image(sample.image)
    image = image.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if mirrored else image
    centre = complex(*image.size) / 2
    pose = Pose(np.exp(1j * np.radians(degrees)), centre, mirrored)
    image = image.rotate(-degrees, Image.Resampling.BICUBIC, fillcolor="lightgrey")
    return image, points_of(pose(places_of(sample.points) - centre))


def errors(found, points):
    return np.nan_to_num(np.linalg.norm(found.points - points, axis=1), nan=99)


def test_keypoints_are_placed(matcher, houses):
    found = [matcher.locate(house.image, category="house") for house in houses]
    assert np.median([errors(f, h.points) for f, h in zip(found, houses, strict=True)]) < 1
    held = [errors(f, h.points) <= f.radius for f, h in zip(found, houses, strict=True)]
    assert np.mean(held) > 0.8
    assert np.nanmedian([each.radius for each in found]) < 4
    assert found[0].names == matcher.names("house") == [str(k) for k in range(1, 11)]
    assert 0.5 < np.median(found[0].confidence) <= found[0].confidence.max() <= 1
    assert found[0].image == houses[0].image
    assert len(matcher.names("kite")) == 5
    with pytest.raises(ValueError, match="name one of fish, house"):
        matcher.names()
    with pytest.raises(ValueError, match="no class 'cat'"):
        matcher.locate(houses[0].image, category="cat")


def test_a_box_picks_one_of_two_objects(matcher, houses):
    both = Image.fromarray(np.hstack([ugm.read_image(house.image) for house in houses[:2]]))
    found = matcher.locate(both, (192, 0, 192, 192), category="house")
    assert np.median(errors(found, houses[1].points + np.array([192, 0]))) < 2


@pytest.mark.parametrize(("degrees", "mirrored"), [(60, False), (180, False), (-100, True)])
def test_any_pose(run, matcher, houses, degrees, mirrored):
    image, points = posed(houses[1], degrees, mirrored)
    assert np.median(errors(matcher.locate(image, category="house"), points)) < 2
    upright = ugm.load(run, any_pose=False)
    assert np.median(errors(upright.locate(image, category="house"), points)) > 10


@pytest.mark.parametrize("degrees", [60, 180])
def test_given_points_are_matched_in_any_pose(run, matcher, houses, degrees):
    pair = houses[0].image, houses[0].points, *posed(houses[1], degrees)
    assert np.mean(matcher.match(*pair).labels == np.arange(10)) >= 0.9
    assert np.mean(ugm.load(run, any_pose=False).match(*pair).labels == np.arange(10)) < 0.5


def side_by_side(houses, scales, side=520):
    """Each at its scale, from a corner of its own."""
    canvas, truths = Image.new("RGB", (side, side), (200, 200, 200)), []
    for house, scale, corner in zip(houses, scales, [(0, 0), (1, 1), (1, 0)], strict=False):
        size = round(192 * scale)
        offset = (side - size) * np.array(corner)
        canvas.paste(ugm.read_image(house.image).resize((size, size)), tuple(offset))
        truths.append(house.points * size / 192 + offset)
    return canvas, truths


def test_every_object_is_found_at_any_size(matcher, houses):
    image, truths = side_by_side(houses, scales := [1.7, 1, 0.6])
    found = matcher.locate_all(image, category="house")
    assert len(found) == 3
    for truth, scale in zip(truths, scales, strict=True):
        each = min(found, key=lambda each: np.median(errors(each, truth)))
        assert np.median(errors(each, truth)) < 2 * max(1, scale)
        corner, sides = np.reshape(each.box, (2, 2))
        assert (abs(truth - corner - sides / 2) <= sides / 2).all()
    sureness = [each.confidence.mean() for each in found]
    assert sureness == sorted(sureness, reverse=True)
    (surest,) = matcher.locate_all(image, category="house", objects=1)
    np.testing.assert_array_equal(surest.points, found[0].points)
    with pytest.raises(ValueError, match="objects must be a whole number"):
        matcher.locate_all(image, objects=0)


def test_an_object_is_followed_without_a_search(matcher, houses, monkeypatch):
    image, (truth,) = side_by_side(houses[1:], [1], 300)
    last = matcher.locate_all(image, category="house")
    moved = image.rotate(0, translate=(5, 3), fillcolor=(200, 200, 200))
    monkeypatch.setattr(Detector, "scan", None)
    (found,) = matcher.locate_all(moved, near=last)
    assert np.median(errors(found, truth + np.array([5, 3]))) < 1.5
    assert not matcher.locate(Image.new("RGB", image.size, "white"), near=found).seen.any()


def test_an_empty_picture_has_no_keypoints(matcher):
    found = matcher.locate(Image.new("RGB", (192, 192), "white"), category="house")
    assert np.isnan(found.points).all()
    assert found.confidence.max() < 0.5
    assert matcher.locate_all(Image.new("RGB", (192, 192), "white")) == []


def test_the_solver_overrules_a_stray_peak(matcher, houses):
    head, house = matcher.heads[0], houses[0]
    image = ugm.read_image(house.image)
    maps = next(head.fine_pass([View.upright(image, None).show(image, head.frame_size)]))
    heat = maps.layers[0].clone()
    heat[-2, 1, 0] = heat[..., 0].max() + 0.5  # the roof's top, in a bottom corner
    picks = pick(head, maps._replace(layers=[heat]), 10)
    assert heat[..., 0].argmax() == heat[..., 0].numel() - 2 * len(heat) + 1
    assert np.linalg.norm(192 * picks.positions[0] - house.points[0]) < 6


def test_templates_place_below_a_pixel_and_notice_a_cover(tmp_path):
    rng, shape = np.random.default_rng(0), np.array([-120 - 60j, 130 - 40j, 20 + 110j, -60 + 50j])

    def drawn(pose):
        places, image = pose(shape), Image.new("L", (2200, 2200), 220)
        for k, place in enumerate(places):  # each a fork of its own
            for ray in pose(shape[k] + 20 * np.exp(1j * np.array([k, 2 * k + 2, 4.5]))):
                ends = 4 * points_of(np.array([place, ray])) - 0.5
                ImageDraw.Draw(image).line(ends.round().ravel().tolist(), 40, 9)
        return image.reduce(4), places

    samples = []
    for k in range(6):
        image, places = drawn(Pose(np.exp(0.3j * k), 270 + 270j + 9 * rng.random(), k == 2))
        image.save(tmp_path / f"{k}.png")
        samples.append(annotated(tmp_path / f"{k}.png", "fork", points_of(places), np.arange(4)))
    templates = ShapePrior.learn(samples).templates
    image, places = drawn(Pose(1.1 * np.exp(2j), 275.3 + 270.6j, True))
    pose = fitted(templates.shape, places)[0]
    x, y = points_of(places[3])
    ImageDraw.Draw(image).ellipse([x - 25, y - 25, x + 25, y + 25], 120)
    better, *_, evidence = templates.refine(image, places + np.array([3, -2j, 2 + 2j, 0]), pose)
    assert abs(better - places)[:3].max() < 1
    assert evidence[3] < -4 < 4 < evidence[:3].min()

    prior = ShapePrior.learn(samples)
    rows = [row for s in samples for row in prior.examples(s, ugm.read_image(s.image))]
    prior, seen = replace(prior, steps=learn_steps(rows)), np.arange(4) < 3
    fine = prior.refined(image, np.where(seen, places + 3, np.nan), seen).places  # and no warning
    assert abs(fine - places)[:3].max() < 1.5
    assert np.isnan(fine[3])


def test_poses_are_fitted_despite_gaps_and_errors():
    shape = places_of(np.random.default_rng(0).random((9, 2)))
    pose = Pose(2j - 1, 3 + 4j, True)
    other = pose(shape)
    other[0], other[1] = np.nan, other[1] + 2
    found, misfit = fitted(shape, other, robust=True)
    assert (*found, misfit) == pytest.approx((*pose, 0), abs=1e-9)
    assert not fitted(shape, other, mirrors=False)[0].mirrored
    assert fitted(shape[:2], other[:2]) is None
    np.testing.assert_allclose(mean_shape(np.array([shape, pose(shape), 2j * shape])), shape)


def test_a_view_shows_a_point_where_it_says():
    image = Image.new("RGB", (900, 700))
    image.paste("white", (396, 296, 408, 308))
    view = View.posed(400 + 300j, Pose(0.8 + 0.6j, 150 + 300j, True))
    rows, columns = np.nonzero(np.array(view.show(image, 100))[..., 0] > 140)
    positions = view.positions(np.array([[402.0, 302]]))
    assert 100 * positions[0] - 0.5 == pytest.approx([columns.mean(), rows.mean()], abs=0.5)
    assert view.places(positions)[0] == pytest.approx(402 + 302j)


def test_the_command(run, matcher, houses, tmp_path, capsys):
    (folder := tmp_path / "new").mkdir()
    for house, name in zip(houses, ["a.png", "c $x$.PNG"], strict=False):
        shutil.copy(house.image, folder / name)
    (folder / "b.png").write_text("<html>")
    (folder / "notes.txt").write_text("no picture")
    options = [str(run), str(folder), "--class", "house"]
    for name in "out.csv", "out.json", "out.tps":
        with pytest.raises(ValueError, match="1 of 3 files"):
            locate.main(
                [*options, "--out", str(tmp_path / name), "--plot", str(folder / "s.png")][
                    : 6 if name != "out.tps" else 8
                ]
            )
        first, second = read_landmarks(tmp_path / name)
        assert (first.image.name, second.image.name) == ("a.png", "c $x$.PNG")
        expected = matcher.locate(houses[1].image, category="house").points
        np.testing.assert_allclose(second.points, expected, atol=1e-3)
        assert f"skipped {folder / 'b.png'}" in capsys.readouterr().err
    assert (folder / "s.png").stat().st_size
    locate.main([str(run), str(folder / "a.png"), "--class", "house"])
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert [float(row["x"]) for row in rows] == pytest.approx(first.points[:, 0], abs=1e-3)
    assert read_landmarks(tmp_path / "out.csv")[0].radius.min() > 0
    for name, cause in ("out.xls", "must end in"), ("none/out.csv", "cannot write"):
        with pytest.raises(ValueError, match=cause):
            locate.main([*options, "--out", str(tmp_path / name)])


def test_the_command_replaces_nothing_unless_forced(run, houses, tmp_path, monkeypatch):
    picture = shutil.copy(houses[0].image, tmp_path / "a.png")
    (labels := tmp_path / "a.tps").write_text("mine")
    (tmp_path / "CollectedData_me.h5").write_text("mine")
    for out in labels, tmp_path / "CollectedData_me.csv":
        with pytest.raises(ValueError, match=r"exists.*--force"):
            locate.main(["no run is opened", str(picture), "--out", str(out)])
    with pytest.raises(SystemExit):
        locate.main([str(run), str(tmp_path), "--plot", str(picture)])
    assert (labels.read_text(), picture.read_bytes()) == ("mine", houses[0].image.read_bytes())
    options = [str(run), str(picture), "--upright", "--out", str(labels)]
    locate.main([*options, "--force", "--scale", "0.02"])
    assert read_landmarks(labels)[0].scale == 0.02

    def saved_meanwhile(*arguments, place=command._placed):
        labels.write_text("mine")
        return place(*arguments)

    labels.unlink()
    monkeypatch.setattr(command, "_placed", saved_meanwhile)
    with pytest.raises(ValueError, match=r"are in .*placed-1\.csv"):
        locate.main(options)
    assert labels.read_text() == "mine"
    assert read_landmarks(tmp_path / "placed-1.csv")[0].image == picture


@pytest.mark.parametrize("name", ["a.png", "a.JPG", "a.svg", "a.pdf"])
def test_a_plot_replaces_only_a_plot(tmp_path, name):
    (path := tmp_path / name).write_text("mine")
    assert not may_be_plotted_over(path)
    save_plot(Figure((1, 1)), path, 10)
    assert may_be_plotted_over(path)


def test_the_command_loses_no_frame_in_silence(run, tmp_path, capsys):
    frames = [Image.new("L", (64, 64), shade) for shade in range(3)]
    frames[0].save(tmp_path / "a.tif", save_all=True, append_images=frames[1:])
    (tmp_path / "b.svg").touch()
    locate.main([str(run), str(tmp_path), "--upright"])
    table, said = capsys.readouterr()
    assert {row["frame"] for row in csv.DictReader(table.splitlines())} == {"0", "1", "2"}
    assert ".svg" in said
    with pytest.raises(ValueError, match=r"has frames, which only the formats csv, dlc, sleap"):
        locate.main([str(run), str(tmp_path), "--out", str(tmp_path / "a.tps")])


def test_the_check(run, matcher, houses, capsys):
    locate.main([str(run), "--check", "--class", "house", "--upright"])
    lines = capsys.readouterr().out.splitlines()
    assert lines.pop().startswith(f"Found {len(houses)} of {len(houses)} objects")
    assert [line.split()[0] for line in lines] == ["keypoint", *matcher.names("house"), "all"]
    count, _, median, _, worst, invented = map(float, lines[-1].split()[1:-1])
    assert not invented
    assert count == 10 * len(houses)
    assert 0 < median < min(1, worst)
    for wrong in [], ["--check", str(houses[0].image)]:
        with pytest.raises(SystemExit):
            locate.main([str(run), *wrong])


def test_the_check_takes_no_picture_that_trained(run, matcher, houses, tmp_path, capsys):
    """Under other names, with no split of their own, and beside new ones."""
    trained = [sample for sample in load_dataset("toy", None).train if sample.category == "house"]
    objects = []
    for k, sample in enumerate(trained[:9] + houses[:2]):
        ugm.read_image(sample.image).save(path := tmp_path / f"{k:02}.bmp")
        objects.append(replace(sample, image=path))
    write_landmarks(tmp_path / "all.json", objects)
    options = ["--check", "--dataset", "coco", "--data", str(tmp_path), "--class", "house"]
    locate.main([str(run), *options])
    assert "Found 2 of 2 objects in 2 pictures" in capsys.readouterr().out
    assert [matcher.prior("house").knows(s) for s in objects[-3:]] == [True, False, False]


def test_names_are_kept_in_the_run(tiny, cache, houses, run, tmp_path):
    data = shutil.copytree(
        cache / "data" / "toy", tmp_path / "toy", ignore=lambda *_: ["test.json"]
    )
    coco, names = json.loads((data / "train.json").read_text()), ["=top", "007", "tail", "Ü", "x"]
    coco["categories"][0]["keypoints"], coco["annotations"] = names, coco["annotations"][:3]
    (data / "train.json").write_text(json.dumps(coco))
    options = ["--dataset", "coco", "--data", str(data), "--out", str(tmp_path / "run")]
    train.main([*options, *tiny, "epochs=1", "steps=2", "views=6"])
    shutil.rmtree(data)
    matcher, house = ugm.load(tmp_path / "run"), houses[0]
    assert matcher.names() == matcher.locate(house.image).names == names
    assert matcher.match(house.image, house.points, house.image, []).names == names


@pytest.mark.slow
def test_folds_find_a_swap_that_training_has_seen(matcher, monkeypatch):
    monkeypatch.setattr("ugm.training.folds._FEWEST_STEPS", 60)
    samples = [s for s in load_dataset("toy", None).train if s.category == "kite"][:6]
    samples[3] = replace(samples[3], subset=np.array([2, 1, 0, 3, 4]))
    heads = list(judges(matcher, samples, 2))
    assert sorted(map(id, heads[0][1] + heads[1][1])) == sorted(map(id, samples))
    first = suspects(matcher, samples, heads)[0]
    assert (first.sample, first.verdict) == (samples[3], "swapped with 3")
