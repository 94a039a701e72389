"""Point sets that tell how they lie on each other, and when they do not."""

import dataclasses
import pickle
from itertools import count
from unittest import mock

import numpy as np
import pytest

from bench.points import LAYOUTS, Scene, f1, moved, scattered
from point_sets import Overlap, notched_grid
from ugm_solver import Atlas, Problem, Result, _core, match_points, solve
from ugm_solver._points.fit import Fitter
from ugm_solver._running import deadline


def outline(count):
    angles = np.random.default_rng(0).random(count) * 2 * np.pi
    radii = 1 + 0.2 * np.cos(3 * angles + 1) + 0.1 * np.sin(2 * angles)
    return np.c_[2 * np.cos(angles), np.sin(angles)] * radii[:, None]


@pytest.fixture(scope="module")
def scene():
    return Scene(30, 2).drawn(0)


def test_the_history_ends_with_the_call():
    points = np.random.default_rng(0).random((30, 2))
    result = match_points(points, points[::-1] + 1)
    assert result.history[-1, 0] == result.seconds
    assert (np.diff(result.history[:, 0]) >= 0).all()


def test_the_result(scene):
    first, second, truth = scene
    found = pickle.loads(pickle.dumps(match_points(first, second)))
    assert isinstance(found, Result)
    assert (found.status, found.mirrored, found.transform.bent) == ("optimal", False, False)
    assert f1(found.labels, truth) > 0.95
    assert min(found.evidence, found.margin) > 30
    assert np.median(found.confidence[found.labels >= 0]) > 0.95
    assert not found.confidence[found.labels < 0].any()
    linear, shift = found.transform.linear, found.transform.shift
    assert linear @ linear.T == pytest.approx(np.eye(2))
    assert found.transform(first) == pytest.approx(first @ linear + shift)
    assert found.transform(first[0]) == pytest.approx(first[0] @ linear + shift)
    assert not found.confidence.flags.writeable
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.mirrored = True
    with pytest.raises(ValueError, match=r"points must have shape \(n, 2\)"):
        found.transform(np.zeros((4, 3)))


@pytest.mark.parametrize("kept", [(100, 130), (130, 100)], ids=str)
def test_the_transform_bends_other_points_too(kept):
    def warp(points):
        return 3 * (points + 0.05 * np.sin(3 * points[:, ::-1])) @ [[0, 1], [-1, 0]] + 100

    points, others = np.split(np.random.default_rng(0).random((150, 2)), [130])
    found = match_points(points[: kept[0]], warp(points[: kept[1]]), motion="similarity")
    assert found.transform.bent
    assert abs(found.transform(others) - warp(others)).max() < 0.01


@pytest.mark.parametrize(
    "overlap",
    [
        Overlap((45, 66), 16),
        Overlap((66, 45), 12, 3, "similarity"),
        Overlap((30, 30), 12, motion="affine"),
        Overlap((45, 66), 10, motion="none"),
        Overlap((4, 12), 4),
        Overlap((12, 4), 4, 3),
        Overlap((5, 300), 5, 3, noise=1e-4),
    ],
    ids=str,
)
def test_few_points_in_common(overlap):
    first, second, truth = overlap.drawn(0)
    found = match_points(first, second, motion=overlap.motion)
    nodes, labels = found.pairs()
    assert found.labels.tolist() == truth.tolist()
    assert abs(found.transform(first[nodes]) - second[labels]).max() < 20 * overlap.noise


def test_a_few_lucky_inliers_do_not_hide_a_strong_bend():
    first, second, truth = Scene(200, 2, "none", bend=1.5).drawn(104)
    assert f1(match_points(first, second, motion="none").labels, truth) > 0.9


def test_a_grid_with_gaps_is_no_chance():
    rng, grid = np.random.default_rng(0), notched_grid(8)
    first, second = (np.flatnonzero(rng.random(len(grid)) < 0.85) for _ in "12")
    nodes, labels = match_points(grid[first], moved(rng, grid[second], "rigid")).pairs()
    assert first[nodes].tolist() == second[labels].tolist() == sorted(set(first) & set(second))


@pytest.mark.parametrize(
    ("layout", "size", "d", "motion"),
    [("even", 3, 2, "rigid"), ("even", 6, 3, "similarity"), ("even", 400, 2, "none")]
    + [(layout, 15, 2, "rigid") for layout in LAYOUTS],
)
def test_unrelated_sets_get_no_matches(layout, size, d, motion):
    rng = np.random.default_rng(0)
    found = match_points(*(scattered(rng, layout, size, d) for _ in "12"), motion=motion)
    assert (found.labels == -1).all()
    assert found.evidence < 4


@pytest.mark.parametrize(
    "points", [outline(60), np.random.default_rng(0).random((12, 3)), notched_grid(6)], ids=len
)
def test_a_mirror_image_is_taken_where_it_fits_better(points):
    rng = np.random.default_rng(0)
    image = moved(rng, points + rng.normal(0, 1e-5, points.shape), "rigid", mirror=True)
    found = match_points(points, image)
    assert (found.mirrored, found.labels.tolist()) == (True, list(range(len(points))))
    assert np.linalg.det(found.transform.linear) == pytest.approx(-1)


def test_a_nearly_symmetric_shape_is_mirrored_only_if_it_was():
    rng = np.random.default_rng(0)
    half = rng.random((20, 2))
    shape = np.r_[half, half * [-1, 1] + rng.normal(0, 0.04, half.shape)]
    for mirror in False, True:
        image = moved(rng, shape + rng.normal(0, 0.02, shape.shape), "rigid", mirror)
        assert match_points(shape, image).mirrored == mirror


def test_a_mirror_image_is_not_taken_without_need_or_leave(scene):
    half = np.random.default_rng(0).random((10, 2))
    symmetric = np.r_[half, half * [-1, 1]]
    assert not match_points(symmetric, symmetric * [-1, 1]).mirrored
    forbidden = match_points(scene[0], scene[0] * [-1, 1], mirror=False)
    assert (forbidden.mirrored, forbidden.labels.max()) == (False, -1)


def test_a_symmetric_shape_has_no_margin_until_a_point_is_fixed():
    corners = np.array([[0, 0], [0, 3], [5, 0], [5, 3]]) * 1.0
    found = match_points(corners, corners + 9)
    assert found.margin < 1 < found.evidence
    assert 0 < found.confidence.min() < found.confidence.max() + 1e-9 < 0.6
    for label, others in (0, [1, 2, 3]), (3, [2, 1, 0]):
        assert match_points(corners, corners + 9, fixed={0: label}).labels[1:].tolist() == others


@pytest.mark.parametrize(("copies", "jitter"), [(20, 0), (2000, 0), (20, 1e-9), (20, 2e-3)])
def test_repeated_points_cost_no_search(copies, jitter):
    first, second, truth = Scene(60, 3, "none").drawn(0)
    extra = np.random.default_rng(0).normal(-1, jitter, (2, copies, 3))
    problem = Problem.from_points(np.r_[first, extra[0]], np.r_[second, extra[1]], motion="none")
    result = solve(problem, max_iterations=100)
    assert result.status == "optimal"
    assert f1(result.labels[: len(first)], truth) > 0.95


def test_every_point_may_be_there_twice(scene):
    first, second, truth = scene
    labels = match_points(np.r_[first, first + 1e-8], np.r_[second, second]).labels
    assert f1(np.where(labels < 0, -1, labels % len(second)), np.r_[truth, truth]) > 0.95


def test_options_of_solve(scene):
    first, second, truth = scene
    far = int(np.linalg.norm(second - second[truth[0]], axis=1).argmax())
    assert match_points(first, second, fixed={0: far, 1: -1}).labels[:2].tolist() == [far, -1]
    assert match_points(first, second, callback=lambda _: True).status in ("stopped", "optimal")
    other = match_points(first, second, forbidden=[(0, truth[0])], matches=20, time_limit=60).labels
    assert (other[0] != truth[0], (other >= 0).sum()) == (True, 20)
    with pytest.raises(TypeError, match="time_limit"):
        match_points(first, second, timelimit=1)
    assert match_points([], second).labels.shape == (0,)
    assert match_points(first, np.zeros((0, 2))).transform(first) == pytest.approx(first)
    with pytest.raises(ValueError, match="the limit is 200000"):
        match_points(np.broadcast_to(0.0, (200_001, 2)), second)


@pytest.fixture
def steps(monkeypatch):
    """A clock on which each step of a fit takes a second."""
    with mock.patch.object(Fitter, "step", autospec=True, side_effect=Fitter.step) as step:
        monkeypatch.setattr(deadline, "clock", lambda: step.call_count)
        yield step


@pytest.mark.parametrize("limit", [0, 40])
def test_the_time_limit_covers_the_search_for_a_pose(scene, steps, limit):
    first, second, _ = scene
    atlas = Atlas.fit([first])
    for call in atlas.label, lambda *sets, **options: match_points(first, *sets, **options):
        before = steps.call_count
        result = call(second, time_limit=limit)
        assert (result.status, result.margin) == ("time_limit", 0)
        assert result.seconds == steps.call_count - before <= limit + 4
    with pytest.raises(TimeoutError, match=f"in {limit} s"):
        Problem.from_points(first, second, time_limit=limit)


def test_large_sets_are_worked_on_in_steps(monkeypatch):
    """Between them, the time limit is kept and Ctrl-C is heard."""
    points, rows = np.random.default_rng(0).random((50_000, 2)), []
    nearest = _core.PointTree.nearest

    def counted(tree, queries, *others):
        rows.append(len(queries))
        return nearest(tree, queries, *others)

    monkeypatch.setattr(_core.PointTree, "nearest", counted)
    monkeypatch.setattr(deadline, "clock", lambda: sum(rows))
    found = match_points(points, points, time_limit=20_000)
    assert (found.status, found.labels.max(), found.seconds) == ("time_limit", -1, sum(rows))
    assert max(rows) < 10_000
    assert sum(rows) < 30_000


def test_learning_keeps_its_time_limit(scene, monkeypatch):
    monkeypatch.setattr(deadline, "clock", (ticks := count()).__next__)
    with pytest.raises(TimeoutError, match="in 20 s"):
        Atlas.fit([scene[0]] * 3, time_limit=20)
    assert next(ticks) == 21


def test_ctrl_c_in_the_solve_keeps_the_transform(scene):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        match_points(*scene[:2], callback=interrupt)
    assert abs(caught.value.result.transform(scene[0][0]) - scene[1][scene[2][0]]).max() < 0.05
