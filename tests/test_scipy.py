"""Our two functions under scipy's own tests, read from the installed scipy, and scipy's habits."""

import importlib.util
import pickle
import warnings
from functools import partial
from itertools import chain, repeat
from unittest import mock

import numpy as np
import pytest
import scipy.optimize
import scipy.sparse
from scipy.sparse.csgraph.tests import test_matching

from ugm_solver import (
    InfeasibleError,
    Problem,
    _core,
    linear_sum_assignment,
    quadratic_assignment,
    solve,
)

# docs/other-libraries.md lists these.
PATH = "it expects the path of scipy's heuristic"
RANDOM = "it expects warnings about random numbers that we do not draw"
NOT_FOR_US = {
    "TestFAQ.test_accuracy_1": PATH,
    "TestFAQ.test_accuracy_2": PATH,
    "TestFAQ.test_options": PATH,
    "Test2opt.test_partial_guess": PATH,
    "TestFAQ.test_deprecation_future_warnings": RANDOM,
    "Test2opt.test_deprecation_future_warnings": RANDOM,
}


def tests_of_scipy(name):
    """Those of a copy of the module, which imports our functions."""
    spec = importlib.util.find_spec(f"scipy.optimize.tests.{name}")
    module = importlib.util.module_from_spec(spec)
    # pytest no longer takes the iterator that scipy gives it.
    test_matching.linear_sum_assignment_test_cases = [
        *test_matching.linear_sum_assignment_test_cases
    ]
    with mock.patch.multiple(
        scipy.optimize,
        linear_sum_assignment=linear_sum_assignment,
        quadratic_assignment=partial(quadratic_assignment, max_iterations=50),
    ):
        spec.loader.exec_module(module)
    return {key: test for key, test in vars(module).items() if key.lower().startswith("test")}


tests_of_scipy.__test__ = False

for name in "test_linear_assignment", "test_quadratic_assignment":
    globals().update(tests_of_scipy(name))


@pytest.fixture(autouse=True)
def expected_failures(request):
    if reason := NOT_FOR_US.get(f"{getattr(request.cls, '__name__', '')}.{request.node.name}"):
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))


def test_results_are_indexed_by_name_and_still_unpack():
    found = pickle.loads(pickle.dumps(quadratic_assignment([[0, 1], [2, 0]], [[0, 3], [5, 0]])))
    col_ind, fun, *_ = found
    assert (found["fun"], found[1], fun, found.get("x"), found[-1:]) == (
        11,
        11,
        11,
        None,
        ("optimal",),
    )
    assert found["col_ind"] is col_ind
    assert list(dict(found)) == ["col_ind", "fun", "nit", "bound", "status"]
    assert dict(found.items())["fun"] == list(found.values())[1]
    assert ("nit" in found, "x" in found) == (True, False)
    with pytest.raises(KeyError):
        found["x"]


def test_only_unknown_options_warn():
    with pytest.warns(scipy.optimize.OptimizeWarning, match="maximise") as caught:
        assert quadratic_assignment([[2]], [[3]], options={"maximise": True}).fun == 6
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        quadratic_assignment(
            [[2]], [[3]], options={"maxiter": 5, "rng": 0, "partial_match": [0, 0]}
        )


@pytest.mark.parametrize("shape", [(5, 5), (3, 6), (6, 3), (300, 300)])
@pytest.mark.parametrize("value", [0, 2.5, 1e300])
@pytest.mark.parametrize("maximize", [False, True])
def test_constant_costs_give_the_identity(shape, value, maximize):
    found = linear_sum_assignment(np.full(shape, value), maximize)
    assert np.array_equal(found, [range(min(shape))] * 2)


@pytest.mark.parametrize("size", [4, 30, 100])
def test_constant_flows_give_the_identity(size):
    found = quadratic_assignment(*np.ones((2, size, size)))
    assert (found.col_ind.tolist(), found.status) == (list(range(size)), "optimal")


def test_reading_the_matrices_counts_against_the_time_limit():
    with (
        mock.patch("ugm_solver._scipy.solve", wraps=solve) as solving,
        mock.patch("ugm_solver._running.deadline.clock", side_effect=chain([100], repeat(102))),
    ):
        quadratic_assignment([[2]], [[3]], time_limit=5)
    assert solving.call_args.kwargs["time_limit"] == 3


@pytest.mark.parametrize("form", ["csr", "lil"])
def test_sparse_networks_stay_sparse(form):
    """As dense matrices, they would be past the limit."""
    size = 15_000
    order = np.random.default_rng(0).permutation(size)
    path = scipy.sparse.csr_array(scipy.sparse.eye(size, k=1, dtype=np.uint8))
    copy = path[order][:, order]
    found = quadratic_assignment(
        path.asformat(form),
        copy.asformat(form),
        options={"maximize": True, "partial_match": [[0, order.argmin()]]},
    )
    assert (found.fun, found.status) == (size - 1, "optimal")
    assert (order[found.col_ind] == range(size)).all()


@pytest.mark.parametrize("huge", [1e300, -1e300, np.finfo(float).max])
@pytest.mark.parametrize("form", [np.asarray, np.transpose, scipy.sparse.coo_array])
@pytest.mark.parametrize("maximize", [False, True])
def test_a_row_of_huge_costs_hides_no_small_one(huge, form, maximize):
    costs = np.random.default_rng(0).random((6, 6))
    costs[2] = 1
    expected = linear_sum_assignment(form(costs), maximize)
    costs[2] = huge
    assert np.array_equal(linear_sum_assignment(form(costs), maximize), expected)


def products(seed):
    """Costs under which every search for a free label is long."""
    rng = np.random.default_rng(seed)
    n, m = rng.integers(30, 70, 2) if seed % 2 else (45, 45)
    costs = np.outer(rng.permutation(n), rng.permutation(m)) * rng.choice([1, -1, 0.1])
    costs[rng.random((n, m)) < rng.choice([0, 0.3])] = np.inf
    return costs


@pytest.mark.parametrize("seed", range(20))
def test_products(seed, monkeypatch):
    costs = products(seed)
    best = costs[scipy.optimize.linear_sum_assignment(costs)].sum()
    prices = np.diag(np.full(len(costs), 500.0 - 1e9)) + 1e9
    padded = np.c_[costs, prices]
    priced = padded[scipy.optimize.linear_sum_assignment(padded)].sum()
    for kernels in _core.kernels():
        monkeypatch.setenv("UGM_SOLVER_KERNELS", kernels)
        assert costs[linear_sum_assignment(costs)].sum() == pytest.approx(best, rel=1e-12)
        result = solve(Problem(costs, unmatched_cost=500))
        assert (result.energy, result.status) == (pytest.approx(priced, rel=1e-12), "optimal")


def test_products_with_no_matching():
    costs = np.outer(range(60), range(60)).astype(float)
    costs[-3:, 2:] = np.inf
    with pytest.raises(InfeasibleError, match="nodes 57, 58 and 59 share 2 allowed labels"):
        linear_sum_assignment(costs)
