"""Problems from two point sets, whose true matching is known."""

import math

import numpy as np
import pytest

from bench.points import Scene, f1
from ugm_solver import Problem, solve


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
        Scene(3000, 2),
    ],
    ids=str,
)
def test_noise_and_outliers(scene):
    first, second, truth = scene.drawn(0)
    assert f1(labels(first, second, motion=scene.motion), truth) > 0.9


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


@pytest.mark.parametrize("motion", ["rigid", "similarity", "none"])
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
        (SQUARE, {"motion": "affine"}, "motion must be one of"),
        (SQUARE, {"candidates": 0}, "at least 1"),
        (SQUARE, {"slack": -1}, "slack is in spacings"),
    ],
)
def test_errors_name_the_cause(first, options, message):
    with pytest.raises(ValueError, match=message):
        Problem.from_points(first, SQUARE, **options)
