"""Compares the solver's counted work with the clock, to fit its `spend` formulas again.

It builds an extension that logs the work of each call site, solves seeded problems with it, and
prints the nanoseconds that a unit of each site's work took.
"""

import argparse
import importlib.util
import os
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

ROOT = Path(__file__).resolve().parents[1]


class Window(NamedTuple):
    """About a millisecond of a solve: one line of the log that cpp/core/call_site.cpp writes."""

    nanoseconds: float
    calls: int
    work: Counter[str]  # by file and line

    @classmethod
    def parse(cls, line: str) -> "Window":
        nanoseconds, calls, *fields = line.split("\t")
        work = Counter[str]()
        for site, amount in zip(fields[::2], fields[1::2], strict=True):
            work[site.rpartition("cpp/")[2]] += int(amount)
        return cls(float(nanoseconds), int(calls), work)


class Fit(NamedTuple):
    site: str
    share: float  # of all counted work
    factor: float  # nanoseconds per unit
    halves: tuple[float, float]  # the same, from every other window


def fit(windows: list[Window]) -> list[Fit]:
    """By non-negative least squares. A further factor, per call, takes the logging's own time."""
    sites = sorted({site for window in windows for site in window.work})
    work = np.array([[window.work[site] for site in sites] for window in windows], float)
    rows = np.c_[work, [window.calls for window in windows]]
    times = np.array([window.nanoseconds for window in windows])
    weights = 1 / np.sqrt(work.sum(1))  # a long window has more noise
    rows, times = rows * weights[:, None], times * weights
    whole, even, odd = (
        nnls(rows[part], times[part], maxiter=100 * len(sites))[0]
        for part in (np.s_[:], np.s_[::2], np.s_[1::2])
    )
    shares = work.sum(0) / work.sum()
    return [Fit(sites[k], shares[k], whole[k], (even[k], odd[k])) for k in np.argsort(-shares)]


def load_logging_extension(folder: Path) -> None:
    """Builds it, and puts it in the place of the installed one."""
    import pybind11

    settings = [
        "UGM_LOG_WORK=ON",
        "CMAKE_BUILD_TYPE=Release",
        f"Python_EXECUTABLE={sys.executable}",
    ]
    settings.append(f"pybind11_DIR={pybind11.get_cmake_dir()}")
    for arguments in (
        ["-S", str(ROOT), "-B", str(folder), *(f"-D{setting}" for setting in settings)],
        ["--build", str(folder), "--target", "_core", "--parallel", str(os.cpu_count() or 1)],
    ):
        subprocess.run(["cmake", *arguments], check=True, stdout=sys.stderr)
    path = folder / f"_core{sysconfig.get_config_var('EXT_SUFFIX')}"
    spec = importlib.util.spec_from_file_location("ugm_solver._core", path)
    assert spec
    assert spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])


def solves(seed: int) -> Iterator[Callable[..., object]]:
    """Problems for every engine of `solve`."""
    from ugm_solver import Problem, solve  # only once the extension is in place

    from . import generate, networks

    rng = np.random.default_rng(seed)
    for instance in (
        generate.keypoints(seed),
        generate.universe(seed),
        generate.cells(seed, 558, 36),
    ):
        problem = instance.problem()
        for method in "auto", "two-sided", "amcf", "gm":
            yield partial(solve, problem, method=method)
    for size in 16, 40, 300:
        yield partial(solve, Problem.from_qap(*rng.integers(100, size=(2, size, size))))
    for size in 30, 400:
        one, two = np.triu(rng.random((2, size, size)) < 5 / size, 1).astype(float)
        problem = Problem.from_qap(-one - one.T, two + two.T)
        for method in ("auto", "amp") if size < 100 else ("auto",):
            yield partial(solve, problem, method=method)
    yield partial(solve, networks.shuffled_copy(5000, 25000, seed).problem())
    yield partial(solve, Problem(rng.random((2000, 2000))))


def record(seeds: int, seconds: float) -> list[Window]:
    windows: list[Window] = []
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        os.environ["UGM_WORK_LOG"] = str(log)
        for seed in range(seeds):
            for run in solves(seed):
                log.write_text("")
                run(threads=1, time_limit=seconds)
                lines = log.read_text().splitlines()
                windows += map(Window.parse, lines[1:])  # the first began before this solve
    return windows


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.work", description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default=ROOT / "build/work", metavar="DIR")
    add("--seeds", type=int, default=2, metavar="N", help="problems of each kind (default: 2)")
    add("--time-limit", type=float, default=1, metavar="S", help="per solve (default: 1)")
    args = parser.parse_args()
    if args.seeds < 1 or not args.time_limit > 0:
        parser.error("--seeds and --time-limit must be positive")
    load_logging_extension(args.build)
    windows = record(args.seeds, args.time_limit)
    if len(windows) < 2:
        parser.error("too little was logged; raise --time-limit")
    fits = fit(windows)
    mean = sum(each.share * each.factor for each in fits)
    print(f"{len(windows)} windows, with a mean of {mean:.2f} ns per unit")
    print(f"{'site':48}{'share':>7}{'ns/unit':>9}{'in each half':>18}")
    for site, share, factor, (even, odd) in fits:
        print(f"{site:48}{share:7.2%}{factor:9.2f}{even:9.2f}{odd:9.2f}")


if __name__ == "__main__":
    main()
