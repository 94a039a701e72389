"""The problem: costs that have been checked, in the solver's own layout."""

import copyreg
import os
from typing import Any

import numpy as np

from . import _core
from ._graphs import adjacency, matching
from ._input import affinity, networks
from ._input.convert import as_array, builder, indices, is_sparse, labeling, narrowed, reals
from ._input.pace import OutOfTimeError
from ._io import files
from ._points import two_sets
from ._running.deadline import Deadline


class Problem:
    """Each of n nodes takes one of m labels or none (-1), and no label is taken twice.

    `unary` is (n, m). `edges` is (E, 2) and `pairwise` is (E, m, m): `pairwise[e, s, t]` is paid
    when node `edges[e, 0]` takes s and node `edges[e, 1]` takes t.

    In every constructor, +inf forbids and repeated terms add up. A scipy sparse `unary` allows only
    its stored entries. `unmatched_cost=None` matches the whole smaller side; a number, or one per
    node, is the price of leaving a node unmatched. The costs are copied and never change.
    """

    __slots__ = ("_model", "_shortlisted")
    _model: _core.Model
    _shortlisted: bool  # the candidates are our own guess, and not all that the user allows

    def __init__(
        self, unary: Any, edges: Any = None, pairwise: Any = None, *, unmatched_cost: Any = None
    ) -> None:
        costs = builder("unary", unary, unmatched_cost)
        if _both("edges", edges, "pairwise", pairwise):
            edges, m = indices("edges", edges, ("E", 2)), costs.shape[1]
            costs.add_tables(edges, reals("pairwise", pairwise, (len(edges), m, m)))
        self._model, self._shortlisted = costs.finish(), False

    @classmethod
    def from_terms(
        cls,
        unary: Any,
        pairs: Any = None,
        pair_costs: Any = None,
        triples: Any = None,
        triple_costs: Any = None,
        *,
        unmatched_cost: Any = None,
    ) -> "Problem":
        """Listed terms: a row (i, s, j, t) of `pairs` is paid when i takes s and j takes t.

        A row of `triples` has three such assignments.
        """
        costs = builder("unary", unary, unmatched_cost)
        if _both("pairs", pairs, "pair_costs", pair_costs):
            pairs = indices("pairs", pairs, ("k", 4))
            costs.add_pairs(pairs, reals("pair_costs", pair_costs, (len(pairs),)))
        if _both("triples", triples, "triple_costs", triple_costs):
            triples = indices("triples", triples, ("k", 6))
            costs.add_triples(triples, reals("triple_costs", triple_costs, (len(triples),)))
        return cls._of(costs.finish())

    @classmethod
    def from_graphs(
        cls,
        node_costs: Any,
        edges1: Any,
        edges2: Any,
        edge_costs: Any,
        *,
        unmatched_cost: Any = None,
    ) -> "Problem":
        """Two directed graphs: `edge_costs[a, b]` is paid when edge a is mapped onto edge b."""
        costs = builder("node_costs", node_costs, unmatched_cost)
        edges1, edges2 = indices("edges1", edges1, ("E1", 2)), indices("edges2", edges2, ("E2", 2))
        shape = (len(edges1), len(edges2))
        costs.add_edge_costs(edges1, edges2, reals("edge_costs", edge_costs, shape))
        return cls._of(costs.finish())

    @classmethod
    def from_qap(cls, flow: Any, distance: Any, *, unary: Any = None) -> "Problem":
        """The sum of `flow[i, j] * distance[p[i], p[j]]` and of `unary[i, p[i]]`.

        `flow` is (n, n) and `distance` is (m, m), dense or sparse, and the whole smaller side is
        matched. They may be two equally long lists of layers, whose energies add up.
        """
        return cls._of(networks.model({"flow": flow, "distance": distance}, unary))

    @classmethod
    def from_networks(
        cls,
        a: Any,
        b: Any,
        *,
        score: networks.Score = "difference",
        unary: Any = None,
        unmatched_cost: Any = None,
    ) -> "Problem":
        """Two networks to lay on each other. Give known pairs to `solve` as `fixed`.

        The score is a sum over all i and j that are matched, of the weights `a[i, j]` and
        `b[p[i], p[j]]`. A missing edge has the weight 0, and an undirected one counts both ways.

        Args:
            a, b: Square matrices, dense or sparse; graphs, with nodes in the order of
                `list(graph)`; or equally long lists of such layers, whose scores add up. An edge
                weighs its `weight`, or else 1, and a bond of an RDKit molecule its order.
            score: "difference" minimises the squared differences, so that missing edges count too.
                "product" maximises the products, and "overlap" the lesser of the two weights. The
                energy is that sum, negated where it is maximised.
            unary: Costs of shape (n, m). By default none, but 1 for two atoms that differ in
                element or charge.
            unmatched_cost: By default, the whole smaller network is matched. Under "difference",
                fewer matches never differ more, so it takes a positive cost to match any.
        """
        return cls._of(adjacency.model(a, b, score, unary, unmatched_cost))

    @classmethod
    def from_affinity(
        cls,
        K: Any,
        n1: Any,
        n2: Any,
        *,
        n1max: int | None = None,
        n2max: int | None = None,
        unmatched_cost: Any = None,
    ) -> Any:
        """pygmtools' matrix K, dense or sparse. The energy is minus `vec(X) @ K @ vec(X)`.

        `vec` stacks the columns of the (n1, n2) matching X. A batch of shape (B, N, N) gives a list
        of problems; `n1` and `n2` may then have a size for each. `n1max` and `n2max` are the sizes
        that K is padded to, by default the largest. Padding is never read.
        """
        K = K if is_sparse(K) else as_array("K", K)
        models = affinity.models(K, n1, n2, n1max, n2max, unmatched_cost)
        return [cls._of(model) for model in models] if K.ndim == 3 else cls._of(models[0])

    @classmethod
    def from_points(
        cls,
        points1: Any,
        points2: Any,
        *,
        motion: str = "rigid",
        mirror: bool | None = None,
        candidates: int = 10,
        slack: float | None = None,
        unmatched_cost: Any = 0,
        time_limit: float | None = None,
    ) -> "Problem":
        """Two sets of 2-D or 3-D points, either of which may have outliers.

        One set is laid on the other and bent smoothly. Then a match is rewarded for lying within
        the noise, and for each neighbour that moves the same way. If the sets fit no better than by
        chance, no match pays.

        The pose and the bend are found by a heuristic. A solve's "optimal" speaks of the costs that
        follow from them, and does not prove that no other pose is better.

        Args:
            motion: What to search for first: "rigid" (rotation and shift), "similarity" (scale as
                well), "affine", or "none" if the sets are roughly aligned already.
            mirror: By default, the mirror image is taken where it fits decisively better. With
                True it need only fit better, and with False it is never taken.
            candidates: How many of the nearest points a point may match.
            slack: How differently two neighbours may move, in median distances from a point to the
                next. By default, estimated.
            unmatched_cost: Higher gives more matches; a neighbour's support is worth up to 1.
            time_limit: In seconds.

        Raises:
            TimeoutError: The time limit came first.
        """
        deadline = Deadline(time_limit)
        request = two_sets.Request.checked(
            points1, points2, motion, mirror, candidates, slack, unmatched_cost
        )
        try:
            with deadline.enforced():
                return cls._of(two_sets.whole_model(request, deadline), shortlisted=True)
        except OutOfTimeError:
            raise TimeoutError(f"the sets were not laid on each other in {time_limit} s") from None

    @classmethod
    def from_networkx(
        cls,
        graph1: Any,
        graph2: Any,
        *,
        node_cost: matching.Cost = None,
        edge_cost: matching.Cost = None,
        unmatched_cost: Any = None,
    ) -> "Problem":
        """Two NetworkX graphs, with nodes and labels in the order of `list(graph)`.

        The cost functions get the attributes of a node or edge of each graph. By default nodes cost
        0 and an edge that is mapped onto an edge costs -1: the best matching keeps the most edges.
        Of parallel edges, as many as possible are mapped onto each other, in the cheapest way.

        Of RDKit molecules, by default only atoms of one element and charge are matched, others
        stay unmatched for free, and only bonds of one order count.
        """
        return cls._of(matching.model(graph1, graph2, node_cost, edge_cost, unmatched_cost))

    @classmethod
    def _from_tensor(cls, tensor: Any) -> "Problem":
        n, m = tensor.shape[:2]
        costs = builder("costs", np.zeros((n, m)), None)
        costs.add_tensor("costs", reals("costs", tensor, (n, m, n, m)))
        return cls._of(costs.finish())

    @classmethod
    def _of(cls, model: _core.Model, shortlisted: bool = False) -> "Problem":
        problem = object.__new__(cls)
        problem._model, problem._shortlisted = model, shortlisted
        return problem

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of nodes and of labels."""
        return self._model.shape

    def energy(self, labels: Any) -> float:
        """The energy of a labeling: inf if it is forbidden, repeats a label or matches too few."""
        return self._model.energy(labeling("labels", labels, self.shape))

    def write(self, path: str | os.PathLike[str]) -> None:
        """Saves as .dd, as QAPLIB (.dat or .qap) or as an integer program (.lp), by the name.

        Add .gz or .xz to compress.
        """
        files.write(self._model, path)

    def __reduce__(self) -> tuple[Any, ...]:
        model = self._model
        unary = () if model.is_implicit else narrowed(*model.candidates(), model.unmatched())
        if model.has_networks:
            sides = map(networks.packed, model.layers(), self.shape)
            unmatched = model.unmatched() if model.is_implicit else None
            return _unpickle_networks, (self.shape, unary, *sides, model.score, unmatched)
        terms = narrowed(*model.pairs()), narrowed(*model.triples())
        return (
            _unpickle,
            (self.shape[1], *unary, *terms),
            (None, {"_shortlisted": self._shortlisted}),
        )

    def __repr__(self) -> str:
        n, m = self.shape
        if self._model.has_networks:
            score = networks.SCORES[self._model.score]
            kind = "flows times distances" if score == "product" else f"the {score} of two networks"
            return f"<Problem: {n} x {m}, {kind}>"
        return "<Problem: {} x {}, {} assignments, {} pair terms, {} ternary terms>".format(
            n, m, *self._model.sizes
        )


def read(path: str | os.PathLike[str]) -> Problem:
    """Reads a .dd file, or a QAPLIB file if the name ends in .dat or .qap; plain, .gz or .xz."""
    first, *others = read_multi(path).values()
    if others:
        raise ValueError(
            f"{path} has problems for {1 + len(others)} pairs of graphs; "
            "use read_multi or solve_multi"
        )
    return first


def read_multi(path: str | os.PathLike[str]) -> dict[tuple[int, int], Problem]:
    """Reads a .dd file of several graphs. The block below `gm i j` is under the key (i, j)."""
    return {graphs: Problem._of(model) for graphs, model in files.read(path).items()}


def _unpickle(
    labels: int, first: Any, label: Any, cost: Any, unmatched: Any, pairs: Any, triples: Any
) -> Problem:
    costs = _core.Builder.sparse("unary", first, label, cost, labels, unmatched)
    costs.add_pairs(*pairs)
    costs.add_triples(*triples)
    return Problem._of(costs.finish())


def _unpickle_networks(
    shape: tuple[int, int],
    unary: Any,
    flows: Any,
    distances: Any,
    score: int = 0,
    unmatched: Any = None,
) -> Problem:
    costs = None
    if unary:
        first, label, cost, prices = unary
        costs = _core.Builder.sparse("unary", first, label, cost, shape[1], prices)
    flows, distances = networks.unpacked(flows), networks.unpacked(distances)
    return Problem._of(_core.Model.networks(shape, costs, flows, distances, 1, score, unmatched))


def _model_of(problem: Problem) -> _core.Model:
    return problem._model


def _subgraph_model(*arguments: Any) -> _core.Model:
    return _core.subgraph_model(*arguments)


def _reduce_model(model: _core.Model) -> tuple[Any, ...]:
    if arguments := _core.subgraph_arguments(model):
        return _subgraph_model, arguments
    return _model_of, (Problem._of(model),)


# The workers of a shared search get the extension's own model.
copyreg.pickle(_core.Model, _reduce_model)


def _both(first_name: str, first: object, second_name: str, second: object) -> bool:
    if (first is None) != (second is None):
        raise ValueError(f"give both {first_name} and {second_name}, or neither")
    return first is not None
