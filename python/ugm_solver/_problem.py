"""The problem: costs that have been checked, in the solver's own layout."""

import os
from typing import Any

import numpy as np

from . import _core, _files
from ._convert import as_array, builder, indices, labeling, reals


class Problem:
    """Each of n nodes takes one of m labels or none (-1), and no label is taken twice.

    `unary` is (n, m). `edges` is (E, 2) and `pairwise` is (E, m, m): `pairwise[e, s, t]` is paid
    when node `edges[e, 0]` takes s and node `edges[e, 1]` takes t.

    In every constructor, +inf forbids and repeated terms add up. A scipy sparse `unary` allows only
    its stored entries. `unmatched_cost=None` matches the whole smaller side; a number, or one per
    node, is the price of leaving a node unmatched. The costs are copied and never change.
    """

    __slots__ = ("_model",)
    _model: _core.Model

    def __init__(
        self, unary: Any, edges: Any = None, pairwise: Any = None, *, unmatched_cost: Any = None
    ) -> None:
        costs = builder("unary", unary, unmatched_cost)
        if _both("edges", edges, "pairwise", pairwise):
            edges, m = indices("edges", edges, ("E", 2)), costs.shape[1]
            costs.add_tables(edges, reals("pairwise", pairwise, (len(edges), m, m)))
        self._model = costs.finish()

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
    def from_qap(cls, flow: Any, distance: Any) -> "Problem":
        """The sum of `flow[i, j] * distance[p[i], p[j]]`, over the permutations p."""
        flow = as_array("flow", flow)
        n = len(flow) if flow.ndim else 0
        _core.check_size(n, n, flow.size)
        shape = (n, n)
        model = _core.Model.koopmans(reals("flow", flow, shape), reals("distance", distance, shape))
        return cls._of(model)

    @classmethod
    def _from_tensor(cls, tensor: Any) -> "Problem":
        n, m = tensor.shape[:2]
        costs = builder("costs", np.zeros((n, m)), None)
        costs.add_tensor("costs", reals("costs", tensor, (n, m, n, m)))
        return cls._of(costs.finish())

    @classmethod
    def _of(cls, model: _core.Model) -> "Problem":
        problem = object.__new__(cls)
        problem._model = model
        return problem

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of nodes and of labels."""
        return self._model.shape

    def energy(self, labels: Any) -> float:
        """The energy of a labeling: inf if it is forbidden, repeats a label or matches too few."""
        return self._model.energy(labeling("labels", labels, self.shape))

    def write(self, path: str | os.PathLike[str]) -> None:
        """Saves as .dd, or as QAPLIB if the name ends in .dat. Add .gz or .xz to compress."""
        _files.write(self._model, path)

    def __reduce__(self) -> tuple[Any, ...]:
        if matrices := self._model.matrices():
            return type(self).from_qap, matrices
        model = self._model
        terms = [(rows.astype(np.int32), costs) for rows, costs in (model.pairs(), model.triples())]
        return _unpickle, (self.shape[1], *model.candidates(), model.unmatched(), *terms)

    def __repr__(self) -> str:
        n, m = self.shape
        if self._model.is_koopmans:
            return f"<Problem: {n} x {m}, flows times distances>"
        return "<Problem: {} x {}, {} assignments, {} pair terms, {} ternary terms>".format(
            n, m, *self._model.sizes
        )


def read(path: str | os.PathLike[str]) -> Problem:
    """Reads a .dd file, or a QAPLIB file if the name ends in .dat; plain, .gz or .xz."""
    return Problem._of(_files.read(path))


def _unpickle(
    labels: int, first: Any, label: Any, cost: Any, unmatched: Any, pairs: Any, triples: Any
) -> Problem:
    costs = _core.Builder.sparse("unary", first, label, cost, labels, unmatched)
    costs.add_pairs(*pairs)
    costs.add_triples(*triples)
    return Problem._of(costs.finish())


def _both(first_name: str, first: object, second_name: str, second: object) -> bool:
    if (first is None) != (second is None):
        raise ValueError(f"give both {first_name} and {second_name}, or neither")
    return first is not None
