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

    A problem holds a checked copy of its costs. It never changes, and can be pickled. These rules
    hold for every constructor:

    - Any real array-like will do: lists, every dtype and layout, and torch tensors on any device.
    - `inf`, or a cost above 1e290, forbids. Repeated and mirrored terms add up.
    - The limits are 10 million nodes and as many labels; 200 million each of allowed assignments,
      pair terms and ternary terms; and 1 billion entries in an array, or 200 million in a matrix
      that is a broadcast view. Larger input is refused before it is copied.

    Args:
        unary: (n, m), the cost of giving each node each label. A scipy sparse matrix allows only
            its stored entries, explicit zeros included.
        edges: (E, 2), pairs of nodes.
        pairwise: (E, m, m). `pairwise[e, s, t]` is paid when node `edges[e, 0]` takes s and node
            `edges[e, 1]` takes t.
        unmatched_cost: The price of leaving a node unmatched, or one for each node. None matches
            the whole smaller side, as scipy does.

    Raises:
        ValueError: NaN, a cost below -1e290, a wrong shape, an index out of range, or input past a
            limit. The message names the entry.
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
        """Costs that are listed one by one, for pairs and triples of assignments.

        Args:
            unary: As for `Problem`.
            pairs: (k, 4). A row (i, s, j, t) is paid when node i takes s and node j takes t.
            pair_costs: (k,), the cost of each row of `pairs`.
            triples: (k, 6), with three such assignments in a row.
            triple_costs: (k,), the cost of each row of `triples`.
            unmatched_cost: As for `Problem`.

        Returns:
            The problem.

        Raises:
            ValueError: As for `Problem`.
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
        """Two directed graphs, with a cost for each pair of nodes and each pair of edges.

        Args:
            node_costs: (n, m), like `unary` of `Problem`.
            edges1: (E1, 2), the first graph's edges. List an undirected edge both ways.
            edges2: (E2, 2), the second graph's.
            edge_costs: (E1, E2). `edge_costs[a, b]` is paid when edge a is mapped onto edge b.
            unmatched_cost: As for `Problem`.

        Returns:
            The problem, whose labels are the second graph's nodes.

        Raises:
            ValueError: As for `Problem`.
        """
        costs = builder("node_costs", node_costs, unmatched_cost)
        edges1, edges2 = indices("edges1", edges1, ("E1", 2)), indices("edges2", edges2, ("E2", 2))
        shape = (len(edges1), len(edges2))
        costs.add_edge_costs(edges1, edges2, reals("edge_costs", edge_costs, shape))
        return cls._of(costs.finish())

    @classmethod
    def from_qap(cls, flow: Any, distance: Any, *, unary: Any = None) -> "Problem":
        """The sum of `flow[i, j] * distance[p[i], p[j]]` and of `unary[i, p[i]]`.

        The whole smaller side is matched. Layers and limits are those of `from_networks`.

        Args:
            flow: (n, n), dense or sparse, or a list of such layers.
            distance: (m, m), or as many layers.
            unary: (n, m), as for `Problem`. By default none.

        Returns:
            The problem. Its terms are not written out.

        Raises:
            ValueError: As for `from_networks`.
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

        The score is a sum over all i and j that are matched, of the weights `a[i, j]` and `b[p[i],
        p[j]]`. A missing edge has the weight 0, and an undirected one counts both ways.

        Each network may store 200 million entries, of at most 1e140 in size. There may be 1,000
        layers, and 200 million for layers times the ordered pairs of nodes that any layer links.

        Args:
            a: A square matrix, dense or sparse; a graph, with nodes in the order of `list(graph)`;
                or a list of such layers, whose scores add up. An edge weighs its `weight` or else
                1, in torch-geometric its `edge_weight`, and in an RDKit molecule its order.
                Parallel edges add up.
            b: The other network, of any size, with as many layers.
            score: "difference" minimises the squared differences, so that missing edges count too.
                "product" maximises the products, and "overlap" the lesser of the two weights. The
                energy is that sum, negated where it is maximised.
            unary: (n, m), as for `Problem`. By default none, but 1 for two atoms that differ in
                element or charge.
            unmatched_cost: By default, the whole smaller network is matched. Under "difference",
                fewer matches never differ more, so it must be above what a right match costs.

        Returns:
            The problem, whose nodes are those of `a` and whose labels are those of `b`.

        Raises:
            ValueError: A matrix is not square, a weight is not finite, the layers do not pair up,
                the score is unknown, or the input is past a limit.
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
        """pygmtools' affinity matrix. The energy is minus `vec(X) @ K @ vec(X)`.

        `vec` stacks the columns of the (n1, n2) matching X.

        Args:
            K: (N, N), dense or sparse and perhaps asymmetric, or a batch (B, N, N). `-inf` forbids.
                Padding is never read.
            n1: The number of nodes, or one for each item of a batch.
            n2: The number of labels, likewise.
            n1max: The number of nodes that K is padded to, by default the largest of `n1`.
            n2max: The same for labels.
            unmatched_cost: As for `Problem`.

        Returns:
            The problem, or for a batch a list of them.

        Raises:
            ValueError: The sizes do not fit K, or as for `Problem`.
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
        """The costs of `match_points` alone, to solve later or among several graphs.

        The pose and the bend are found here, by a heuristic. A solve's "optimal" speaks of the
        costs that follow from them, and does not prove that no other pose is better.

        The other arguments are those of `match_points`.

        Args:
            time_limit: In seconds.

        Returns:
            The problem, whose nodes are the rows of `points1` and whose labels are those of
                `points2`.

        Raises:
            ValueError: As for `match_points`.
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
        """Two graphs, with costs of your own. By default, the best matching keeps the most edges.

        The functions are called once for each distinct pair of attribute dictionaries. Where two
        bundles of parallel edges meet, the smaller is mapped into the larger in the cheapest way.
        Of RDKit molecules, by default only atoms of one element and charge are matched, others stay
        unmatched for free, and only bonds of one order count.

        The limits are those of `from_networks` if the edges' costs are finite and are a product of
        whole weights, or tell at most 8 kinds of edge apart in one graph. Else each pair of edges
        needs a term, and there may be 100 million pairs.

        Args:
            graph1: A graph, as for `graph_edit_distance`.
            graph2: The other.
            node_cost: Gets the attributes of a node of each graph, and returns a cost; by default
                0.
            edge_cost: The same for edges; by default -1. It is paid only when an edge is mapped
                onto an edge, so make it negative for those that are alike.
            unmatched_cost: As for `Problem`.

        Returns:
            The problem, with nodes and labels in the order of `list(graph)`.

        Raises:
            ValueError: Only one graph is directed, a function raises or gives no cost, or the
                graphs are past a limit.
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
        """Adds up the costs of a labeling.

        Args:
            labels: (n,), the label of each node or -1.

        Returns:
            The energy: `inf` if the labeling is forbidden, repeats a label or matches too few.

        Raises:
            ValueError: The length is wrong, or a label is out of range.
        """
        return self._model.energy(labeling("labels", labels, self.shape))

    def write(self, path: str | os.PathLike[str]) -> None:
        """Saves the problem in the format that the name tells.

        A file is replaced only once the new one is complete, and keeps its permissions. A pipe or a
        device is written into.

        Args:
            path: Ends in .dd, .txt or no suffix; in .dat or .qap for QAPLIB; or in .lp for an
                integer program. A further .gz or .xz compresses.

        Raises:
            ValueError: The suffix is unknown, the format cannot hold the problem, or `read` would
                refuse its size.
            OSError: The folder is missing, or the file is write-protected.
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
    """Reads a problem file.

    Args:
        path: A QAPLIB file if the name ends in .dat or .qap, and otherwise a .dd file; plain, .gz
            or .xz.

    Returns:
        The problem.

    Raises:
        ValueError: The file is faulty, cut short, past a limit, or of several graphs. The message
            has the line and the cause.
        OSError: It cannot be opened.
    """
    first, *others = read_multi(path).values()
    if others:
        raise ValueError(
            f"{path} has problems for {1 + len(others)} pairs of graphs; "
            "use read_multi or solve_multi"
        )
    return first


def read_multi(path: str | os.PathLike[str]) -> dict[tuple[int, int], Problem]:
    """Reads a .dd file of several graphs.

    Args:
        path: As for `read`.

    Returns:
        The problem below each line `gm i j`, under the key (i, j).

    Raises:
        ValueError: The file is faulty, cut short or past a limit.
        OSError: It cannot be opened.
    """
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
