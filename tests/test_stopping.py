"""Giving up on a proof that is out of reach, and the estimate of one."""

import math

import networkx as nx
import numpy as np
import pytest

from bench import files
from problems import hard_problem
from ugm_solver import Problem, Stats, common_subgraph, solve

DEFAULT_WORK = 6e9


def dense(n, seed=0):
    return Problem.from_qap(*np.random.default_rng(seed).random((2, n, n)))


def unrelated(nodes, edges):
    return [nx.gnm_random_graph(nodes, edges, seed=seed) for seed in (1, 2)]


def foreseen_work(result):
    return result.stats.work * result.stats.proof_seconds / result.seconds


@pytest.mark.parametrize("problem", [dense(30), hard_problem(30)], ids=["dense QAP", "tables"])
def test_it_gives_up_alike_on_any_number_of_threads(problem):
    one, more = (solve(problem, threads=threads) for threads in (1, 3))
    assert one.status == "iteration_limit"
    assert one.stats.work == more.stats.work < DEFAULT_WORK / 5
    assert (one.labels.tolist(), one.lower_bound) == (more.labels.tolist(), more.lower_bound)
    assert foreseen_work(one) > 100 * DEFAULT_WORK


@pytest.mark.parametrize("seed", range(4))
def test_a_young_tree_that_seems_endless_gets_a_trial(shared, seed):
    qap = files.load(shared("data/instances/qaplib/tai20b.dat")).renumbered(seed)[0]
    result = solve(qap.problem())
    assert (result.status, result.energy) == ("optimal", 122455319)


def test_a_limit_is_used_in_full_and_goes_on_from_the_default():
    problem = dense(30)
    default = solve(problem, threads=1)
    longer = solve(problem, threads=1, max_iterations=default.iterations + 100)
    assert longer.iterations == default.iterations + 100
    assert default.lower_bound <= longer.lower_bound < longer.energy <= default.energy

    def far_enough(progress):
        return progress.iterations > longer.iterations

    assert solve(problem, threads=1, time_limit=math.inf, callback=far_enough).status == "stopped"


def test_a_saved_search_does_not_give_up(tmp_path):
    problem = dense(30)
    most = solve(problem).iterations + 100
    saved = solve(problem, checkpoint=tmp_path / "saved", callback=lambda p: p.iterations > most)
    assert saved.status == "stopped"


def test_it_gives_up_on_unrelated_graphs_with_a_good_matching():
    """Without belief propagation, the whole default work finds 196 common edges."""
    result = common_subgraph(*unrelated(200, 300))
    assert result.status == "iteration_limit"
    assert result.stats.work < DEFAULT_WORK / 4
    assert len(result.edges) >= 198


def test_it_gives_up_on_an_induced_subgraph():
    result = common_subgraph(*unrelated(60, 120), induced=True)
    assert result.status == "iteration_limit"
    assert result.stats.work < DEFAULT_WORK / 4


def test_the_estimate_is_near_the_proof():
    problem = dense(16, seed=1)
    proof = solve(problem)
    assert (proof.status, proof.stats.proof_seconds) == ("optimal", None)
    early = solve(problem, max_iterations=proof.iterations // 5)
    assert 1 / 3 < foreseen_work(early) / proof.stats.work < 3


def test_verbose_shows_the_estimate(capsys):
    solve(dense(30), verbose=True)
    assert "a proof needs over a year" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (0.0123, "about 0.012 s"),
        (1234, "about 1200 s"),
        (9000, "about 2.5 h"),
        (1e6, "about 12 days"),
    ],
)
def test_estimates_in_words(seconds, words):
    assert str(Stats(proof_seconds=seconds)) == f"a proof needs {words}"
