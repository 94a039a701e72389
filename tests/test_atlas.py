"""Atlases of generated specimens, whose true names are known."""

import math
import pickle
from unittest import mock

import numpy as np
import pytest

from bench import worms
from bench.points import f1, rotation
from point_sets import Crowd, notched_grid
from ugm_solver import Atlas, InfeasibleError, Problem, Result, solve
from ugm_solver._running.deadline import Deadline


class Species:
    """Specimens are a shape in any pose and scale, with a smooth bend and noise."""

    def __init__(self, count, box, noise=0.1):
        self.rng, self.box, self.noise = np.random.default_rng(count), np.array(box), noise
        self.shape = self.rng.random((count, len(box))) * box

    def specimen(self):
        rng, (_, d) = self.rng, self.shape.shape
        bend = 0.3 * np.sin(3 * (self.shape / self.box)[:, ::-1] + rng.normal(size=d))
        bent = self.shape + bend + rng.normal(0, self.noise, self.shape.shape)
        return bent @ rotation(rng, d) * rng.uniform(0.1, 10) + rng.normal(0, 100, d)

    def specimens(self, count=12):
        return np.array([self.specimen() for _ in range(count)])

    def unnamed(self, missing=0, spurious=0):
        """Points, and their true labels."""
        points, k = self.specimen(), len(self.shape)
        between = points[self.rng.integers(k, size=(spurious, 2))].mean(1)
        order = self.rng.permutation(np.arange(missing, k + spurious))
        return np.r_[points, between][order], np.where(order < k, order, -1)


@pytest.fixture(scope="module")
def flat():
    species = Species(40, [12, 6])
    return species, Atlas.fit(species.specimens(), [f"cell {k}" for k in range(40)])


@pytest.fixture(scope="module")
def case(flat):
    return flat[1], *flat[0].unnamed(2, 3)


@pytest.mark.parametrize(
    ("count", "box", "noise", "specimens"),
    [
        (12, [8, 4], 0.05, 12),
        (80, [12, 12], 0.1, 1),
        (100, [7, 7, 7], 0.1, 12),
        (100, [9, 9, 2], 0.1, 3),
        (200, [60, 3, 3], 0.2, 20),
    ],
    ids=["a wing", "from one", "a ball", "a disc", "a worm"],
)
def test_any_pose_with_missing_and_spurious_points(count, box, noise, specimens):
    species = Species(count, box, noise)
    atlas = Atlas.fit(species.specimens(specimens))
    points, truth = species.unnamed(count // 10, count // 5)
    naming = atlas.label(points)
    assert f1(naming.labels, truth) > 0.85
    assert (naming.status, atlas.names) == ("optimal", tuple(range(count)))


def test_the_result(case):
    atlas, points, truth = case
    naming = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(atlas)).label(points)))
    named = naming.labels >= 0
    assert isinstance(naming, Result)
    assert f1(naming.labels, truth) > 0.9
    assert naming.names == tuple(f"cell {k}" if k >= 0 else None for k in naming.labels)
    assert naming.matrix().shape == (len(points), 40)
    assert naming.lower_bound <= naming.energy < 0
    assert np.median(naming.confidence[named]) > 0.9
    assert not naming.confidence[~named].any()
    assert min(naming.evidence, naming.margin) > 30
    assert (
        abs(naming.expected[naming.labels] - points)[named].mean() < 0.02 * np.ptp(points, 0).max()
    )
    assert not naming.labels.flags.writeable
    assert not naming.confidence.flags.writeable


def test_the_margin_tells_a_symmetric_shape():
    grid = np.array([(x, y) for x in range(6) for y in range(6)], float)
    assert Atlas.fit([grid]).label(grid).margin < 1
    assert Atlas.fit([grid]).label(grid).confidence.max() < 0.6
    assert Atlas.fit([notched_grid(6)]).label(notched_grid(6)).margin > 5


@pytest.mark.parametrize("limit", [None, 0])
def test_unrelated_points_get_no_names(flat, limit):
    naming = flat[1].label(np.random.default_rng(0).random((40, 2)) * [2, 1], time_limit=limit)
    assert (naming.labels == -1).all()


@pytest.mark.parametrize(("count", "specimens"), [(8, 1), (15, 10)])
def test_a_small_atlas_names_its_own_kind_only(count, specimens):
    species = Species(count, [8, 4], 0.05)
    atlas, (points, truth) = Atlas.fit(species.specimens(specimens)), species.unnamed()
    assert f1(atlas.label(points).labels, truth) > 0.85
    assert (atlas.label(species.rng.random((count, 2)) * [2, 1]).labels == -1).all()


@pytest.mark.parametrize("specimens", [1, 10])
def test_confidence_is_calibrated_in_a_crowd(specimens):
    sure, right = Crowd(60, 2, 0.3, specimens).named(range(5))
    assert (sure > 0.99).sum() > 20
    assert right[sure > 0.99].mean() >= 0.98
    assert right.mean() < 0.95
    assert sure.mean() == pytest.approx(right.mean(), abs=0.05)


def test_repeated_points_take_one_name(case):
    atlas, points, truth = case
    naming = atlas.label(np.r_[points, points, np.tile(points.mean(0), (500, 1))])
    twice = naming.labels[: 2 * len(points)].reshape(2, -1)
    assert naming.status == "optimal"
    assert f1(twice.max(0), truth) > 0.9


def test_specimens_with_gaps_and_mirror_images(flat):
    species, atlas = flat
    specimens, (points, truth) = species.specimens(), species.unnamed()
    specimens[np.random.default_rng(0).random((12, 40)) < 0.3] = np.nan
    specimens[0, :20] = specimens[1, 20:] = np.nan
    specimens[:4] *= [-1, 1]
    mixed, mirrored = Atlas.fit(specimens), points * [-1, 1]
    assert f1(mixed.label(points, mirror=False).labels, truth) > 0.9
    assert f1(mixed.label(mirrored).labels, truth) > 0.9
    assert f1(atlas.label(mirrored).labels, truth) > 0.9
    assert f1(atlas.label(mirrored, mirror=False).labels, truth) < 0.3


def test_options_speak_of_points_and_names(case):
    atlas, points, truth = case
    one, two = np.flatnonzero(truth >= 0)[:2]
    far = int(truth[np.argmax(((points - points[one]) ** 2).sum(1) * (truth >= 0))])
    labels = atlas.label(points, fixed={one: far, two: -1}).labels
    assert (labels[one], labels[two]) == (far, -1)
    assert atlas.label(points, forbidden=[(one, truth[one])]).labels[one] != truth[one]
    best = atlas.label(points)
    assert atlas.label(points, initial=best.labels, max_iterations=0).energy == best.energy
    with pytest.raises(InfeasibleError, match="two points the same name"):
        atlas.label(points, fixed={0: 1, 1: 1})
    hurried = atlas.label(points, time_limit=0)
    assert (len(hurried.labels), hurried.margin) == (len(points), 0)


def test_a_pose_that_uses_up_the_time_still_gives_names(case):
    atlas, points, truth = case
    first, second = np.flatnonzero(truth >= 0)[:2]
    with mock.patch("ugm_solver._points.search.Deadline", return_value=Deadline()):  # no limit
        naming = atlas.label(points, time_limit=0, fixed={first: truth[first], second: -1})
    assert (naming.labels[first], naming.labels[second]) == (truth[first], -1)
    assert f1(naming.labels, truth) > 0.85


def test_fixed_points_choose_among_symmetric_poses():
    grid = np.array([(x, y) for x in range(5) for y in range(5)], float)
    atlas, same = Atlas.fit([grid]), np.arange(25)
    for truth in same, same[::-1]:
        fixed = {point: truth[point] for point in (0, 4, 20)}
        assert atlas.label(grid, fixed=fixed).labels.tolist() == truth.tolist()


@pytest.mark.parametrize(
    "points",
    [[], [[1, 2]], [[1, 2], [3, 4]], [[0, 0]] * 4, [[k * k, 0] for k in range(5)]],
    ids=["none", "one", "two", "all equal", "on a line"],
)
def test_few_or_degenerate_points(flat, points):
    naming = flat[1].label(points)
    assert len(naming.labels) == len(naming.names) == len(naming.confidence) == len(points)
    assert math.isfinite(naming.energy + naming.evidence)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_specimens_on_a_line_in_any_unit(scale):
    line = np.array([[k * k, 0, 0] for k in range(6)]) * scale
    assert Atlas.fit([line, line]).label(line[::-1, ::-1]).labels.tolist() == [5, 4, 3, 2, 1, 0]


def test_saving_and_loading(case, tmp_path):
    atlas, points, _ = case
    atlas.save(path := tmp_path / "cells.atlas")
    assert list(tmp_path.iterdir()) == [path]
    before, after = atlas.label(points), Atlas.load(path).label(points)
    assert (before.names, before.energy) == (after.names, after.energy)

    with np.load(path, allow_pickle=False) as archive:
        arrays = dict(archive)
    for name, damaged in [
        ("mean", arrays["mean"][1:]),
        ("noise", -arrays["noise"]),
        ("edges", arrays["edges"] + 40),
        ("fields", arrays["fields"].astype(object)),
        ("header", np.array('{"ugm_atlas": 2}')),
    ]:
        np.savez(tmp_path / "bad.npz", **arrays | {name: damaged})
        with pytest.raises(ValueError, match=r"bad\.npz cannot be read as an atlas"):
            Atlas.load(tmp_path / "bad.npz")
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(ValueError, match="cut short"):
        Atlas.load(path)


KITE, GAP = [[0, 0], [0, 1], [1, 0], [2, 2]], [math.nan, math.nan]


@pytest.mark.parametrize(
    ("specimens", "names", "message"),
    [
        ([], None, "at least one specimen"),
        (KITE, None, r"specimens\[0\] must have shape"),
        ([KITE, KITE[:3]], None, r"specimens\[1\] has shape \(3, 2\)"),
        ([np.zeros((5, 4))], None, r"\(n, 2\) or \(n, 3\)"),
        ([[*KITE, [1, math.nan]]], None, "row 4 .* finite or all NaN"),
        ([KITE, [*KITE[:2], GAP, GAP]], None, r"specimens\[1\] has 2 points"),
        ([[*KITE, GAP]], "abcde", r"row 4 \('e'\) is missing from every"),
        ([KITE, [[1, 1]] * 4], None, "all in one place"),
        ([KITE + [GAP] * 4, [GAP] * 4 + KITE], None, "shares fewer than 3"),
        ([KITE], "abc", "3 names, but a specimen has 4 rows"),
        ([KITE], "abca", "'a' occurs 2 times"),
        ([KITE], [0.5, 1, 2, 3], "strings or integers"),
        ([np.broadcast_to(0.0, (20_001, 2))], None, "the limit is 20000"),
    ],
)
def test_errors_name_the_cause(specimens, names, message):
    with pytest.raises(ValueError, match=message):
        Atlas.fit(specimens, names)


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        (np.zeros((5, 3)), {}, "points are 3-D, but the atlas is 2-D"),
        ([[0, 0], GAP], {}, "points must be finite, but row 1"),
        (KITE, {"fixed": {4: 0}}, "node 4 of 4"),
        (KITE, {"time_limit": -1}, "time_limit must be a number from 0 up"),
    ],
)
def test_errors_in_labelling_name_the_cause(flat, points, options, message):
    with pytest.raises(ValueError, match=message):
        flat[1].label(points, **options)


def test_real_worms(shared):
    data = worms.load(shared("data/labs/rapcat/nuclei.csv.xz"))
    held_out = [worms.Animal(points, np.arange(558)) for points in data.training[-2:]]
    assert worms.score(worms.by_atlas(data.training[:-2]), held_out).right.mean() > 0.94

    def by_one_worm(points):
        return solve(Problem.from_points(points, data.training[0], motion="affine"), threads=1)

    assert worms.score(by_one_worm, held_out[:1]).right.mean() > 0.7
