"""Problems from two point sets, whose true matching is known."""

import math
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from bench.points import Scene, f1, rotation
from point_sets import notched_grid
from ugm_solver import Problem, _core, solve
from ugm_solver._points.cloud import Cloud


def labels(first, second, **options):
    return solve(Problem.from_points(first, second, **options), max_iterations=200).labels


@pytest.mark.parametrize(
    "scene",
    [
        Scene(25, 2),
        Scene(40, 3),
        Scene(40, 2, "similarity"),
        Scene(40, 3, "similarity"),
        Scene(150, 2, "none", bend=1),
        Scene(100, 2, "similarity", bend=1.5),
        Scene(60, 2, "affine"),
        Scene(100, 3, "affine", mirror=True),
        Scene(40, 2, mirror=True),
        Scene(2000, 2),
    ],
    ids=str,
)
def test_noise_and_outliers(scene):
    first, second, truth = scene.drawn(0)
    assert f1(labels(first, second, motion=scene.motion, mirror=scene.mirror), truth) > 0.9


@pytest.mark.parametrize(
    ("side", "options"), [(10, {}), (10, {"motion": "affine", "mirror": True}), (25, {})], ids=str
)
def test_a_notched_grid_gets_its_one_right_pose(side, options):
    rng, grid = np.random.default_rng(0), notched_grid(side)
    for _ in range(2 if options or side > 10 else 8):
        order = rng.permutation(len(grid))
        turned = grid[order] @ rotation(rng, 2) + rng.normal(0, 0.02, grid.shape)
        assert labels(turned, grid, **options).tolist() == order.tolist()


@pytest.mark.parametrize("motion", ["rigid", "affine", "none"])
def test_unrelated_sets_match_only_if_they_must(motion):
    sets = np.random.default_rng(0).random((2, 60, 2))
    assert (labels(*sets, motion=motion) >= 0).sum() <= 6
    if motion == "none":
        assert (labels(*sets, motion=motion, unmatched_cost=None) >= 0).all()


@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_tree_finds_the_nearest_in_any_metric(dimensions):
    rng = np.random.default_rng(0)
    points, queries = rng.integers(0, 9, (300, dimensions)) * 1.0, rng.random((40, dimensions)) * 9
    whiteners = rng.normal(size=(40, dimensions, dimensions))
    squares = (((points - queries[:, None]) @ whiteners) ** 2).sum(2)
    near, found = Cloud(points).nearest(queries, 7, whiteners)
    assert found == pytest.approx(np.sort(squares)[:, :7])
    assert np.take_along_axis(squares, near, 1) == pytest.approx(found)


def test_match_probabilities_are_exact_without_cycles():
    near, weights = np.array([[0, 1], [1, 2], [2, 3]]), np.array([[2, 5], [7, 0.5], [3, 1]])
    totals = np.zeros((3, 3))
    for picks in product(range(3), repeat=3):  # the third is no match
        taken = [(i, a) for i, a in enumerate(picks) if a < 2]
        if len({near[pick] for pick in taken}) == len(taken):
            totals[range(3), picks] += math.prod(weights[pick] for pick in taken)
    exact = totals[:, :2] / totals.sum(1, keepdims=True)
    assert _core.match_probabilities(near, weights, 4, 10) == pytest.approx(exact)


def test_scipy_is_not_needed():
    code = (
        "import sys; sys.modules['scipy'] = None; import ugm_solver as u"
        "; p = [[0, 0], [1, 0], [0, 3]]"
        "; print(*u.solve(u.Problem.from_points(p, p)).labels, *u.Atlas.fit([p]).label(p).labels)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "0 1 2 0 1 2\n"


def test_a_part_is_found_in_the_whole_either_way_round():
    whole = np.random.default_rng(0).random((200, 2))
    inside = np.flatnonzero(whole[:, 0] < 0.3)
    part = whole[inside] @ [[0, 1], [-1, 0]]
    for price in 0, None:
        assert labels(part, whole, unmatched_cost=price).tolist() == inside.tolist()
        found = labels(whole, part, unmatched_cost=price)
        assert found[inside].tolist() == list(range(len(inside)))
        assert (found >= 0).sum() == len(inside)


@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e200, 0), (1, 1e7)])
def test_units_and_origin_change_nothing(scale, shift):
    first, second, _ = Scene(20, 2).drawn(1)
    assert (labels(first * scale + shift, second * scale - shift) == labels(first, second)).all()


def test_the_largest_numbers_do_not_overflow():
    points = np.random.default_rng(0).random((25, 2)) * 2 - 1
    assert labels(points * 1.7e308, points * 1.7e308).tolist() == list(range(25))
    assert (labels(points, points * 1e300) == -1).all()


@pytest.mark.parametrize("motion", ["rigid", "similarity", "affine", "none"])
@pytest.mark.parametrize(
    "points",
    [[], [[1, 2]], [[1, 2], [3, 4]], [[0, 0]] * 4, [[k * k, 0, 0] for k in range(5)]],
    ids=["none", "one", "two", "all equal", "on a line"],
)
def test_few_or_degenerate_points(points, motion):
    result = solve(Problem.from_points(points, points, motion=motion))
    assert (result.status, sorted(result.labels)) == ("optimal", list(range(len(points))))
    assert math.isfinite(result.energy)


def test_a_full_matching_exists_however_few_the_candidates():
    rng = np.random.default_rng(0)
    crowded, spread = rng.random((40, 2)) / 100, rng.random((50, 2))
    for sets in (crowded, spread), (spread, crowded):
        assert (labels(*sets, motion="none", candidates=2, unmatched_cost=None) >= 0).sum() == 40


SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.mark.parametrize(
    ("first", "options", "message"),
    [
        (np.zeros((5, 4)), {}, r"points1 must have shape \(n, 2\) or \(n, 3\)"),
        (np.zeros((5, 3)), {}, "points1 are 3-D, but points2 are 2-D"),
        ([[0, 0], [1, math.nan]], {}, "points1 must be finite, but row 1"),
        (np.zeros((200_001, 2)), {}, "the limit is 200000"),
        (np.zeros((10**4, 2)), {"candidates": 100}, "which is the limit"),
        (SQUARE, {"motion": "projective"}, "motion must be one of"),
        (SQUARE, {"candidates": 0}, "at least 1"),
        (SQUARE, {"mirror": "no"}, "mirror must be None, True or False"),
        (SQUARE, {"slack": -1}, "slack is in spacings"),
    ],
)
def test_errors_name_the_cause(first, options, message):
    with pytest.raises(ValueError, match=message):
        Problem.from_points(first, SQUARE, **options)
