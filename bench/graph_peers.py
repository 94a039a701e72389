"""Other ways to an edit distance or a common subgraph. Each counts building its model."""

from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from .graphs import Pair


class Outcome(NamedTuple):
    value: float  # a distance, or a number of edges
    proven: bool
    seconds: float


def fori(pair: Pair, limit: float) -> Outcome:
    """The FORI model of D'Ascenzo, Meffert, Mutzel and Rossi 2025, in scipy's `milp` (HiGHS).

    x[i, s] maps a node, and z[ij, st] maps an edge of the first graph onto an edge of the second,
    which is listed in both directions. Where i takes s, each edge at i takes at most one edge at s,
    and each edge at s is taken by at most one edge at i.
    """
    one, two, costs, start = pair.graph1, pair.graph2, pair.costs, perf_counter()
    variable = {(i, s): i * len(two) + s for i in one for s in two}
    objective = [
        costs.node_relabel * (one.nodes[i]["label"] != two.nodes[s]["label"]) - 2 * costs.node
        for i, s in variable
    ]
    below: dict[tuple[Any, ...], list[int]] = {}  # the z whose sum is at most x[key[0]]
    arcs = list(two.to_directed().edges(data="label"))
    for i, j, label in one.edges(data="label"):
        for s, t, other in arcs:
            for own, node, to in ((i, s), j, t), ((j, t), i, s):
                below.setdefault((own, "node", node), []).append(len(objective))
                below.setdefault((own, "label", to), []).append(len(objective))
            objective.append(costs.edge_relabel * (label != other) - 2 * costs.edge)

    rows = [{variable[i, s]: 1 for s in two} for i in one]
    rows += [{variable[i, s]: 1 for i in one} for s in two]
    upper = [1] * len(rows) + [0] * len(below)
    rows += [dict.fromkeys(zs, 1) | {variable[key[0]]: -1} for key, zs in below.items()]
    entries = np.array([(r, c, value) for r, row in enumerate(rows) for c, value in row.items()])
    places = entries[:, :2].T.astype(np.int32)
    matrix = scipy.sparse.csr_array((entries[:, 2], tuple(places)), (len(rows), len(objective)))
    found = milp(
        objective,
        constraints=LinearConstraint(matrix, ub=upper),
        integrality=np.ones(len(objective)),
        bounds=Bounds(0, 1),
        options={"time_limit": limit, "mip_rel_gap": 0},
    )
    seconds = perf_counter() - start
    mapping = (
        {} if found.x is None else {i: s for (i, s), k in variable.items() if found.x[k] > 0.5}
    )
    return Outcome(pair.cost(mapping), found.status == 0, seconds)


def rascal(pair: Pair, limit: int) -> Outcome:
    """RDKit's RascalMCES, set to our problem: elements and bond orders must be equal, the subgraph
    need not be connected, no ring is treated specially and no pair is screened out."""
    from rdkit.Chem import rdRascalMCES

    options = rdRascalMCES.RascalOptions()
    options.similarityThreshold = 0
    options.completeAromaticRings = False
    options.maxBondMatchPairs = 100_000
    options.timeout = limit
    molecules = _molecule(pair.graph1), _molecule(pair.graph2)
    start = perf_counter()
    found = rdRascalMCES.FindMCES(*molecules, options)
    seconds = perf_counter() - start
    if not found:
        return Outcome(0, seconds < limit, seconds)
    return Outcome(len(found[0].bondMatches()), not found[0].timedOut, seconds)


def _molecule(graph: Any) -> Any:
    """Not sanitised, which would change the bond orders of aromatic rings. Hydrogens stay."""
    from rdkit import Chem

    molecule = Chem.RWMol()
    for _, element in graph.nodes(data="label"):
        molecule.AddAtom(Chem.Atom(element))
    for a, b, order in graph.edges(data="label"):
        molecule.AddBond(a, b, Chem.BondType.values[int(order)])
    molecule.UpdatePropertyCache(strict=False)
    Chem.FastFindRings(molecule)
    return molecule.GetMol()
