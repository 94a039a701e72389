"""Measures the solver's targets and prints them as a table. Exits with 1 if one is missed."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path

from .. import plots, tables
from ..earlier import release_in
from ..runs import Collection, write_csv
from ..solvers import installed
from . import (
    alternatives,
    cluster,
    collection,
    graphs,
    growth,
    large_networks,
    long_proofs,
    memory,
    networks,
    points,
    proofs,
    published,
    qaplib,
    release,
    small_calls,
    stopping,
    subgraphs,
    throughput,
)
from .row import Bench, Check

GENERATED: list[Check] = [
    throughput.universe,
    throughput.linear,
    small_calls.small_assignments,
    memory.scaling,
    growth.tenfold,
    networks.shuffled_copies,
    networks.dense_in_time,
    large_networks.small_in_large,
    large_networks.similar_graphs,
    large_networks.several_networks,
]
ON_FILES: list[Check] = [
    proofs.standard,
    proofs.exact_peer,
    proofs.worms,
    proofs.pairs,
    proofs.weak_bounds,
    proofs.caltech,
    proofs.qaplib,
    growth.two_threads,
    qaplib.qaplib_proofs,
    networks.large_qaplib,
    memory.memory,
    throughput.reading,
    throughput.sweeps,
    published.published,
    alternatives.ten_best,
    alternatives.all_margins,
    alternatives.counted,
    long_proofs.slices,
    stopping.forecasts,
]
ON_GRAPHS: list[Check] = [
    graphs.tiny_graphs,
    graphs.molecules,
    graphs.chemical_costs,
    graphs.imdb,
    graphs.common_subgraphs,
    cluster.workers,
]
ON_NUCLEI: list[Check] = [points.naming_cells]
ON_NETWORKS: list[Check] = [
    networks.against_faq,
    networks.true_edges,
    networks.connectomes,
    networks.coauthors,
    large_networks.overlap,
    alternatives.doubtful_neurons,
    subgraphs.planted_patterns,
]
ON_REACTIONS: list[Check] = [alternatives.atom_maps]
ON_COLLECTIONS: list[Check] = [
    collection.index_within,
    collection.index_nearest,
    collection.index_containing,
    collection.index_growth,
]
ON_SUBGRAPHS: list[Check] = [subgraphs.arg, subgraphs.solnon, subgraphs.all_of_solnon]
ON_MOLECULE_PAIRS: list[Check] = [subgraphs.scaffolds]
AGAINST_RELEASE: list[Check] = [release.no_slower, stopping.dense_stop, stopping.sparse_stop]
# Too long for a routine run.
ON_REQUEST: list[Check] = [
    large_networks.repair,
    qaplib.longer_qaplib_proofs,
    stopping.still_proven,
    long_proofs.shared_proofs,
    long_proofs.simulated_clusters,
]


def main() -> int:
    every = ON_FILES + ON_GRAPHS + ON_NETWORKS + ON_NUCLEI + GENERATED
    every += ON_COLLECTIONS + ON_REACTIONS + AGAINST_RELEASE + ON_REQUEST
    every += ON_SUBGRAPHS + ON_MOLECULE_PAIRS + [small_calls.small_problems]
    checks = {check.__name__: check for check in every}
    parser = argparse.ArgumentParser("python -m bench.targets", description=__doc__)
    parser.add_argument("--data", type=Path, metavar="DIR", help="most targets need the instances")
    parser.add_argument(
        "--release", type=Path, metavar="DIR", help="an earlier release's install, to compare with"
    )
    parser.add_argument("--graphs", type=Path, metavar="DIR", help="for the edit distances")
    parser.add_argument("--nuclei", type=Path, metavar="FILE", help="for naming cells")
    parser.add_argument("--networks", type=Path, metavar="DIR", help="for network alignment")
    parser.add_argument("--reactions", type=Path, metavar="FILE", help="for atom mapping")
    parser.add_argument("--collections", type=Path, metavar="DIR", help="for GraphIndex")
    parser.add_argument("--subgraphs", type=Path, metavar="DIR", help="for subgraph searches")
    parser.add_argument("--molecule-pairs", type=Path, metavar="FILE", help="for scaffolds")
    parser.add_argument("--only", nargs="+", choices=checks)
    parser.add_argument("--out", type=Path, default=Path("bench-results"), metavar="DIR")
    args = parser.parse_args()
    if not (installed("pylibmgm") and installed("pytoulbar2")):
        parser.error("the targets are ratios to peers; run pip install '.[peers]'")
    chosen = (ON_FILES if args.data else []) + (ON_GRAPHS if args.graphs else []) + GENERATED
    chosen += ON_NETWORKS if args.networks else []
    chosen += AGAINST_RELEASE if args.data and args.release else []
    chosen += [small_calls.small_problems] if args.graphs and args.release else []
    chosen += ON_NUCLEI if args.nuclei else []
    chosen += ON_REACTIONS if args.reactions else []
    chosen += ON_COLLECTIONS if args.collections else []
    chosen += ON_SUBGRAPHS if args.subgraphs else []
    chosen += ON_MOLECULE_PAIRS if args.molecule_pairs else []
    rows = []
    try:
        args.out.mkdir(parents=True, exist_ok=True)
        with release_in(args.release) if args.release else nullcontext() as earlier:
            bench = Bench(
                Collection(args.data),
                earlier,
                args.graphs,
                nuclei=args.nuclei,
                networks=args.networks,
                reactions=args.reactions,
                collections=args.collections,
                subgraphs=args.subgraphs,
                molecule_pairs=args.molecule_pairs,
            )
            for check in [checks[name] for name in args.only] if args.only else chosen:
                for work, target, measured, met in check(bench):
                    rows.append([work, target, measured, {True: "yes", False: "no", None: ""}[met]])
                    print("; ".join(rows[-1]), file=sys.stderr)
    except (ValueError, OSError) as error:
        parser.exit(2, f"error: {error}\n")

    parts = [tables.markdown(["work", "target", "measured", "met"], rows)]
    ascents = [run for run in bench.runs if run.solver in published.METHODS]
    if ascents:
        parts.append(tables.means(ascents))
        plots.gaps(ascents, args.out / "gaps.png")
    plots.proven(
        [r for r in bench.runs if r.solver not in published.METHODS], args.out / "proven.png"
    )
    write_csv(bench.runs, args.out / "runs.csv")
    false = [run.instance for run in bench.runs if run.false_bound and run.solver != "pytoulbar2"]
    parts.append(f"False bounds: {', '.join(false) or 'none'}.\n\n{tables.CAVEAT}")
    text = "\n\n".join(parts)
    (args.out / "targets.md").write_text(text + "\n", encoding="utf-8")
    print(text)
    return int(bool(false) or any(row[-1] == "no" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
