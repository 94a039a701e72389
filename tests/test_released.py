"""The solver's promises: what a release offered keeps working, and what it stored opens whole."""

import pickle

import numpy as np
import pytest

from surface import broken_calls, check_flags, check_names
from ugm_solver import Problem, Result, read, solve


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


@pytest.fixture
def stored(release):
    problems, results = pickle.loads((release / "problems.pickle").read_bytes())
    assert problems
    return list(zip(problems, results, strict=True))


def test_pickled_problems_give_their_pickled_results(stored):
    for problem, result in stored:
        assert isinstance(problem, Problem)
        assert problem.energy(result.labels) == pytest.approx(result.energy, rel=1e-12)
        again = solve(problem)
        assert again.status == result.status
        assert again.labels.tolist() == result.labels.tolist()


def test_pickled_results_are_whole(stored):
    for problem, result in stored:
        assert isinstance(result, Result)
        assert vars(result).keys() == vars(solve(problem)).keys()
        assert result.history[-1, 1:].tolist() == [result.lower_bound, result.energy]
        assert result.gap == result.energy - result.lower_bound
        assert result.matrix().shape == problem.shape
        assert np.array_equal(result.matrix().nonzero(), result.pairs())
        assert not result.labels.flags.writeable
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_written_files_keep_their_energies(release, stored):
    for k, (problem, result) in enumerate(stored):
        written, (n, m) = read(release / f"problem{k}.dd"), problem.shape
        assert written.shape == (n, m)
        assert solve(written).energy == pytest.approx(result.energy, rel=1e-12)
        rng = np.random.default_rng(k)
        labelings = [rng.permutation(np.r_[-(trial % 3) : m].clip(-1))[:n] for trial in range(600)]
        energies = [[each.energy(labels) for labels in labelings] for each in (written, problem)]
        np.testing.assert_allclose(*energies, rtol=1e-12)
