"""Measures the figures of the manual, and writes them to figures.csv with their pictures.

The rows of a measurement replace its earlier ones in that file, and all others stay.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

from .. import results
from ..results import Result
from ..tables import duration
from . import (
    alternatives,
    collection,
    graphs,
    instances,
    large_networks,
    linear,
    multigraph,
    networks,
    parallel,
    points,
    proof_files,
    qaplib,
    stopping,
    subgraphs,
)
from .measuring import Bench, Measurement, NoData, WrongAnswer

MEASUREMENTS: dict[str, Measurement] = {
    measurement.__name__: measurement
    for module in (
        instances,
        linear,
        qaplib,
        graphs,
        subgraphs,
        collection,
        networks,
        large_networks,
        points,
        multigraph,
        alternatives,
        proof_files,
        parallel,
        stopping,
    )
    for measurement in module.MEASUREMENTS
}

_DATA = """the data folder:
  instances/                 a folder for each family, multigraph/ and reference.csv
  graphs/ged/                graphs and their edit distances (see bench/graphs.py)
  graphs/align/              pairs of networks (see bench/networks.py)
  graphs/molecules/          pairs.csv, and reactions in golden.csv.xz
  graphs/search/             collections of molecules, and AStar-BMao's hits and times
  graphs/subgraphs/          the ARG pairs and Solnon's, and the peers' times
  labs/rapcat/nuclei.csv.xz  nuclei of worms (see bench/worms.py)

A measurement is skipped if it lacks its data or its peer, which pip install ".[peers]" brings."""


def _measure(name: str, bench: Bench, origin: tuple[str, str]) -> list[Result]:
    measured, start = [], perf_counter()
    for figure in MEASUREMENTS[name](bench):
        result = Result(name, figure.name, float(figure.value), figure.unit, *origin)
        print(f"{name}: {result.name} = {result.shown()}", flush=True)
        measured.append(result)
    print(f"{name} took {duration(perf_counter() - start)}\n", flush=True)
    return measured


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "python -m bench.figures",
        description=__doc__,
        epilog=_DATA,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="the data folder, as below")
    add("--only", nargs="+", choices=MEASUREMENTS, metavar="NAME", help="default: all")
    add("--list", action="store_true", help="name the measurements, and stop")
    add("--out", type=Path, default=Path("bench-results"), metavar="DIR")
    args = parser.parse_args(arguments)
    if args.list:
        for name, measurement in MEASUREMENTS.items():
            print(f"{name:20}{str(measurement.__doc__).splitlines()[0]}")
        return 0
    if args.data and not args.data.is_dir():
        parser.error(f"there is no folder {args.data}")

    bench, path = Bench(args.data, args.out), args.out / "figures.csv"
    origin, failed = (results.machine(), results.commit()), False
    try:
        args.out.mkdir(parents=True, exist_ok=True)
        kept = results.read(path) if path.exists() else []
        for name in args.only or MEASUREMENTS:
            try:
                measured = _measure(name, bench, origin)
            except (NoData, ModuleNotFoundError) as lack:
                needed = lack if isinstance(lack, NoData) else f"the package {lack.name}"
                print(f"{name} is skipped: it needs {needed}", file=sys.stderr)
                failed |= bool(args.only)
            except WrongAnswer as wrong:
                print(f"{name} met a wrong answer: {wrong}", file=sys.stderr)
                failed = True
            else:
                kept = [each for each in kept if each.measurement != name] + measured
                results.write(kept, path)
    except (ValueError, OSError) as error:
        parser.exit(1, f"error: {error}\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
