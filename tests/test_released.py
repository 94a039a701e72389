"""The solver's promises: what a release offered keeps working, and what it stored opens whole."""

import json
import pickle
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

from surface import broken_calls, check_flags, check_names
from ugm_solver import Atlas, Problem, Result, read, solve, solve_multi

TESTS = Path(__file__).parent
SECOND = TESTS / "released/ec78f58"  # the first release with atlases and edit distances


def test_names_and_parameters(release):
    check_names(release, "ugm_solver")


def test_flags(release):
    check_flags(release, "ugm_solver")


@pytest.mark.parametrize(
    ("function", "broken"),
    [
        (lambda a, b=0, new=0, *, newer=0, c=0, **renamed: 0, []),
        (lambda b, a, *, c=0, **rest: 0, ["a", "b"]),
        (lambda a, b, *, c=0, **rest: 0, ["b"]),
        (lambda a, *, b=0, c=0, **rest: 0, ["b"]),
        (lambda a, b=0, *, new: 0, ["c", "rest", "new"]),
    ],
)
def test_a_broken_signature_is_noticed(function, broken):
    recorded = [
        ("a", "POSITIONAL_OR_KEYWORD", False),
        ("b", "POSITIONAL_OR_KEYWORD", True),
        ("c", "KEYWORD_ONLY", True),
        ("rest", "VAR_KEYWORD", False),
    ]
    assert list(broken_calls(function, recorded)) == broken


def unpickled(path):
    return pickle.loads(path.read_bytes())


def is_whole(answer):
    """Whether it has each of today's fields, and survives another round."""
    again = pickle.loads(pickle.dumps(answer))
    return all(hasattr(again, field.name) for field in fields(again)) and repr(again) == repr(
        answer
    )


@pytest.fixture(params=["f961a64/problems", "ec78f58/problems", "ec78f58/networks"])
def stored(request):
    problems, results = unpickled(TESTS / f"released/{request.param}.pickle")
    assert len(problems) == 3
    return list(zip(problems, results, strict=True))


def test_pickled_problems_give_their_pickled_results(stored):
    for problem, result in stored:
        assert isinstance(problem, Problem)
        assert problem.energy(result.labels) == pytest.approx(result.energy, rel=1e-12)
        again = solve(problem)
        assert again.status == result.status
        assert again.energy == pytest.approx(result.energy, rel=1e-12)


def test_pickled_results_are_whole(stored):
    for problem, result in stored:
        assert isinstance(result, Result)
        assert vars(result).keys() == vars(solve(problem)).keys()
        assert result.history[-1, 1:].tolist() == [result.lower_bound, result.energy]
        assert result.gap == result.energy - result.lower_bound
        assert result.matrix().shape == problem.shape
        assert np.array_equal(result.matrix().nonzero(), result.pairs())
        assert not result.labels.flags.writeable
        assert (result.stats.engines, result.stats.bound_by) == ({}, "")
        assert is_whole(result)


def test_written_files_keep_their_energies(release):
    problems, results = unpickled(release / "problems.pickle")
    for k, (problem, result) in enumerate(zip(problems, results, strict=True)):
        written, (n, m) = read(release / f"problem{k}.dd"), problem.shape
        assert written.shape == (n, m)
        assert solve(written).energy == pytest.approx(result.energy, rel=1e-12)
        rng = np.random.default_rng(k)
        labelings = [rng.permutation(np.r_[-(trial % 3) : m].clip(-1))[:n] for trial in range(600)]
        energies = [[each.energy(labels) for labels in labelings] for each in (written, problem)]
        np.testing.assert_allclose(*energies, rtol=1e-12)


def test_a_pickled_result_of_several_graphs_is_whole(release):
    result, again = (
        unpickled(release / "multi.pickle"),
        solve_multi(TESTS / "samples/three_graphs.dd"),
    )
    assert is_whole(result)
    assert (result.energy, result.gap, result.overruled) == (again.energy, 1, ())
    assert result.matching(0, 2).tolist() == again.matching(0, 2).tolist()


def test_pickled_comparisons_are_whole():
    *answers, _ = unpickled(SECOND / "answers.pickle")
    assert all(map(is_whole, answers))
    one, matrix, common = answers
    assert (float(one), one.gap, len(one.mapping)) == (8, 0, 10)
    assert sum(edit.cost for edit in one.edits) == 8
    assert matrix.distance.tolist() == [[0, 8, 12], [8, 0, 12], [12, 12, 0]]
    assert matrix.proven.all()
    assert (len(common.edges), common.upper_bound, common.status) == (11, 11, "optimal")


def test_an_atlas_gives_the_names_that_it_gave(tmp_path):
    recorded = json.loads((SECOND / "atlas.json").read_bytes())
    before = unpickled(SECOND / "answers.pickle")[-1]
    assert is_whole(before)
    assert list(before.names) == recorded["names"]
    Atlas.load(SECOND / "atlas.npz").save(tmp_path / "atlas.npz")
    for folder in SECOND, tmp_path:
        naming = Atlas.load(folder / "atlas.npz").label(recorded["points"])
        assert naming.names == before.names
        np.testing.assert_allclose(naming.expected, before.expected, atol=0.25)
        np.testing.assert_allclose(naming.confidence, before.confidence, atol=0.01)
