"""Every entry point checks its limit before it copies."""

import tracemalloc

import numpy as np
import pytest

import ugm_solver as ugm
from ugm_solver import Problem
from ugm_solver._input import convert

SIDE = 15_000
SMALL = np.zeros((2, 2))
EDGES = np.zeros((SIDE, 2), int)

ENTRY_POINTS = {
    "solve": ugm.solve,
    "solve_batch": lambda view: ugm.solve_batch([view]),
    "a tensor": lambda view: ugm.solve(view.reshape(100, 150, 100, 150)),
    "initial": lambda view: ugm.solve(SMALL, initial=view),
    "Problem": Problem,
    "pairwise": lambda view: Problem(np.zeros((2, SIDE)), [[0, 1]], view[None]),
    "a list of tables": lambda view: Problem(np.zeros((2, SIDE)), [[0, 1]], [view]),
    "unmatched_cost": lambda view: Problem(SMALL, unmatched_cost=view),
    "from_terms": Problem.from_terms,
    "from_graphs": lambda view: Problem.from_graphs(SMALL, EDGES, EDGES, view),
    "from_qap": lambda view: Problem.from_qap(view, view),
    "from_affinity": lambda view: Problem.from_affinity(view, 100, 150),
    "a batch of affinities": lambda view: Problem.from_affinity([view], 100, 150),
    "from_points": lambda view: Problem.from_points(view, view),
    "linear_sum_assignment": lambda view: ugm.linear_sum_assignment(view, maximize=True),
    "quadratic_assignment": lambda view: ugm.quadratic_assignment(
        view, view, options={"maximize": True}
    ),
    "synchronise": lambda view: ugm.synchronise({(0, 1): view}, [SIDE, SIDE], universe=1),
}


def refused_without_a_copy(call, view):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="the limit is"):
            call(view)
        return tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("value", [0.0, np.int8(1), np.array(1, object)], ids=repr)
@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_a_broadcast_view(name, value):
    assert refused_without_a_copy(ENTRY_POINTS[name], np.broadcast_to(value, (SIDE, SIDE)))


def test_tensors(monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(convert, "_from_tensor", pytest.fail)  # torch's memory is not traced
    empty = torch.zeros((SIDE, SIDE), layout=torch.sparse_coo)
    for view in torch.ones(1, dtype=torch.bfloat16).expand(SIDE, SIDE), empty:
        assert refused_without_a_copy(ugm.solve, view)
        assert refused_without_a_copy(ENTRY_POINTS["a batch of affinities"], view)


@pytest.mark.parametrize(
    "name",
    [
        "solve",
        "Problem",
        "pairwise",
        "from_graphs",
        "from_qap",
        "from_affinity",
        "linear_sum_assignment",
        "quadratic_assignment",
    ],
)
def test_a_view_of_overlapping_rows(name):
    """To the checks this is an ordinary array, which only needs converting."""
    rows = np.lib.stride_tricks.sliding_window_view(np.ones(2 * SIDE - 1, bool), SIDE)
    assert refused_without_a_copy(ENTRY_POINTS[name], rows)
