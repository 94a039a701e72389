"""Limits, callbacks, Ctrl-C, seeds and threads."""

import math
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from problems import hard_problem, sparse_terms
from ugm_solver import InfeasibleError, Problem, solve, solve_batch


def answer(result):
    return result.labels.tolist(), result.energy, result.lower_bound, result.iterations


@pytest.mark.parametrize("method", ["auto", "gm", "amcf", "amp", "two-sided"])
@pytest.mark.parametrize("branch", [True, False])
def test_limits(method, branch):
    problem = hard_problem()
    timed = solve(problem, method=method, branch=branch, time_limit=0.05)
    assert timed.status == "time_limit"
    assert timed.lower_bound < timed.energy
    counted = solve(problem, method=method, branch=branch, max_iterations=7)
    assert (counted.status, counted.iterations) == ("iteration_limit", 7)
    assert counted.lower_bound < counted.energy == problem.energy(counted.labels)


def test_no_time_at_all():
    result = solve(hard_problem(), time_limit=0)
    assert (result.status, result.energy) == ("time_limit", math.inf)


def test_history_only_improves():
    result = solve(hard_problem(9))
    steps = np.diff(result.history[np.isfinite(result.history).all(1)], axis=0)
    assert (steps * [1, 1, -1] >= 0).all()
    assert tuple(result.history[-1]) == (result.seconds, result.lower_bound, result.energy)


def test_callback_stops():
    seen = []

    def watch(progress):
        seen.append(progress)
        return progress.iterations >= 5

    result = solve(hard_problem(), callback=watch, time_limit=math.inf)
    assert result.status == "stopped"
    assert (result.energy, result.gap) == (seen[-1].energy, seen[-1].gap)


def test_callback_errors_reach_the_caller():
    with pytest.raises(ZeroDivisionError):
        solve(hard_problem(), callback=lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        solve_batch([hard_problem()] * 3, callback=lambda _: 1 / 0)


def test_silent_unless_verbose(capfd):
    solve(hard_problem(6))
    assert capfd.readouterr() == ("", "")
    solve(hard_problem(6), verbose=True)
    assert "optimal  energy" in capfd.readouterr().err


@pytest.mark.parametrize("kind", ["terms", "qap", "batch"])
def test_ctrl_c(kind):
    """The timer's thread can only run if the solve has released the interpreter lock."""
    problem = hard_problem()
    if kind == "qap":
        problem = Problem.from_qap(*np.random.default_rng(0).random((2, 40, 40)))
    run, costs = (solve_batch, [problem] * 5) if kind == "batch" else (solve, problem)
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt) as caught:
        run(costs, time_limit=math.inf)
    timer.join()
    if kind != "batch":
        assert caught.value.result.status == "stopped"
        assert caught.value.result.energy == problem.energy(caught.value.result.labels)
    assert solve([[1]]).energy == 1


def test_threads_and_batches_give_the_serial_answers():
    problems = [sparse_terms(seed, 15, 5, 6).problem() for seed in range(12)] * 2
    serial = [answer(solve(problem, seed=3)) for problem in problems]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda problem: answer(solve(problem, seed=3)), problems)) == serial
    for threads in None, 1, 5:
        assert list(map(answer, solve_batch(iter(problems), threads=threads, seed=3))) == serial


@pytest.mark.parametrize("method", ["amp", "two-sided", "qap"])
def test_a_tree_gives_the_same_answer_on_any_number_of_threads(method):
    problem, options = hard_problem(12), {"method": method, "max_iterations": 20_000}
    if method == "two-sided":
        options["max_iterations"] = 500
    if method == "qap":
        problem, options = Problem.from_qap(*np.random.default_rng(0).random((2, 14, 14))), {}
    first, *others = (answer(solve(problem, threads=k, **options)) for k in (1, 2, 5))
    assert others == [first, first]


def test_a_threaded_solve_leaves_no_thread_and_survives_a_fork():
    if sys.platform != "linux":
        pytest.skip("counting threads needs Linux")
    code = """
import os, numpy as np
from ugm_solver import Problem, solve
problem = Problem.from_qap(*np.random.default_rng(0).random((2, 14, 14)))
threads = len(os.listdir("/proc/self/task"))
energy = solve(problem, threads=2).energy
assert len(os.listdir("/proc/self/task")) <= threads + 1  # the kernel may list a joined one briefly
if (child := os.fork()) == 0:
    os._exit(solve(problem, threads=2).energy != energy)
assert os.waitpid(child, 0)[1] == 0
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2"])
def test_bad_threads(threads):
    with pytest.raises(ValueError, match="threads must be"):
        solve([[1]], threads=threads)


def test_seeds_differ():
    problem = hard_problem()
    assert len({solve(problem, seed=seed, max_iterations=20).energy for seed in range(4)}) > 1


def test_batch_errors_name_the_problem():
    assert solve_batch([]) == []
    with pytest.raises(ValueError, match=r"NaN.*problems\[1\]"):
        solve_batch([[[1]], [[math.nan]]])
    with pytest.raises(InfeasibleError, match=r"problems\[2\]"):
        solve_batch([[[1]], [[2]], [[math.inf]]])
