"""`solve_batch` and `edit_distances` on executors, a real Dask cluster among them."""

import math
import multiprocessing
import os
import re
import signal
import threading
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from graphs import KINDS, random_graph
from problems import sparse_terms
from ugm_solver import InfeasibleError, Problem, edit_distances, solve_batch
from ugm_solver._graphs import block
from ugm_solver._running import chunks

PROBLEMS = [
    *(sparse_terms(seed, 15, 5, 6).problem() for seed in range(20)),
    *(Problem.from_qap(*np.random.default_rng(seed).random((2, 6, 6))) for seed in range(4)),
    np.eye(3),
    np.zeros((0, 0)),
]
PATHS = [nx.path_graph(size) for size in range(1, 9)]


def answers(results):
    return [(r.labels.tolist(), r.energy, r.lower_bound, r.status, r.iterations) for r in results]


def matrices(result):
    return result.distance.tolist(), result.lower_bound.tolist(), result.proven.tolist()


class Recorder(Executor):
    """Runs each chunk at once, but leaves those numbered in `late` waiting."""

    def __init__(self, late=()):
        self.futures, self._late = [], late

    def submit(self, function, *arguments):
        self.futures.append(future := Future())
        if len(self.futures) - 1 not in self._late:
            try:
                future.set_result(function(*arguments))
            except BaseException as error:
                future.set_exception(error)
        return future


@pytest.mark.parametrize(("chunksize", "chunks"), [(None, 26), (4, 7), (100, 1)])
def test_chunks_give_the_answers_of_threads(chunksize, chunks):
    executor = Recorder()
    results = solve_batch(iter(PROBLEMS), executor=executor, chunksize=chunksize, seed=3)
    assert answers(results) == answers(solve_batch(PROBLEMS, seed=3))
    assert len(executor.futures) == chunks
    assert solve_batch([], executor=executor) == []


@pytest.mark.parametrize("chunksize", [1, 5, 1000])
@pytest.mark.parametrize("kinds_in_a_block", [6, 1000])
@pytest.mark.parametrize("kind", KINDS[1:3])
def test_tiles_give_the_matrix_of_threads(kind, kinds_in_a_block, chunksize, monkeypatch):
    monkeypatch.setattr(block, "_MAX_KINDS", kinds_in_a_block)
    rng = np.random.default_rng(0)
    graphs = [random_graph(rng, kind) for _ in range(7)]
    for graph in graphs:
        graph.add_nodes_from(["root", "leaf"], label="a", size=1)
    for sides, arguments in (
        ([graphs], {"node_match": lambda a, b: a == b, "edge_match": "size"}),
        ([graphs], {"edge_del_cost": 3, "roots": ("root", "leaf"), "max_iterations": 1}),
        ([graphs[:2], graphs[2:]], {"node_match": "label", "upper_bound": 3}),
        ([graphs, []], {}),
    ):
        spread = edit_distances(*sides, executor=Recorder(), chunksize=chunksize, **arguments)
        assert matrices(spread) == matrices(edit_distances(*sides, **arguments))


def test_a_symmetric_matrix_sends_half_of_its_tiles():
    edit_distances(PATHS, executor=(executor := Recorder()), chunksize=4)
    assert len(executor.futures) == 4 * 5 // 2


@pytest.mark.parametrize("limit", ["_MAX_PENDING", "_MAX_PENDING_BYTES"])
def test_few_chunks_are_under_way(limit, monkeypatch):
    class Counting(ThreadPoolExecutor):
        def submit(self, *arguments):
            assert all(future.done() for future in futures)
            futures.append(super().submit(*arguments))
            return futures[-1]

    futures = []
    monkeypatch.setattr(chunks, limit, 1)
    with Counting(2) as executor:
        assert answers(solve_batch(PROBLEMS, executor=executor)) == answers(solve_batch(PROBLEMS))


@pytest.mark.parametrize("executor", [None, Recorder()])
def test_a_progress_bar_on_request(executor, capsys, monkeypatch):
    monkeypatch.setattr(block, "_MAX_KINDS", 1)
    solve_batch(PROBLEMS, executor=executor)
    assert capsys.readouterr() == ("", "")
    solve_batch(PROBLEMS, executor=executor, progress=True)
    assert "26/26" in capsys.readouterr().err.split("\r")[-1]
    edit_distances(PATHS, executor=executor, progress=True)
    assert "64/64" in capsys.readouterr().err.split("\r")[-1]


def test_the_bar_moves_while_threads_work(capsys):
    hard = Problem.from_qap(*np.random.default_rng(0).random((2, 40, 40)))
    solve_batch([np.eye(2), hard], threads=1, time_limit=0.4, progress=True)
    assert "1/2" in capsys.readouterr().err
    graphs = [nx.gnm_random_graph(30, 90, seed) for seed in range(2)]
    edit_distances([PATHS[0], *graphs], threads=1, timeout=0.4, progress=True)
    assert re.search(r"[1-6]/9", capsys.readouterr().err)


@pytest.mark.parametrize("on_executor", [False, True])
def test_an_error_names_its_problem_and_keeps_the_results_so_far(on_executor):
    where = {"executor": Recorder(late=[1]), "chunksize": 2} if on_executor else {"threads": 1}
    with pytest.raises(InfeasibleError, match=r"problems\[5\]") as caught:
        solve_batch([[[k]] for k in (0, 1, 2, 3, 4, math.inf, 6)], **where)
    energies = [result and result.energy for result in caught.value.result]
    assert energies == [0, 1, *([None] * 3 if on_executor else [2, 3, 4]), None, None]


def test_ctrl_c_cancels_the_rest():
    executor = Recorder(late=range(2, 10))
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt) as caught:
        edit_distances(PATHS, executor=executor, chunksize=4)
    timer.join()
    assert all(future.cancelled() for future in executor.futures[2:])
    assert caught.value.result.distance[3].tolist() == [6, 4, *[math.inf] * 6]
    assert caught.value.result.status == "stopped"


def test_workers_read_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PROBLEMS[0].write("good.dd")
    Path("bad.dd").write_text("p 1 1 1 0\na 0 0 0 x\n")
    (result,) = solve_batch(["good.dd"], executor=Recorder())
    assert result.energy == solve_batch(PROBLEMS[:1])[0].energy
    with pytest.raises(ValueError, match=r"bad\.dd: line 2.*problems\[1\]") as caught:
        solve_batch(["good.dd", Path("bad.dd")], executor=Recorder())
    assert caught.value.result[0].energy == result.energy


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"executor": 4}, "executor must be a concurrent.futures.Executor"),
        ({"executor": ProcessPoolExecutor}, r"such as ProcessPoolExecutor\(\)"),
        ({"chunksize": 0}, "chunksize must be an integer"),
        ({"chunksize": 1.5}, "chunksize must be an integer"),
        ({"threads": 0}, "threads must be"),
        ({"tolerance": 2}, "tolerance is relative"),
        ({"callback": 1}, "callback must be callable"),
    ],
)
def test_bad_arguments_send_nothing(arguments, message):
    executor = Recorder()
    for run, items in (solve_batch, PROBLEMS), (edit_distances, PATHS):
        with pytest.raises(ValueError, match=message):
            run(items, **{"executor": executor} | arguments)
    assert not executor.futures


def die_above(energy, progress):
    if energy < progress.energy < math.inf:
        os._exit(1)


def test_a_broken_pool_of_processes_keeps_the_results_so_far():
    problems = [np.full((2, 2), k) for k in (1, 2, 500, 4)]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert answers(solve_batch(PROBLEMS, executor=pool)) == answers(solve_batch(PROBLEMS))
        assert matrices(edit_distances(PATHS, executor=pool)) == matrices(edit_distances(PATHS))
        with pytest.raises(BrokenProcessPool) as caught:
            solve_batch(problems, executor=pool, callback=partial(die_above, 100))
    assert [result and result.energy for result in caught.value.result] == [2, 4, None, None]


def test_a_pool_of_processes_gets_few_chunks_ahead_and_none_is_cancelled():
    """Either would keep a broken pool from ending its workers, and the program from exiting."""

    class Dying(Recorder, ProcessPoolExecutor):
        def submit(self, *arguments):
            future = super().submit(*arguments)
            if len(self.futures) == 1:
                threading.Timer(0.1, future.set_exception, [BrokenProcessPool()]).start()
            return future

    pool = Dying(late=range(100))
    with pytest.raises(BrokenProcessPool):
        solve_batch([[[1]]] * 100, executor=pool, chunksize=1)
    assert len(pool.futures) <= 3
    assert not any(future.cancelled() for future in pool.futures)


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    import dask

    # On a busy machine a killed worker is slow to return. If none does, fail rather than wait.
    patience = {
        "distributed.deploy.lost-worker-timeout": "120s",
        "distributed.scheduler.no-workers-timeout": "120s",
    }
    with (
        dask.config.set(patience),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def killing_once(marker, energy):
    """A callback that kills the first worker to see so high an energy, in mid-solve."""

    def callback(progress):
        if energy < progress.energy < math.inf:
            try:
                marker.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    return callback


def test_dask_loses_no_result_with_a_worker(client, tmp_path):
    problems = [*PROBLEMS, np.full((2, 2), 1e6), *PROBLEMS]
    callback = killing_once(tmp_path / "killed", 1e6)
    results = solve_batch(problems, executor=client.get_executor(), callback=callback)
    assert (tmp_path / "killed").exists()
    assert answers(results) == answers(solve_batch(problems))


def test_dask_loses_no_distance_with_a_worker(client, tmp_path):
    graphs = [*PATHS, nx.complete_graph(9), *PATHS]
    callback = killing_once(tmp_path / "killed", 30)
    result = edit_distances(graphs, executor=client.get_executor(), chunksize=9, callback=callback)
    assert (tmp_path / "killed").exists()
    assert matrices(result) == matrices(edit_distances(graphs))
    assert result.status == "optimal"


def test_dask_hands_back_an_error_and_works_on(client):
    with pytest.raises(InfeasibleError, match=r"problems\[3\]"):
        solve_batch([*PROBLEMS[:3], [[math.inf]], *PROBLEMS], executor=client.get_executor())
    assert answers(solve_batch(PROBLEMS, executor=client)) == answers(solve_batch(PROBLEMS))


def test_the_manuals_example_of_a_failure():
    page = (Path(__file__).parents[1] / "docs/cluster.md").read_text("utf-8")
    names = {"executor": Recorder(), "problems": [[[1]], [[math.inf]]]}
    exec(re.findall(r"(?s)```python\n(.*?)```", page)[-1], names)
    assert [result and result.energy for result in names["results"]] == [1, None]
