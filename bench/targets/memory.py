"""Peak memory, each time in a new interpreter, and how it and the sweep grow with size."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .. import generate
from .row import Bench, Row
from .throughput import sweep_seconds

# The peak in /proc, unlike getrusage's, is not inherited from the parent. It is in kB.
_SCRIPT = """
import json, sys, ugm_solver
def peak():
    return next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line)
before = peak()
ugm_solver.solve(sys.argv[1], **json.loads(sys.argv[2]))
print((peak() - before) * 1024)
"""


def _megabytes(path: Path, **limit: float) -> float:
    """Above the interpreter's own, to read the file and solve it. Linux only."""
    return (
        int(subprocess.check_output([sys.executable, "-c", _SCRIPT, path, json.dumps(limit)])) / 1e6
    )


def memory(bench: Bench) -> Iterator[Row]:
    bench.collection.sample("worms-like")
    peaks = [_megabytes(path, time_limit=10) for path in bench.collection.paths["worms-like"]]
    measured = f"{min(peaks):.0f} to {max(peaks):.0f} MB"
    yield Row("worms-like: memory to read and solve", "under 100 MB", measured, max(peaks) < 100)


def scaling(bench: Bench) -> Iterator[Row]:
    peaks, sweeps = [], []
    for nodes in 558, 5580:
        problem = generate.cells(0, nodes, 36).problem()
        sweeps.append(sweep_seconds(problem))
        with tempfile.TemporaryDirectory() as folder:
            problem.write(path := Path(folder, "cells.dd"))
            peaks.append(_megabytes(path, max_iterations=10))
    for what, unit, (small, large) in (
        ("memory for ten sweeps", 1, peaks),
        ("time per sweep", 1e3, sweeps),
    ):
        sizes = f"{small * unit:.3g} to {large * unit:.3g} {'MB' if unit == 1 else 'ms'}"
        work = f"generated, from 1x to 10x worms-like's size: {what}"
        yield Row(work, "grows at most 12x", f"{large / small:.1f}x: {sizes}", large <= 12 * small)
