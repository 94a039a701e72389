"""The solver as a layer: its matchings, its gradients, and a model that learns through it."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch.nn.functional import pad

from ugm import MatchingLayer


def item(seed, n, m):
    """Node costs, the edges of two complete graphs, and edge costs."""
    generator = torch.Generator().manual_seed(seed)
    edges1, edges2 = (torch.tensor(list(itertools.permutations(range(k), 2))) for k in (n, m))
    nodes, pairs = (
        torch.randn(shape, generator=generator, dtype=torch.double, requires_grad=True)
        for shape in ((n, m), (len(edges1), len(edges2)))
    )
    return nodes, edges1, edges2, pairs


def enumerated(nodes, edges1, edges2, pairs):
    """Which costs the best full matching pays."""
    n, m = nodes.shape
    options = []
    for labels in itertools.permutations(range(max(n, m)), n):
        x = (torch.tensor(labels)[:, None] == torch.arange(m)).double()
        options.append((x, x[edges1[:, 0]][:, edges2[:, 0]] * x[edges1[:, 1]][:, edges2[:, 1]]))
    return min(options, key=lambda paid: (paid[0] * nodes).sum() + (paid[1] * pairs).sum())


@pytest.mark.parametrize("seed", range(4))
def test_matchings_and_gradients_by_enumeration(seed):
    items, strength = [item(seed, 3, 4), item(seed, 4, 2), item(seed, 4, 4)], 3
    slopes = [item(seed + 10, *nodes.shape)[::3] for nodes, *_ in items]
    found = list(zip(*MatchingLayer(strength)(*zip(*items, strict=True)), strict=True))
    torch.autograd.backward([t for paid in found for t in paid], [t for s in slopes for t in s])
    for (nodes, edges1, edges2, pairs), paid, slope in zip(items, found, slopes, strict=True):
        before = enumerated(nodes, edges1, edges2, pairs)
        after = enumerated(nodes + strength * slope[0], edges1, edges2, pairs + strength * slope[1])
        for costs, ours, old, new in zip((nodes, pairs), paid, before, after, strict=True):
            assert torch.equal(ours, old)
            assert torch.equal(costs.grad, (new - old) / strength)
    assert any(nodes.grad.any() for nodes, *_ in items)


def stacked(tensors, filler):
    rows, columns = (max(sizes) for sizes in zip(*(t.shape for t in tensors), strict=True))
    return torch.stack(
        [pad(t, (0, columns - t.shape[1], 0, rows - t.shape[0]), value=filler) for t in tensors]
    )


def test_padding_is_never_read_and_gets_no_gradient():
    lists = nodes, edges1, edges2, pairs = list(zip(item(0, 2, 4), item(1, 4, 3), strict=True))
    padded = [stacked(nodes, torch.nan), stacked(edges1, -1), stacked(edges2, -1)]
    padded.append(stacked(pairs, torch.nan))
    layer = MatchingLayer(50, unmatched_cost=0.5)
    listed, together = layer(*lists), layer(*padded, sizes=torch.tensor([[2, 4], [4, 3]]))
    assert torch.equal(together.nodes, stacked(listed.nodes, 0))
    assert torch.equal(together.edges, stacked(listed.edges, 0))
    (slope,) = torch.autograd.grad(together.nodes.sum(), padded[0])
    expected = torch.autograd.grad(sum(x.sum() for x in listed.nodes), nodes)
    assert torch.equal(slope, stacked(expected, 0))
    assert slope.any()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_node_costs_alone(dtype):
    costs = torch.tensor([[[4, 1], [2, torch.inf]]], dtype=dtype, requires_grad=True)
    nodes, edges = MatchingLayer(1)(costs)
    assert (nodes.tolist(), nodes.dtype, edges) == ([[[0, 1], [1, 0]]], dtype, None)
    (nodes * torch.inf).sum().backward()
    assert costs.grad.isnan().all()
    assert MatchingLayer(1)([]).nodes == []


@pytest.mark.parametrize("shape", [(), (1,), (3,)])
def test_a_learnable_unmatched_cost(shape):
    """Leaving a node unmatched is like giving it a further label of its own."""
    price = torch.nn.Parameter(torch.full(shape, -0.2, dtype=torch.double))
    layer = MatchingLayer(3, unmatched_cost=price)
    assert [*layer.parameters()] == [price]
    costs, slopes = (torch.stack([item(k + s, 3, 4)[0] for k in range(5)]) for s in (0, 10))
    found = torch.autograd.grad(layer(costs).nodes, (costs, price), slopes)
    own = torch.where(torch.eye(3, dtype=bool), price, torch.inf).expand(5, 3, 3)
    wider = MatchingLayer(3)(torch.cat([costs, own], 2)).nodes[..., :4]
    torch.testing.assert_close(found, torch.autograd.grad(wider, (costs, price), slopes))
    assert found[1].any()


def test_every_learnable_input_gets_its_gradient_or_is_refused():
    price = torch.tensor(0.0, requires_grad=True)
    for given in price.exp(), [price + 1, 1.0]:
        nodes, _ = MatchingLayer(5, unmatched_cost=given)(torch.tensor([[[0, 9], [9, 9]]]))
        assert torch.autograd.grad(nodes.sum(), price)[0] == pytest.approx(1 / 5)
    with pytest.raises(ValueError, match="strength cannot be learned"):
        MatchingLayer(price + 1)


def solved(seed):
    batch = zip(item(seed, 5, 5), item(seed, 4, 6), strict=True)
    return MatchingLayer(1, threads=2)(*batch).nodes[0].detach()


@pytest.mark.filterwarnings("ignore:This DataLoader will create", "ignore:.*use of fork")
def test_data_loader_workers_give_the_serial_answers():
    serial = [solved(seed) for seed in range(6)]  # so that threads have run before any fork
    loader = torch.utils.data.DataLoader(range(6), None, num_workers=2, collate_fn=solved)
    assert torch.equal(torch.stack(list(loader)), torch.stack(serial))


def test_items_of_different_types_keep_their_precision():
    large, small = torch.tensor([[2**30 + 1, 2**30], [0, 0]]), torch.eye(2, dtype=torch.half)
    nodes = MatchingLayer(1)([large, small]).nodes
    assert [(x.tolist(), x.dtype) for x in nodes] == [
        ([[0, 1], [1, 0]], x.dtype) for x in (large, small)
    ]


def test_an_executor_gives_the_same_matchings():
    batch = list(zip(item(0, 3, 4), item(1, 4, 2), strict=True))
    with ThreadPoolExecutor(1) as pool:
        shared = MatchingLayer(1, unmatched_cost=0, executor=pool)(*batch)
    torch.testing.assert_close(shared, MatchingLayer(1, unmatched_cost=0)(*batch))


def test_errors_name_the_item():
    layer, (nodes, edges1, edges2, pairs) = MatchingLayer(1), item(0, 3, 3)
    for arguments, cause in [
        ((nodes,), r"for one, pass \[costs\]"),
        (([nodes, nodes * torch.nan],), r"NaN in node_costs.*item 1"),
        (([nodes], [edges1]), "all of edges1, edges2 and edge_costs"),
        (([nodes], [edges1.T], [edges2], [pairs]), "transpose an edge_index"),
        (([nodes], [edges1], [edges2], [pairs[1:]]), r"shape \(6, 6\)"),
        (([nodes] * 2, [edges1], [edges2], [pairs]), "edges1 has 1 items"),
    ]:
        with pytest.raises(ValueError, match=cause):
            layer(*arguments)
    with pytest.raises(ValueError, match=r"sizes\[0\]"):
        layer([nodes], sizes=[(4, 3)])
    with pytest.raises(ValueError, match="strength"):
        MatchingLayer(0)
