"""Several graphs: their files, and solves that are checked by enumeration."""

import itertools
import json
import math
import pickle
import signal
import threading
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from problems import random_terms
from ugm_solver import Problem, read, read_multi, solve, solve_multi
from ugm_solver.__main__ import main

SAMPLE = Path(__file__).parent / "samples" / "three_graphs.dd"


def random_pairs(seed, sizes):
    """Some pairs are missing or the other way round, and some matches are forbidden."""
    rng, pairs = np.random.default_rng(seed), {}
    for key in itertools.combinations(range(len(sizes)), 2):
        i, j = rng.permutation(key).tolist()
        if key[1] == key[0] + 1 or rng.random() < 0.7:
            pairs[i, j] = random_terms(rng.integers(2**32), n=sizes[i], m=sizes[j], partial=True)
            pairs[i, j].unmatched = rng.normal(size=sizes[i])
    return pairs


def consistent_labelings(sizes, used=0):
    """Each node joins an earlier graph's clique, or opens one."""
    if not sizes:
        yield []
        return
    for choice in itertools.product(range(-1, used), repeat=sizes[0]):
        if len(joined := [c for c in choice if c >= 0]) == len(set(joined)):
            fresh = itertools.count(used)
            labels = [c if c >= 0 else next(fresh) for c in choice]
            for rest in consistent_labelings(sizes[1:], used + choice.count(-1)):
                yield [labels, *rest]


def energy(problems, labels):
    def matched(own, other):
        return [other.index(c) if c >= 0 and c in other else -1 for c in own]

    return sum(
        p.energy(matched(list(labels[i]), list(labels[j]))) for (i, j), p in problems.items()
    )


def solved_and_optimum(seed, sizes):
    problems = {key: terms.problem() for key, terms in random_pairs(seed, sizes).items()}
    result = solve_multi(problems, threads=1)
    assert result.energy == pytest.approx(energy(problems, result.labels))
    assert result.energy == pytest.approx(
        sum(problem.energy(result.matching(*key)) for key, problem in problems.items())
    )
    return result, min(energy(problems, labels) for labels in consistent_labelings(sizes))


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.sampled_from([(3, 2), (3, 2, 3), (1, 3, 2), (2, 2, 1, 2)]))
def test_bounds_and_proofs_are_true(seed, sizes):
    result, optimum = solved_and_optimum(seed, sizes)
    assert result.lower_bound - 1e-12 <= optimum <= result.energy + 1e-12 < math.inf
    assert result.status == "stalled" or result.energy == pytest.approx(optimum)


def test_small_optima_are_nearly_always_found():
    found = [solved_and_optimum(seed, (3, 2, 3)) for seed in range(20)]
    assert sum(result.energy == pytest.approx(optimum) for result, optimum in found) >= 19


def test_the_sample():
    """Alone, graphs 1 and 2 would swap their nodes, which the other two pairs contradict."""
    result = pickle.loads(pickle.dumps(solve_multi(SAMPLE)))
    assert (result.energy, result.lower_bound, result.status) == (-10.5, -11.5, "stalled")
    assert result.matching(2, 1).tolist() == [0, 1]
    with pytest.raises(ValueError, match="3 pairs of graphs; use read_multi"):
        read(SAMPLE)


def test_large_sparse_graphs():
    n = 6000
    same = Problem(-scipy.sparse.identity(n), unmatched_cost=0)
    result = solve_multi(dict.fromkeys([(0, 1), (0, 2), (1, 2)], same))
    assert (result.status, result.energy) == ("optimal", -3 * n)


def test_no_seed_is_worse_than_pylibmgm(shared):
    problems = read_multi(
        shared("data/instances/multigraph/hotel_instance_1_nNodes_10_nGraphs_4.dd.xz")
    )
    assert max(solve_multi(problems, seed=seed).energy for seed in range(5)) < -13.866


def views(count, size=12, noise=0.01):
    """Node k of every view is the same point."""
    rng = np.random.default_rng(0)
    return rng.random((size, 2)) + rng.normal(0, noise, (count, size, 2))


def pairs_with_a_bad_one():
    """Graphs 0 and 3 were laid on each other in the wrong pose."""
    points = views(6)
    return {
        (i, j): Problem.from_points(
            points[i], 1 - points[j] if (i, j) == (0, 3) else points[j], motion="none", candidates=4
        )
        for i, j in itertools.combinations(range(6), 2)
    }


def test_a_badly_matched_pair_is_overruled():
    problems = pickle.loads(pickle.dumps(pairs_with_a_bad_one()))
    result = solve_multi(problems)
    assert all(result.matching(*key).tolist() == list(range(12)) for key in problems)
    assert result.overruled == ((0, 3),)
    assert result.lower_bound <= result.energy < math.inf

    strict = solve_multi(problems, veto=True)
    assert strict.overruled == ()
    assert result.energy < strict.energy == pytest.approx(energy(problems, strict.labels))


def test_an_overruled_match_costs_the_dearest_option():
    alike = Problem([[-10, 0], [0, -10]], unmatched_cost=0)
    unlike = Problem([[math.inf, 3], [-1, math.inf]], unmatched_cost=[1, 2])
    problems = {(0, 1): alike, (0, 2): alike, (1, 2): unlike}
    assert solve_multi(problems).energy == min(
        energy(problems, labels) for labels in consistent_labelings((2, 2, 2))
    )
    result = solve_multi(problems, veto=False)
    assert (result.energy, result.overruled) == (-40 + 3 + 2, ((1, 2),))


def test_many_graphs_beat_each_to_the_first_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    problems = {
        key: Problem(rng.normal(0, 0.6, (8, 8)) - np.eye(8) - 3, unmatched_cost=0)
        for key in itertools.combinations(range(40), 2)
    }
    star = [range(8), *(np.argsort(solve(problems[0, j]).labels) for j in range(1, 40))]
    one, two = (solve_multi(problems, threads=threads) for threads in (1, 3))
    assert one.energy == pytest.approx(energy(problems, [range(8)] * 40))
    assert one.energy < energy(problems, star)
    assert np.array_equal(one.labels, two.labels)


def test_a_chain_of_graphs_is_proven():
    chain = {(k + 1, k): random_pairs(k, (3, 3)).popitem()[1].problem() for k in range(30)}
    result = solve_multi(chain)
    assert result.status == "optimal"
    assert result.energy == pytest.approx(sum(solve(pair).energy for pair in chain.values()))


def test_networkx_graphs():
    graph = nx.gnm_random_graph(8, 13, seed=0)
    same = Problem.from_networkx(graph, graph, unmatched_cost=0)
    result = solve_multi(dict.fromkeys(itertools.combinations(range(3), 2), same))
    assert (result.energy, result.status) == (-3 * 13, "optimal")


def test_the_command_line(capsys):
    assert main([str(SAMPLE), "--json"]) == 0
    row = json.loads(capsys.readouterr().out)
    assert (row["energy"], row["labels"]) == (-10.5, [row["labels"][0]] * 3)
    assert main([str(SAMPLE)]) == 0
    assert "graph 2: " in capsys.readouterr().out
    assert main([str(SAMPLE), "--no-branch"]) == 1


def test_empty_graphs_and_no_time():
    assert solve_multi({}).labels == []
    empty = {(0, 1): Problem(np.zeros((0, 2))), (1, 3): Problem([[-1], [-2]], unmatched_cost=0)}
    assert [labels.tolist() for labels in solve_multi(empty).labels] == [[], [-1, 0], [], [0]]
    hurried = solve_multi(SAMPLE, time_limit=0)
    assert hurried.status == "time_limit"
    assert -math.inf < hurried.lower_bound <= -11.5 < hurried.energy <= 0


def test_ctrl_c_keeps_the_best_so_far():
    rng, edges = np.random.default_rng(0), list(itertools.combinations(range(25), 2))
    hard = Problem(-rng.random((25, 25)), edges, -rng.random((300, 25, 25)), unmatched_cost=0)
    problems = {(0, 1): hard, (1, 2): hard}
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt) as caught:
        solve_multi(problems, time_limit=1000)
    timer.join()
    result = caught.value.result
    assert (result.status, result.energy) == ("stopped", energy(problems, result.labels))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gm 0 2", "gm 1 0", "line 9: graphs 1 and 0 already have a problem"),
        ("gm 0 2", "gm 2 2", "line 9: graph 2 is matched with itself"),
        ("gm 0 2", "gm 0 500", "line 9: graph 500: the limit is 500"),
        ("gm 0 2", "gm 0", "line 9: the line is incomplete"),
        ("gm 0 2", "", "line 10: a second problem starts here, with no 'gm' line"),
        ("gm 0 1", "", "line 9: .*the first has no 'gm' line"),
        ("gm 0 2\np 2 2", "gm 0 2\np 3 2", "line 10: graph 0 has 3 nodes here, but 2 on line 2"),
        ("e 0 3 -0.5", "", "line 9: the file is truncated"),
        ("gm 1 2", "gm 1 3", "line 21: .*no problem for graphs 0 and 3"),
    ],
)
def test_faults_in_files(tmp_path, old, new, message):
    (tmp_path / "a.dd").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(ValueError, match=rf"a\.dd: {message}"):
        read_multi(tmp_path / "a.dd")


FREE = Problem(np.eye(2, 3), unmatched_cost=0)


@pytest.mark.parametrize(
    ("problems", "message"),
    [
        ([FREE], "must be a path, or map"),
        ({(0, 1): np.eye(2)}, "to a Problem"),
        ({(0, 1): FREE, (1, 0): FREE}, "two different graphs once"),
        ({(0, 1): FREE, (1, 2): FREE}, "graph 1 has 2 nodes .* but 3"),
        ({(0, -1): FREE}, "numbered from 0"),
        ({(0, 1): Problem(np.eye(2))}, "needs a finite unmatched_cost"),
        ({(0, 1): Problem(np.eye(3, 2))}, "needs a finite unmatched_cost"),
        (
            {(0, 1): Problem.from_networks(np.eye(2), [[0]], unmatched_cost=[0, math.inf])},
            "needs a finite unmatched_cost",
        ),
    ],
)
def test_errors_name_the_cause(problems, message):
    with pytest.raises(ValueError, match=message):
        solve_multi(problems)
