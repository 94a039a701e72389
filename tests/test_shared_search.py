"""One search on the workers of an executor."""

import math
import multiprocessing
import os
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import networkx as nx
import pytest

from problems import hard_problem, sparse_terms
from test_checkpoint import grid_qap, saved
from ugm_solver import graph_edit_distance, solve

GRID = grid_qap(3, 6)  # five times the work after which a search is shared


@pytest.fixture(scope="module")
def optimum():
    return solve(GRID, time_limit=math.inf).energy


class Inline(Executor):
    """Runs each share at once. Those numbered in `failing` fail, and those in `lost` never end."""

    def __init__(self, failing=(), lost=()):
        self.futures, self._failing, self._lost = [], failing, lost

    def submit(self, function, *arguments):
        number = len(self.futures)
        self.futures.append(future := Future())
        if number in self._failing:
            future.set_exception(OSError("the worker is gone"))
        elif number not in self._lost:
            future.set_result(function(*arguments))
        return future


def test_a_short_search_stays_at_home():
    executor = Inline()
    assert solve(grid_qap(2, 4), executor=executor).status == "optimal"
    assert not executor.futures


def test_a_failed_share_is_sent_again(optimum):
    executor = Inline(failing=[0, 2])
    result = solve(GRID, executor=executor)
    assert (result.status, result.energy) == ("optimal", optimum)
    assert len(executor.futures) > 3
    assert result.stats.bound_by == "workers"
    assert (result.history[:, 1] <= optimum).all()


def test_a_share_that_is_away_stays_in_the_checkpoint(optimum, tmp_path):
    executor, path = Inline(lost=[1]), tmp_path / "saved"
    stopped = solve(
        GRID, executor=executor, checkpoint=path, callback=lambda _: len(executor.futures) > 2
    )
    assert stopped.status == "stopped"
    assert stopped.lower_bound < optimum
    assert executor.futures[1].cancelled()
    assert saved(path)["search"]["open"]
    result = solve(GRID, checkpoint=path)
    assert (result.status, result.energy) == ("optimal", optimum)


class Dying(ProcessPoolExecutor):
    def submit(self, function, *arguments):
        self.count = getattr(self, "count", 0) + 1
        return super().submit(*((os._exit, 1) if self.count == 2 else (function, *arguments)))


def test_the_search_outlives_its_pool(optimum, caplog):
    with Dying(2, multiprocessing.get_context("spawn")) as pool:
        result = solve(GRID, executor=pool)
    assert (result.status, result.energy) == ("optimal", optimum)
    assert "goes on in this process" in caplog.text


def test_the_limit_of_iterations_holds_for_all_workers_together():
    executor = Inline()
    result = solve(grid_qap(4, 5), executor=executor, max_iterations=6000)
    assert executor.futures
    assert (result.status, result.iterations) == ("iteration_limit", 6000)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "options"),
    [
        (hard_problem(11), {"method": "amp"}),
        (hard_problem(12), {"forbidden": [(0, 0)]}),
        (grid_qap(4, 4, scale=math.pi), {"fixed": {3: 0}}),
        (sparse_terms(0, 16, 6, 8, groups=2).problem(), {}),
        (sparse_terms(0, 22, 4, 6, partial=True).problem(), {"matches": 9}),
    ],
)
def test_every_engine_is_shared(problem, options):
    with ThreadPoolExecutor(2) as threads:
        shared = solve(problem, executor=threads, time_limit=math.inf, **options)
    alone = solve(problem, time_limit=math.inf, **options)
    assert (shared.status, shared.energy) == ("optimal", pytest.approx(alone.energy, abs=1e-5))


@pytest.mark.slow
def test_an_edit_distance_on_dask():
    distributed = pytest.importorskip("distributed")
    graphs = nx.gnp_random_graph(17, 0.5, seed=1), nx.gnp_random_graph(17, 0.5, seed=2)
    settings = {"processes": False, "dashboard_address": None, "n_workers": 2}
    with distributed.Client(**settings) as client:
        shared = graph_edit_distance(*graphs, executor=client.get_executor(), timeout=math.inf)
    assert (shared.status, shared.stats.bound_by) == ("optimal", "workers")
    assert shared.distance == graph_edit_distance(*graphs, timeout=math.inf).distance


def test_something_else_is_no_executor():
    with pytest.raises(ValueError, match=r"executor must be a concurrent\.futures\.Executor"):
        solve([[1.0]], executor=ThreadPoolExecutor)
