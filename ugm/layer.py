"""The solver as a layer of a network, with black-box gradients (Vlastelica et al. 2020)."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from ugm_solver._batch import Packed, paid_costs
from ugm_solver._input.convert import Indices, Reals, indices

Batch = Tensor | Sequence[Tensor]
_Solver = Callable[..., Sequence[Reals]]


class Matchings(NamedTuple):
    """Zeros and ones in the shapes of the costs: which of those the matchings pay."""

    nodes: Batch
    edges: Batch | None


class MatchingLayer(torch.nn.Module):
    """Solves a batch of `Problem.from_graphs` problems, and passes gradients back to their costs.

    The backward pass solves again, with the costs moved by `strength` times the incoming gradient,
    and returns the change of the matching over `strength`. Solves run on the CPU, on every core.

    Args:
        strength: The lambda of Vlastelica et al. If all gradients are zero, raise it. A loss that
            is a mean needs more than a sum.
        unmatched_cost: The price of leaving a node unmatched, or one for each node. A tensor gets a
            gradient, and a `Parameter` is learned. None matches the whole smaller side.
        max_iterations: For each solve.
        **options: For `solve_batch`, such as `threads`.

    Raises:
        ValueError: `strength` is not positive, or asks for a gradient.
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
            edges1: (E1, 2), directed edges: the transpose of an `edge_index`. Rows of -1 are
                padding. The three arguments about edges may be left out together.
            edges2: (E2, 2), the second graph's.
            edge_costs: (E1, E2), paid when the one edge is mapped onto the other.
            sizes: Each item's true (n, m), if `node_costs` is padded.

        Returns:
            `nodes` and `edges`: zeros and ones that say which costs are paid, with the costs'
                shapes, type and device. Without edges, the second is None.

        Raises:
            ValueError: The shapes do not fit, a cost is NaN, or an item has no matching. The
                message names the item.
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

        nodes = _Flat.of(
            node_costs, "node_costs must be a batch of (n, m) tensors; for one, pass [costs]"
        )
        if edges1 is None or edges2 is None or edge_costs is None:
            pairs = _Flat(nodes.values.new_zeros(0), np.zeros((count, 2), np.int64))
            ends1 = ends2 = np.zeros(0, np.int64)
        else:
            pairs = _Flat.of(edge_costs, "edge_costs must be a batch of (E1, E2) tensors")
            ends1, ends2 = _ends(edges1, edges2, pairs.shapes)
        shapes = np.hstack([nodes.shapes, _true_sizes(sizes, nodes.shapes), pairs.shapes])
        costs = [nodes.values, pairs.values, *_prices(self.unmatched_cost)]
        if any(each.requires_grad for each in costs):  # no gradient passes through integers
            costs = [each if each.is_floating_point() else each.double() for each in costs]

        def solver(nodes: Reals, pairs: Reals, prices: Reals | None = None) -> Sequence[Reals]:
            return paid_costs(Packed(shapes, nodes, pairs, ends1, ends2, prices), **self.options)

        paid = _BlackBox.apply(solver, self.strength, *costs)  # type: ignore[no-untyped-call]
        return Matchings(
            nodes.shaped(paid[0], node_costs),
            None if edge_costs is None else pairs.shaped(paid[1], edge_costs),
        )


class _Flat(NamedTuple):
    """A batch's entries in one row, so that it goes to the solver and back as a whole."""

    values: Tensor
    shapes: Indices

    @classmethod
    def of(cls, batch: Batch, refusal: str) -> "_Flat":
        if isinstance(batch, Tensor) and batch.ndim == 3:
            return cls(batch.reshape(-1), np.tile(batch.shape[1:], (len(batch), 1)))
        if not all(isinstance(item, Tensor) and item.ndim == 2 for item in batch):
            raise ValueError(refusal)
        device, types = batch[0].device, {item.dtype for item in batch}
        common = types.pop() if len(types) == 1 else torch.double  # which rounds none of them
        values = torch.cat([item.reshape(-1).to(device, common) for item in batch])
        return cls(values, np.array([item.shape for item in batch], np.int64))

    def shaped(self, values: Tensor, like: Batch) -> Batch:
        if isinstance(like, Tensor):
            return values.view(like.shape)
        items = zip(torch.split(values, self.shapes.prod(1).tolist()), like, strict=True)
        return [item.view(own.shape).to(own.device, _type_for(item, own)) for item, own in items]


def _type_for(matching: Tensor, costs: Tensor) -> torch.dtype:
    return (
        costs.dtype if costs.is_floating_point() or not matching.requires_grad else matching.dtype
    )


def _ends(edges1: Batch, edges2: Batch, shapes: Indices) -> list[Indices]:
    """`shapes` are those of the edge costs."""
    refusal = "edges1 and edges2 must have shape (E, 2); transpose an edge_index"
    sides = _Flat.of(edges1, refusal), _Flat.of(edges2, refusal)
    for k in np.flatnonzero((sides[0].shapes[:, 1] != 2) | (sides[1].shapes[:, 1] != 2)):
        raise ValueError(f"{refusal} (in item {k})")
    wanted = np.column_stack([side.shapes[:, 0] for side in sides])
    for k in np.flatnonzero((wanted != shapes).any(1)):
        raise ValueError(
            f"edge_costs must have shape {tuple(wanted[k].tolist())}, "
            f"not {tuple(shapes[k].tolist())} (in item {k})"
        )
    return [indices(f"edges{k}", side.values, ("E",)) for k, side in enumerate(sides, 1)]


def _true_sizes(sizes: Any, shapes: Indices) -> Indices:
    if sizes is None:
        return shapes
    stacked = isinstance(sizes, Tensor | np.ndarray)
    rows = sizes.reshape(len(sizes), -1).tolist() if stacked else list(map(_listed, sizes))
    for k, (size, (n, m)) in enumerate(zip(rows, shapes.tolist(), strict=True)):
        if not (len(size) == 2 and size[0] in range(n + 1) and size[1] in range(m + 1)):
            raise ValueError(f"sizes[{k}] must be (n, m) within {n, m}, not {size}")
    return np.array(rows, np.int64)


def _listed(size: Any) -> list[Any]:
    return torch.as_tensor(size).ravel().tolist()


def _prices(price: Any) -> list[Tensor]:
    """What a node pays if it stays unmatched, or what each does."""
    if price is None:
        return []
    try:
        if isinstance(price, list | tuple) and price:  # a new tensor would lose their gradients
            price = torch.stack([torch.as_tensor(each, dtype=torch.double) for each in price])
        elif not isinstance(price, Tensor):
            price = torch.tensor(price, dtype=torch.double)
    except (TypeError, RuntimeError):
        raise ValueError(f"unmatched_cost must be a number or a tensor, not {price!r}") from None
    if price.ndim > 1 and price.numel() > 1:
        raise ValueError(f"unmatched_cost must have shape (n,), not {tuple(price.shape)}")
    return [price.reshape(-1)]


class _BlackBox(torch.autograd.Function):
    """`solver` takes arrays of costs, and says how often the best matchings pay each."""

    @staticmethod
    def forward(ctx: Any, solver: _Solver, strength: float, *costs: Tensor) -> Any:
        paid = _paid(solver, costs, costs)
        ctx.solver, ctx.strength = solver, strength
        ctx.save_for_backward(*costs, *paid)
        return tuple(paid)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *slopes: Tensor) -> Any:
        if not all(slope.isfinite().all() for slope in slopes):  # for a GradScaler to notice
            return None, None, *(slope * math.nan for slope in slopes)
        saved, strength = ctx.saved_tensors, ctx.strength
        costs, paid = saved[: len(slopes)], saved[len(slopes) :]
        moved = [
            cost.cpu().double() + strength * slope.cpu().double()
            for cost, slope in zip(costs, slopes, strict=True)
        ]
        changed = zip(_paid(ctx.solver, moved, costs), paid, costs, strict=True)
        return None, None, *((new - old).to(like) / strength for new, old, like in changed)


def _paid(solver: _Solver, costs: Sequence[Tensor], like: Sequence[Tensor]) -> list[Tensor]:
    """The counts of the prices stay in double precision, as a narrow type would round them."""
    nodes, pairs, prices = map(torch.from_numpy, solver(*(_doubles(each) for each in costs)))
    return [nodes.to(like[0]), pairs.to(like[1]), prices][: len(costs)]


def _doubles(costs: Tensor) -> Reals:
    if costs.is_complex():
        raise ValueError(f"costs must hold real numbers, not {costs.dtype}")
    return costs.detach().cpu().double().numpy(force=True)
