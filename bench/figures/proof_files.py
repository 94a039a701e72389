"""Writing proofs and checking them, in CPU time on one thread, with no limit given."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from ugm_solver import check, graph_edit_distance, read, solve

from ..graphs import load_pairs
from .measuring import Bench, Figure, count, cpu_timed, require, times

# A problem's file, or None if the solve writes it, and that solve.
_Job = tuple[Path | None, Callable[..., Any]]


def _checked(problem: str, proof: str) -> tuple[float, float]:
    return check.verify(check.read_problem(problem), check.lines_of(proof))


def _figures(name: str, jobs: Iterable[_Job]) -> Iterator[Figure]:
    """Writing includes the solve. Checking includes reading both files."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        proof = Path(folder, "proof")
        for problem, job in jobs:
            writing, result = cpu_timed(partial(job, proof=proof, threads=1))
            checking, (_, bound) = cpu_timed(
                partial(_checked, str(problem or f"{proof}.dd"), str(proof))
            )
            require(bound == result.lower_bound, f"a proof of {name} has another bound")
            rows.append((result.status == "optimal", writing, checking, proof.stat().st_size))
    optimal, writings, checkings, sizes = zip(*rows, strict=True)
    yield count(f"{name}: optimum verified", optimal)
    yield from times(f"{name}: writing", writings)
    yield from times(f"{name}: checking", checkings)
    yield Figure(f"{name}: median size", round(median(sizes) / 1e3, 1), "kB")
    yield Figure(f"{name}: largest size", round(max(sizes) / 1e3, 1), "kB")


def _of_files(paths: Iterable[Path]) -> Iterator[_Job]:
    return ((path, partial(solve, read(path))) for path in paths)


def proof_files(bench: Bench) -> Iterator[Figure]:
    """Checkable proofs of the vision instances, molecules and QAPLIB up to n = 14."""
    for family in "hotel", "house-dense", "house-sparse", "car", "motor":
        yield from _figures(family, _of_files(bench.paths(family)))
    pairs = [
        partial(graph_edit_distance, pair.graph1, pair.graph2, **pair.costs.arguments())
        for name in ("aids", "muta", "mao", "pah")
        for pair in load_pairs(bench.path("graphs/ged"), name)
        if min(len(pair.graph1), len(pair.graph2)) >= 21 and pair.size <= 40
    ]
    yield from _figures("molecules of 21 to 40 atoms", ((None, pair) for pair in pairs))
    paths = bench.paths("qaplib") + bench.paths("qaplib-more")
    yield from _figures("QAPLIB up to 14", _of_files(p for p in paths if read(p).shape[0] <= 14))


def large_proof_files(bench: Bench) -> Iterator[Figure]:
    """The same for worms-like."""
    yield from _figures("worms-like", _of_files(bench.paths("worms-like")))


MEASUREMENTS = proof_files, large_proof_files
