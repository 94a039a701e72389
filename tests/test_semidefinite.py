"""The semidefinite bound against enumeration, its published values, and its place in the route."""

import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bench import files
from problems import hard_problem, random_terms
from test_checkpoint import saved
from test_enumeration import check
from test_qap import KINDS, energy, matrices, optimum
from ugm_solver import Problem, best_matchings, read, solve

METHOD = {"method": "semidefinite"}


def grid(rows, columns, seed=0):
    """Random flows between the places of a grid, as in Nugent's instances."""
    places = np.argwhere(np.ones((rows, columns)))
    flow = np.triu(np.random.default_rng(seed).integers(-4, 7, (len(places),) * 2).clip(0), 1)
    return Problem.from_qap(flow + flow.T, abs(places[:, None] - places).sum(2))


@pytest.mark.parametrize("kind", KINDS)
def test_flows_and_distances_against_enumeration(kind):
    for seed in range(8):
        flow, distance = matrices(seed, kind, 6)
        fixed = {seed % 6: 2} if seed % 3 == 0 else {}
        least, problem = optimum(flow, distance, fixed), Problem.from_qap(flow, distance)
        for limit in None, 40:
            result = solve(problem, fixed=fixed, max_iterations=limit, **METHOD)
            assert result.lower_bound <= float(least)
            assert result.status == "optimal" or limit
            assert (
                result.status != "optimal" or energy(flow, distance, result.labels) - least < 1e-6
            )


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("forbid", [False, True])
def test_terms_against_enumeration(forbid, partial):
    """Here no heuristic finds the optimum first, so a bound that is too high would lose it."""
    used = 0
    for seed in range(30):
        terms = random_terms(seed, ternary=False, partial=partial, forbid=forbid)
        result = check(terms, seed=seed, **METHOD)
        used += bool(result) and "semidefinite" in result.stats.engines
    assert used >= 10


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_scales_and_offsets(scale):
    for seed in range(10):
        terms = random_terms(seed, ternary=False).changed(scale, offset=1e9 * scale * (seed % 2))
        check(terms, scale, **METHOD)


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_the_other_engines_beyond_enumeration(seed):
    for problem in grid(3, 4, seed), hard_problem(9, seed):
        ours, theirs = solve(problem, seed=seed, **METHOD), solve(problem)
        assert "semidefinite" in ours.stats.engines
        assert ours.status == theirs.status == "optimal"
        assert ours.energy == pytest.approx(theirs.energy, abs=1e-6)


def test_the_next_best_matchings_are_the_same():
    ours, theirs = (best_matchings(hard_problem(6), 5, **given) for given in (METHOD, {}))
    assert ours.energies == pytest.approx(theirs.energies)


@pytest.mark.parametrize(
    ("name", "published"), [("nug12", 568), ("had12", 1652), ("rou12", 235528)]
)
def test_the_root_nears_the_relaxations_published_value(shared, name, published):
    problem = read(shared(f"data/instances/qaplib/{name}.dat"))
    bound = solve(problem, branch=False, max_iterations=40, **METHOD).lower_bound
    assert 0.995 * published <= bound <= published


def until_near(problem, share, **options):
    """Stops once the bound is this share of the energy."""

    def near(progress):
        return math.isfinite(progress.energy) and progress.lower_bound > share * progress.energy

    return solve(problem, callback=near, **options)


def test_any_number_of_threads_gives_one_answer():
    one, four = (solve(grid(4, 4), threads=k, **METHOD) for k in (1, 4))
    assert one.stats.subproblems > 1
    assert (one.stats.subproblems, one.stats.work) == (four.stats.subproblems, four.stats.work)


def test_the_route_turns_to_it_only_with_a_time_limit_and_where_it_pays():
    assert until_near(grid(4, 6), 0.94, time_limit=600).stats.bound_by.startswith("semidefinite")
    assert "semidefinite" not in solve(grid(4, 6)).stats.engines
    assert "semidefinite" not in solve(grid(3, 5), time_limit=600).stats.engines


@pytest.mark.slow
def test_a_forecast_that_is_too_low_does_not_keep_it_out(shared):
    qap = files.load(shared("data/instances/qaplib/kra30b.dat")).renumbered(seed=0)[0]
    assert 0.97 * 91420 < until_near(qap.problem(), 0.97, time_limit=300).lower_bound <= 91420


def test_a_saved_search_goes_on_with_it(tmp_path):
    problem, path = grid(4, 4), tmp_path / "saved"
    whole = solve(problem, **METHOD)
    first = solve(problem, checkpoint=path, max_iterations=whole.iterations - 10, **METHOD)
    assert first.status != "optimal"
    assert saved(path)["search"]["engine"] == "semidefinite"
    second = solve(problem, checkpoint=path, time_limit=600)
    assert "dense QAP" not in second.stats.engines
    assert (second.status, second.energy) == ("optimal", whole.energy)


def test_workers_share_its_tree():
    problem = grid(4, 4)
    with ThreadPoolExecutor(2) as pool:
        result = solve(problem, executor=pool, time_limit=600, **METHOD)
    assert (result.status, result.energy) == ("optimal", solve(problem).energy)
    assert result.stats.bound_by.endswith("workers")


LIBRARY = """
import sys
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from threadpoolctl import threadpool_info
from ugm_solver import Problem, solve

problem = Problem.from_qap(*np.random.default_rng(0).integers(0, 9, (2, 10, 10)))
solve(problem, time_limit=600)
assert "scipy" not in sys.modules
import scipy.linalg

def counts():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

def search(seed):
    near = lambda now: now.lower_bound > 0.95 * now.energy and (during.append(counts()) or True)
    solve(problem, method="semidefinite", callback=near, seed=seed)

before, during = counts(), []
with ThreadPoolExecutor(3) as pool:
    list(pool.map(search, range(3)))
    assert counts() == before
assert during and all(each <= {1} for each in during), during
"""


def test_the_library_is_loaded_late_and_gets_its_threads_back():
    threads = {"OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", LIBRARY], check=True, env=os.environ | threads)
