"""The solver as a layer of a network, with black-box gradients (Vlastelica et al. 2020)."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import pad

from ugm_solver import Problem, solve_batch

Batch = Tensor | Sequence[Tensor]
_Edges = list[tuple[Tensor, Tensor]]  # of both graphs, for each item


class Matchings(NamedTuple):
    """Zeros and ones in the shapes of the costs: which of those the matchings pay."""

    nodes: Batch
    edges: Batch | None


class MatchingLayer(torch.nn.Module):
    """Solves a batch of `Problem.from_graphs` problems, and passes gradients back to their costs.

    The backward pass solves again, with the costs moved by `strength` times the incoming gradient,
    and returns the change of the matching over `strength`.

    Args:
        strength: The paper's lambda. Too small a value changes no matching, and gives no gradient.
        unmatched_cost: The price of leaving a node unmatched, or one for each node. It may be a
            `Parameter`, which is then learned. `None` matches the smaller side.
        max_iterations: For each solve.
        options: For `solve_batch`, such as `threads`.
    """

    def __init__(
        self,
        strength: float,
        *,
        unmatched_cost: float | Tensor | None = None,
        max_iterations: int | None = 100,
        **options: Any,
    ) -> None:
        super().__init__()
        if isinstance(strength, Tensor) and strength.requires_grad:
            raise ValueError("strength cannot be learned: the matchings do not depend on it")
        if not 0 < strength < math.inf:
            raise ValueError(f"strength must be a positive number, not {strength!r}")
        self.strength, self.unmatched_cost = strength, unmatched_cost
        self.options = {"max_iterations": max_iterations, **options}

    def forward(
        self,
        node_costs: Batch,
        edges1: Batch | None = None,
        edges2: Batch | None = None,
        edge_costs: Batch | None = None,
        *,
        sizes: Any = None,
    ) -> Matchings:
        """Each argument is a list with a tensor per item, or one tensor with the items stacked.

        Args:
            node_costs: (n, m) per item.
            edges1, edges2: Directed edges, (E1, 2) and (E2, 2). Rows of -1 are padding.
            edge_costs: (E1, E2), paid when the one edge is mapped onto the other.
            sizes: Each item's true (n, m), if `node_costs` is padded.
        """
        count = len(node_costs)
        if len({edges1 is None, edges2 is None, edge_costs is None}) > 1:
            raise ValueError("give all of edges1, edges2 and edge_costs, or none")
        given = {"edges1": edges1, "edges2": edges2, "edge_costs": edge_costs, "sizes": sizes}
        for name, batch in given.items():
            if batch is not None and len(batch) != count:
                raise ValueError(f"{name} has {len(batch)} items, but node_costs has {count}")
        if not count:
            return Matchings(node_costs, edge_costs)

        nodes = [_unpadded(k, costs, sizes) for k, costs in enumerate(node_costs)]
        if edges1 is None or edges2 is None or edge_costs is None:
            edges = [(torch.zeros(0, 2, dtype=torch.long),) * 2] * count
            pairs = [costs.new_zeros(0, 0) for costs in nodes]
        else:
            edges = [(a.cpu(), b.cpu()) for a, b in zip(edges1, edges2, strict=True)]
            pairs = list(edge_costs)
        costs = [*nodes, *pairs, *_prices(self.unmatched_cost, nodes)]
        if any(each.requires_grad for each in costs):  # no gradient passes through integers
            costs = [each if each.is_floating_point() else each.double() for each in costs]
        paid = _BlackBox.apply(self, edges, *costs)  # type: ignore[no-untyped-call]
        return Matchings(
            _shaped_like(node_costs, paid[:count]),
            None if edge_costs is None else _shaped_like(edge_costs, paid[count : 2 * count]),
        )

    def _paid(self, edges: _Edges, costs: Sequence[Tensor]) -> list[Tensor]:
        """Both lists have every item's nodes, then its pairs of edges, then any prices."""
        count, problems, nodes, pairs = len(edges), [], [], []
        for k, (first, second) in enumerate(edges):
            try:
                problems.append(_problem(first, second, *costs[k::count]))
            except ValueError as error:
                raise ValueError(f"{error} (in item {k})") from None
        for k, result in enumerate(solve_batch(problems, **self.options)):
            if result.energy == math.inf:
                raise ValueError(f"the limit came before any matching was found (in item {k})")
            first, second = (ends.long() for ends in edges[k])
            mapped = torch.tensor([*result.labels.tolist(), -1])[first]
            nodes.append(torch.from_numpy(result.matrix()))
            pairs.append(((mapped[:, None] == second) & (second >= 0)).all(2))
        unmatched = [~matrix.any(1).bool() for matrix in nodes[: len(costs) - 2 * count]]
        return [paid.to(like) for paid, like in zip(nodes + pairs + unmatched, costs, strict=True)]


def _problem(
    first: Tensor, second: Tensor, nodes: Tensor, pairs: Tensor, prices: Tensor | None = None
) -> Problem:
    if first.shape[1:] != (2,) or second.shape[1:] != (2,):
        raise ValueError("edges1 and edges2 must have shape (E, 2); transpose an edge_index")
    if pairs.shape != (shape := (len(first), len(second))):
        raise ValueError(f"edge_costs must have shape {shape}, not {tuple(pairs.shape)}")
    a, b = (first != -1).any(1), (second != -1).any(1)
    return Problem.from_graphs(
        nodes, first[a], second[b], pairs.cpu()[a][:, b], unmatched_cost=prices
    )


def _prices(price: Any, nodes: Sequence[Tensor]) -> list[Tensor]:
    """For each item, what each of its nodes pays if it stays unmatched."""
    if price is None:
        return []
    try:
        if isinstance(price, list | tuple) and price:  # a new tensor would lose their gradients
            price = torch.stack([torch.as_tensor(each, dtype=torch.double) for each in price])
        elif not isinstance(price, Tensor):
            price = torch.tensor(price, dtype=torch.double)
    except (TypeError, RuntimeError):
        raise ValueError(f"unmatched_cost must be a number or a tensor, not {price!r}") from None
    return [price.reshape(()).expand(len(each)) if price.numel() == 1 else price for each in nodes]


class _BlackBox(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, layer: MatchingLayer, edges: _Edges, *costs: Tensor) -> Any:
        paid = layer._paid(edges, costs)
        ctx.layer, ctx.edges = layer, edges
        ctx.save_for_backward(*costs, *paid)
        return tuple(paid)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *slopes: Tensor) -> Any:
        if not all(slope.isfinite().all() for slope in slopes):  # for a GradScaler to notice
            return None, None, *(slope * math.nan for slope in slopes)
        saved, strength = ctx.saved_tensors, ctx.layer.strength
        costs, paid = saved[: len(slopes)], saved[len(slopes) :]
        moved = [
            cost.cpu().double() + strength * slope.cpu().double()
            for cost, slope in zip(costs, slopes, strict=True)
        ]
        changed = zip(ctx.layer._paid(ctx.edges, moved), paid, strict=True)
        return None, None, *((new.to(old) - old) / strength for new, old in changed)


def _unpadded(item: int, costs: Tensor, sizes: Any) -> Tensor:
    if not (isinstance(costs, Tensor) and costs.ndim == 2):
        raise ValueError("node_costs must be a batch of (n, m) tensors; for one, pass [costs]")
    size = costs.shape if sizes is None else tuple(torch.as_tensor(sizes[item]).ravel().tolist())
    if len(size) != 2 or any(a not in range(b + 1) for a, b in zip(size, costs.shape, strict=True)):
        raise ValueError(f"sizes[{item}] must be (n, m) within {tuple(costs.shape)}, not {size}")
    return costs[: int(size[0]), : int(size[1])]


def _shaped_like(batch: Batch, items: Sequence[Tensor]) -> Batch:
    padded = [
        pad(item, (0, like.shape[1] - item.shape[1], 0, like.shape[0] - item.shape[0]))
        for item, like in zip(items, batch, strict=True)
    ]
    return torch.stack(padded) if isinstance(batch, Tensor) else padded
