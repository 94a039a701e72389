"""The parts of placing that need no trained network: detections, radii, shapes and the check."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image
from scipy.special import expit

from ugm.data.landmarks import Found
from ugm.data.samples import annotated
from ugm.evaluation.placing import Check
from ugm.model.landmarks.errors import HeldOut
from ugm.model.landmarks.fusion import ShapeModel
from ugm.model.landmarks.parts import detections, drawn, parts_of
from ugm.model.landmarks.prior import ShapePrior
from ugm.model.landmarks.shapes import Pose, laid, points_of
from ugm.model.landmarks.steps import examples, learn_steps, stepped

SHAPE = np.array([-0.5, -0.2 - 0.3j, 0.3 - 0.1j, 0.5, 0.1 + 0.2j, -0.3 + 0.1j])


def test_poses_compose_and_invert():
    first, second = Pose(2j - 1, 3 + 4j, True), Pose(0.5 + 1j, -2j, True)
    np.testing.assert_allclose(second.after(first)(SHAPE), second(first(SHAPE)))
    np.testing.assert_allclose(first.inverse(first(SHAPE)), SHAPE, atol=1e-12)


def test_touching_objects_are_detected_with_their_poses():
    parts = parts_of(SHAPE)
    poses = [Pose(5, 6 + 6j), Pose(5, 11.5 + 6j), Pose(-9j, 20 + 12j, True), Pose(1.5, 4 + 16j)]
    maps = np.max([drawn(parts, pose, (20, 28)) for pose in poses], 0)
    found = list(detections(maps, parts, 2 ** np.arange(0, 4, 1 / 3), 0.35))
    assert len(found) == len(poses)
    for pose in poses:
        misses = min(abs(each.pose(parts) - pose(parts)).mean() for each in found)
        assert misses < 0.3 + 0.06 * abs(pose.turn)


def held_out(seed, objects, count=10):
    """Errors grow with the first sign and the keypoint's number. A fifth of them are hidden."""
    rng, shape = np.random.default_rng(seed), (objects, count)
    doubt, view = rng.normal(-3.6, 0.7, (*shape, 6)), np.zeros((*shape, 4))
    shown = rng.random(shape) < 0.8
    view[..., 0], view[..., 3] = rng.normal(np.where(shown, 4, -1), 2), 0.7
    scales = np.exp(doubt[..., 0]) * np.linspace(0.2, 1, count)
    errors = np.where(shown, scales * rng.rayleigh(1, shape), np.nan)
    return HeldOut(errors + 0j, errors, 1.0 * shown, doubt, view)


def test_radii_and_confidences_are_calibrated():
    known, new = held_out(0, 48), held_out(1, 500)
    shown = new.shown == 1
    radii, errors = known.radius(new.doubt)[shown], new.errors[shown]
    assert 0.87 < (errors <= radii).mean() < 0.93
    assert np.median(radii[errors > np.quantile(errors, 0.9)]) > 2 * np.median(radii)
    right = known.right(radii)
    for part in right < 0.7, right >= 0.7:
        assert right[part].mean() == pytest.approx(
            (errors <= known.tolerance)[part].mean(), abs=0.06
        )


def test_few_hidden_keypoints_are_placed():
    known, new = held_out(0, 48), held_out(1, 500)
    placed = known.in_view(new.view) >= known.threshold
    assert (expit(new.view[..., 0]) > 0.5)[new.shown == 0].mean() > 0.25
    assert placed[new.shown == 0].mean() < 0.1
    assert placed[new.shown == 1].mean() > 0.75


def test_only_a_cover_overrules_a_sure_network():
    odd, covered, plain = [4, -6, 0, 0.25], [4, -6, 0, 0], [4, 0, 0, 0]
    chances = HeldOut.none(3).in_view(np.array([odd, covered, plain]))
    assert (chances > 0.9).tolist() == [True, False, True]
    assert chances[1] < 0.05


def test_a_template_that_fits_settles_a_network_in_doubt():
    fitting, silent, absent = [-1.5, 6, 0, 0.8], [-1.5, 0, 0, 0.4], [-8, 6, 0, 0.8]
    chances = HeldOut.none(3).in_view(np.array([fitting, silent, absent]))
    assert (chances > 0.5).tolist() == [True, False, False]


def test_the_shape_moves_only_a_keypoint_that_is_hard_to_see():
    rng = np.random.default_rng(0)

    def noise(*shape):
        return rng.normal(size=(*shape, 6)) + 1j * rng.normal(size=(*shape, 6))

    deviations = np.array([0.05, *[0.001] * 5])
    model = ShapeModel(SHAPE, SHAPE + 0.005 * noise(20), deviations * noise(20))
    truth = Pose(300j, 40)(SHAPE)
    seen = truth + np.array([15, 0, 0, 0, 0, 0])
    better, misfit = model.fused(seen, np.ones(6, bool))
    assert abs(better - truth).max() < 3
    assert misfit.argmax() == 0
    assert abs(laid(SHAPE, better).turn) == pytest.approx(300, rel=0.01)


def test_the_check_counts_what_is_missed_and_invented():
    matcher, names = SimpleNamespace(names=lambda _: ["a", "b", "c"]), ["a", "b", "c"]
    points = np.array([[0.0, 0], [50, 0], [0, 50]])
    truths = [annotated(Path("x"), "o", points[:2] + k, np.arange(2)) for k in (0, 200)]
    near = Found(points + np.array([[3, 4], [0, 1], [0, 0]]), names, np.ones(3), "o")
    near = replace(near, radius=np.full(3, 2.0))
    (check := Check()).add(matcher, truths, [replace(near, points=points + 500), near])
    assert (check.missed, check.invented, check.hidden_placed) == (1, 1, 1)
    *_, total, objects = str(check).splitlines()
    assert total.split() == ["all", "4", "2", "3.00", "3.00", "5.00", "4", "50%"]
    assert objects.startswith("Found 1 of 2 objects in 1 pictures, and invented 1.")


def blobs(places, seed):
    """Each keypoint is a dark blob, and every second one a larger one."""
    gaps = abs((np.arange(200) + 0.5 + 1j * (np.arange(200)[:, None] + 0.5))[..., None] - places)
    dark = np.exp(-((gaps / (2 + np.arange(len(places)) % 2)) ** 2)).max(2)
    noise = np.random.default_rng(seed).normal(0, 2, dark.shape)
    return Image.fromarray((220 - 180 * dark + noise).astype(np.uint8))


def test_steps_reach_a_keypoint_from_afar_and_then_finely():
    poses = [Pose(np.exp(1j * k), 100 + 100j + k / 7) for k in range(7)]
    shown = [(blobs(pose(150 * SHAPE), k), pose(150 * SHAPE), pose) for k, pose in enumerate(poses)]
    weights = learn_steps([examples(*each) for each in shown[1:]])
    image, truth, pose = shown[0]
    start = truth + 8 * np.exp(1j * np.arange(6))
    assert abs(stepped(weights, image, start, pose) - truth).max() < 0.5


def test_a_pair_that_is_mixed_up_does_not_mirror_an_animal(tmp_path):
    mouse = 100 + 100j + np.array([60, 35 - 6j, 35 + 6j, -60])
    blobs(mouse, 0).save(path := tmp_path / "mouse.png")
    sample = annotated(path, "mouse", points_of(mouse), np.arange(4), mirror=(0, 2, 1, 3))
    prior = ShapePrior.learn([sample] * 3)
    prior = replace(prior, templates=Mock(wraps=prior.templates, shape=prior.templates.shape))
    for sided in True, False:
        replace(prior, sided=sided).refined(blobs(mouse, 0), mouse[[0, 2, 1, 3]], np.ones(4))
        assert prior.templates.refine.call_args.args[2].mirrored != sided
