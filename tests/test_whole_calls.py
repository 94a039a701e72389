"""Time limits and Ctrl-C cover the work before a search. A count of work stands in for time."""

import itertools
import math
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import ugm_solver as ugm
from ugm_solver import Problem
from ugm_solver._input import pace
from ugm_solver._running import deadline


class Work:
    """A clock that only the tests' own functions advance."""

    def __init__(self):
        self.done = 0

    def costing(self, value):
        def cost(*_):
            self.done += 1
            return value

        return cost


@pytest.fixture
def work(monkeypatch):
    counter = Work()
    monkeypatch.setattr(deadline, "clock", lambda: counter.done)
    return counter


@pytest.fixture
def ticking(monkeypatch):
    """Each look at the clock takes a second."""
    monkeypatch.setattr(deadline, "clock", itertools.count().__next__)


def named_path(size):
    graph = nx.path_graph(size)
    nx.set_node_attributes(graph, {node: node for node in graph}, "name")
    nx.set_edge_attributes(graph, {edge: edge for edge in graph.edges}, "name")
    return graph


ONE, TWO = named_path(30), named_path(31)


@pytest.mark.parametrize("name", ["node_match", "edge_match", "node_subst_cost", "edge_subst_cost"])
def test_pricing_ends_at_the_limit(work, name):
    result = ugm.graph_edit_distance(ONE, TWO, timeout=50, **{name: work.costing(1)})
    assert (work.done, result.seconds, result.status) == (50, 50, "time_limit")
    assert result.lower_bound <= 2
    assert result.distance == sum(edit.cost for edit in result.edits) == 120


def test_no_edits_are_known_before_deletions_are_priced(work):
    result = ugm.graph_edit_distance(ONE, TWO, node_del_cost=work.costing(1), timeout=5)
    assert (work.done, result.distance, result.edits) == (5, math.inf, [])


@pytest.mark.parametrize("start", ["initial", "fixed"])
def test_a_start_is_kept_when_pricing_ends(work, start):
    kept = {node: node for node in ONE}
    result = ugm.graph_edit_distance(ONE, TWO, work.costing(True), timeout=50, **{start: kept})
    assert (result.distance, result.mapping) == (2, kept)


def test_ctrl_c_while_pricing_has_a_result():
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        ugm.common_subgraph(ONE, TWO, interrupt)
    assert (caught.value.result.status, caught.value.result.upper_bound) == ("stopped", 29)


def test_seconds_include_the_pricing(work):
    seen = []
    result = ugm.graph_edit_distance(ONE, TWO, work.costing(True), callback=seen.append)
    assert (result.status, result.seconds) == ("optimal", 930)
    assert seen[0].seconds >= 930


def test_a_matrix_prices_in_the_time_of_its_pairs(work):
    result = ugm.edit_distances([ONE], [TWO] * 2, node_match=work.costing(True), timeout=50)
    assert (work.done, result.status, result.seconds.sum()) == (100, "time_limit", 100)
    result = ugm.edit_distances([ONE], [TWO] * 2, node_match=work.costing(True), timeout=500)
    assert result.status == "optimal"
    assert result.seconds.sum() >= 930


def test_parallel_edges_are_priced_within_the_limit(ticking):
    graph = nx.MultiGraph([(k, k + 1, {"w": w}) for k in range(60) for w in (k, -k)])
    result = ugm.graph_edit_distance(graph, graph.subgraph(range(60)), edge_match="w", timeout=3)
    assert result.status == "time_limit"
    assert result.seconds < 10


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    ring = np.roll(np.eye(500), 1, 0)
    Problem.from_qap(ring, ring).write(folder / "a.dat")
    Problem(np.ones((300, 300)), unmatched_cost=0).write(folder / "a.dd")
    text = (folder / "a.dd").read_text()
    (folder / "many.dd").write_text("".join(f"gm {ij}\n{text}" for ij in ("0 1", "0 2", "1 2")))
    return folder


@pytest.mark.parametrize(("name", "size"), [("a.dd", 300), ("a.dat", 500), (None, 2000)])
def test_reading_ends_at_the_limit(ticking, large, name, size):
    costs = large / name if name else np.broadcast_to(np.float32(1), (size, size))
    for result in ugm.solve(costs, time_limit=2), *ugm.solve_batch([costs], time_limit=2):
        assert (result.status, result.energy) == ("time_limit", math.inf)
        assert (result.labels.tolist(), result.shape) == ([-1] * size, (size, size))
        assert 2 <= result.seconds == result.history[-1, 0] < 5


def test_seconds_include_the_reading(ticking, large):
    result = ugm.solve(large / "a.dd", time_limit=1000)
    assert result.status == "optimal"
    assert 5 < result.history[0, 0] <= result.seconds


def test_several_graphs_are_read_within_the_limit(ticking, large):
    result = ugm.solve_multi(large / "many.dd", time_limit=2)
    assert (result.status, result.energy) == ("time_limit", math.inf)


def test_scipys_answer_is_a_permutation_even_without_time(ticking):
    A = np.ones((1000, 1000))
    found = ugm.quadratic_assignment(A, A, time_limit=1, options={"partial_match": [[0, 1]]})
    assert (found.status, found.fun, found.bound) == ("time_limit", 1e6, -math.inf)
    assert found.col_ind[:3].tolist() == [1, 0, 2]


SIDE = 1800
ONES = np.broadcast_to(1.0, (SIDE, SIDE))
CHAIN = {(k, k + 1): range(200) for k in range(30)}


@pytest.mark.parametrize(
    "call",
    [
        lambda: Problem(np.ones((SIDE, SIDE))),
        lambda: Problem(ONES),
        lambda: Problem([[1] * SIDE] * SIDE),
        lambda: Problem.from_qap(*np.ones((2, 700, 700))),
        lambda: Problem(np.ones((2, SIDE)), [[0, 1], [1, 0]], np.ones((2, SIDE, SIDE))),
        lambda: Problem.from_affinity(ONES, 30, 60),
        lambda: ugm.linear_sum_assignment(ONES, maximize=True),
        lambda: ugm.synchronise(CHAIN, [200] * 31),
    ],
)
def test_long_work_returns_to_python_again_and_again(call):
    """That is where Ctrl-C is heard."""
    returns = itertools.count(1)

    def interrupt():
        if next(returns) == 3:
            raise KeyboardInterrupt

    token = pace.time_check.set(interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        pace.time_check.reset(token)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_running_out_of_memory_keeps_the_best_answer():
    code = """
import resource, networkx as nx, ugm_solver as ugm
few, many = nx.empty_graph(6000), nx.path_graph(3000)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 80_000_000,) * 2)
few.add_edge(0, 1)
assert ugm.graph_edit_distance(few, few.copy(), threads=1).distance == 0
try:
    ugm.graph_edit_distance(many, many, initial={0: 0, 1: 1}, method="amp", threads=1)
except MemoryError as error:
    print(error, error.result.distance)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "out of memory" in done.stdout
    assert done.stdout.split()[-1] == "11992.0"
