"""Compares `solve_multi` with pylibmgm on .dd files of several graphs, on one thread each."""

import argparse
import math
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pylibmgm

from ugm_solver import Problem, read_multi, solve_multi

from .instance import Indices
from .tables import duration, markdown

Problems = dict[tuple[int, int], Problem]
SEEDS = range(5)


def _peer(problems: Problems) -> "pylibmgm.MgmModel":
    """It reads only plain files."""
    with tempfile.TemporaryDirectory() as folder:
        blocks, path = [], Path(folder, "graphs.dd")
        for (i, j), problem in problems.items():
            problem.write(path)
            blocks.append(f"gm {i} {j}\n{path.read_text()}")
        path.write_text("".join(blocks))
        return pylibmgm.io.parse_dd_file(path)


def _agreed_energy(
    problems: Problems, matchings: dict[tuple[int, int], Indices], said: float
) -> float:
    energy = math.fsum(problem.energy(matchings[key]) for key, problem in problems.items())
    if not math.isclose(energy, said, rel_tol=1e-9):
        raise ValueError(f"the two programs read the file differently: {energy} against {said}")
    return energy


def _cell(runs: list[tuple[float, float]]) -> str:
    energies, seconds = zip(*runs, strict=True)
    return f"{min(energies):.4f} / {max(energies):.4f} / {duration(median(seconds))}"


def _row(path: Path) -> list[str]:
    problems = read_multi(path)
    model, ours, theirs = _peer(problems), [], []
    for seed in SEEDS:
        result = solve_multi(problems, seed=seed, threads=1)
        ours.append((result.energy, result.seconds))
        pylibmgm.QAPSolver.libmpopt_seed = seed + 1
        start = time.perf_counter()
        solution = pylibmgm.solver.solve_mgm(model, pylibmgm.solver.OptimizationLevel.EXHAUSTIVE)
        seconds = time.perf_counter() - start
        matchings = {key: np.array(labels) for key, labels in solution.labeling().items()}
        theirs.append((_agreed_energy(problems, matchings, solution.evaluate()), seconds))
    return [path.name, _cell(ours), _cell(theirs), f"{result.lower_bound:.4f}", result.status]


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.multigraph", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    pylibmgm.omp_set_num_threads(1)
    print(f"Best energy / worst energy / median time, of {len(SEEDS)} seeds:\n")
    header = ["file", "ours", "pylibmgm", "our bound", "status"]
    print(markdown(header, map(_row, parser.parse_args().files)))


if __name__ == "__main__":
    main()
