"""The model's parts, each against a slow and plain version of itself."""

import itertools

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.ndimage import map_coordinates

from ugm.data.frames import augmented_view, plain_view
from ugm.data.samples import annotated
from ugm.data.sides import mirror_of
from ugm.devices import fast_in_bfloat16, without_tiny_gradients
from ugm.evaluation.protocol import Setting, score
from ugm.model.assignment import Affinities, Rules, assign, compose
from ugm.model.backbone import read_at
from ugm.model.graphs import edges_of, universe_edge, universe_edges
from ugm.model.heatmap.locator import _activated
from ugm.model.heatmap.zoom import close_up_box, joined
from ugm.model.losses import energy_loss
from ugm.model.memory import Memory
from ugm.model.paper.spline import SplineConvolution
from ugm.recipe import RECIPES


def test_bfloat16_only_where_it_is_faster():
    assert fast_in_bfloat16({"cpu_name": "AMD EPYC", "avx512_bf16": True})
    assert fast_in_bfloat16({"cpu_name": "Intel Xeon", "avx512_bf16": True, "amx_bf16": True})
    assert not fast_in_bfloat16({"cpu_name": "Intel Xeon", "avx512_bf16": True})
    assert not fast_in_bfloat16({"cpu_name": "AMD EPYC"})
    assert not fast_in_bfloat16({})


def test_a_sure_softmax_sends_back_no_subnormal_numbers():
    logits = torch.tensor([0.0, -1, -95], requires_grad=True)
    without_tiny_gradients(logits + 0).log_softmax(0)[0].backward()
    assert logits.grad.tolist() == [pytest.approx(0.269, 1e-3), pytest.approx(-0.269, 1e-3), 0]


def test_a_flat_activation_sends_back_no_subnormal_numbers():
    x = torch.linspace(-20, 20, 401, requires_grad=True)
    _activated(x).sum().backward()
    assert x.grad[x.grad != 0].abs().min() > 1e-10
    assert torch.allclose(_activated(x), torch.nn.functional.gelu(x), atol=1e-6)


def test_spline_convolution():
    torch.manual_seed(0)
    layer, x = SplineConvolution(4, knots=3), torch.randn(5, 4)
    edges = torch.tensor([[0, 1, 2, 3, 0], [1, 0, 1, 1, 2]])
    offsets = torch.tensor([[-1, -1], [1, 1], [0.3, -0.8], [0, 0.5], [7, -0.2]])
    matrices = layer.grid.weight.view(3, 3, 4, 4)
    expected = layer.own(x)
    for (j, i), (u, v) in zip(edges.T, offsets.clamp(-1, 1) + 1, strict=True):
        for a, b in itertools.product(range(3), repeat=2):
            hat = max(0, 1 - abs(u - a)) * max(0, 1 - abs(v - b))
            expected[i] += hat * matrices[a, b] @ x[j] / (edges[1] == i).sum()
    torch.testing.assert_close(layer(x, edges, offsets), expected)


def test_universe_edges_skip_the_diagonal():
    start, end = torch.tensor(universe_edges(5)).T
    assert universe_edge(start, end, 5).tolist() == list(range(20))


@pytest.mark.parametrize(
    ("points", "delaunay", "complete"),
    [
        ([], 0, 0),
        ([[0, 0]], 0, 0),
        ([[0, 0], [1, 1]], 2, 2),
        ([[0, 0], [2, 2], [1, 1], [3, 3]], 6, 12),
        ([[1, 1]] * 3, 4, 6),
        ([[0, 0], [4, 0], [0, 3], [5, 5]], 10, 12),
    ],
)
def test_graphs(points, delaunay, complete):
    for kind, count in (True, delaunay), (False, complete):
        edges = set(map(tuple, edges_of(np.reshape(points, (-1, 2)), kind, 10).T.tolist()))
        assert len(edges) == count
        assert edges == {(j, i) for i, j in edges if i != j}


def test_many_points_get_few_edges():
    assert edges_of(np.random.default_rng(0).random((1000, 2)), False, 68).shape[1] <= 6000


def test_the_published_energy_loss():
    affinity = torch.tensor([[7.0, -99], [5, -99], [4, -99], [1, -99]])
    loss = energy_loss(affinity, torch.tensor([0, 0, -1, -1]), RECIPES["paper"])
    assert loss.item() == pytest.approx((0 + 1) / 2 + (1 + 0) / 2)


@pytest.mark.parametrize("seed", range(10))
def test_the_published_assignment(seed):
    """Points above the threshold go, and the others take the labels of highest affinity."""
    rng, links = np.random.default_rng(seed), np.argwhere(~np.eye(5, dtype=bool))
    nodes, edges, energies = rng.normal(size=(5, 4)), rng.normal(size=(20, 12)), np.full(5, -6.0)
    energies[[1, 3]] = -4
    column = {tuple(edge): k for k, edge in enumerate(universe_edges(4))}

    def affinity(x):
        both = [(k, x[i], x[j]) for k, (i, j) in enumerate(links) if min(x[i], x[j]) >= 0]
        return nodes[[0, 2, 4], x[::2]].sum() + sum(edges[k, column[s, t]] for k, s, t in both)

    best = max(([a, -1, b, -1, c] for a, b, c in itertools.permutations(range(4), 3)), key=affinity)
    image = Affinities(nodes, edges, energies, links, universe_edges(4))
    assert assign([image], Rules("filtered", -4.5))[0].tolist() == best


@pytest.mark.parametrize("seed", range(20))
def test_the_bonuses_for_no_outlier_and_no_hidden_keypoint(seed):
    rng = np.random.default_rng(seed)
    nodes = rng.normal(-3, 5, (rng.integers(2, 7), 4)).astype(np.float32)
    no_edges = np.zeros((0, 2), int)
    image = Affinities(nodes, np.zeros((0, 0), np.float32), nodes[:, 0], no_edges, no_edges)

    def gain(labels):
        gains = [nodes[i, s] if s >= 0 else 1 for i, s in enumerate(labels)]
        return sum(gains) + 5 * (-1 not in labels) + 3 * (set(labels) >= {0, 1, 2, 3})

    best = max(itertools.permutations([*range(4), *[-1] * len(nodes)], len(nodes)), key=gain)
    assert tuple(assign([image], Rules("priced", -1, clean_bonus=5, complete_bonus=3))[0]) == best


def test_assignment_to_a_graph_that_is_no_universe():
    """Only the edges tell: a path of three points, against a path among four nodes."""
    path, other = np.array([[0, 1], [1, 2]]), np.array([[3, 0], [0, 2]])
    image = Affinities(np.zeros((3, 4)), np.ones((2, 2)), np.zeros(3), path, other)
    assert assign([image], Rules("ignored", 0))[0].tolist() == [3, 0, 2]


def test_memory_keeps_the_latest_images():
    memory, computed = Memory(), []

    def shades(images):
        computed.extend(image.getpixel((0, 0)) for image in images)
        return computed[-len(images) :]

    asked = [0, 0, *range(100), 99, 50, 0]
    assert list(memory.map(shades, (Image.new("L", (1, 1), k) for k in asked))) == asked
    assert computed == [*range(100), 0]


def test_scores():
    assert compose(np.array([2, -1, 0, 5]), np.array([0, -1, 2])).tolist() == [2, -1, 0, -1]
    truths = [[0, 1, 2, -1], [0, 1, 2, -1], [0], [0]]
    found = [[0, 1, 2, 3], [0, 2, 1, 3], [0], [0]]  # 1 right of 4 found and 3 true; then 1 of 1
    scores = score(list(map(np.array, truths)), list(map(np.array, found)))
    assert scores == pytest.approx((62.5, 200 / 3, 100 * (2 / 7 + 1) / 2, 400 / 9))


def test_the_protocol_draws_its_whole_range():
    rng = np.random.default_rng(0)
    draws = [Setting(True, (1, 10)).draw(10, rng) for _ in range(300)]
    assert {len(kept) for kept, _ in draws} == set(range(4, 11))
    assert {added for _, added in draws} == set(range(1, 11))


def test_mirrors():
    assert mirror_of(["nose", "left eye", "L_Wing", "right eye", "R_Wing"]) == (0, 3, 4, 1, 2)
    assert mirror_of(["leftEar", "rightEar"]) == (1, 0)
    assert mirror_of(["left eye", "tail"]) is mirror_of(["beak", "tail"]) is None


def test_points_follow_their_pixels(tmp_path):
    pixels = np.zeros((200, 300, 3), np.uint8)
    pixels[76:84, 96:104, 0] = pixels[116:124, 176:184, 2] = 255
    Image.fromarray(pixels).save(tmp_path / "a.png")
    points = np.array([[100.0, 80], [180, 120]])
    sample = annotated(tmp_path / "a.png", "dots", points, np.arange(2), (40, 20, 400, 160), (1, 0))
    views = [augmented_view(sample, 128, np.random.default_rng(k), k % 2) for k in range(20)]
    assert {view.mirrored for view in views} == {False, True}
    for image, positions, mirrored in [(*plain_view(sample, 128), False), *views]:
        assert positions[:, 0].argmin() == mirrored
        if (abs(positions - 0.5) < 0.5).all():
            red, blue = (image.getpixel(tuple((p * 128).astype(int))) for p in positions)
            assert min(red[0] - red[2], blue[2] - blue[0]) > 40


def test_interpolation():
    torch.manual_seed(0)
    maps, positions = torch.randn(3, 5, 7, 2), torch.rand(50, 2) * 1.4 - 0.2
    images = torch.arange(50) // 30  # the last has no point
    cells = (positions.numpy() * [7, 5] - 0.5).T[::-1]
    for k, values in enumerate(read_at([maps], positions, images).T):
        expected = map_coordinates(
            maps[..., k].numpy(), [images.numpy(), *cells], order=1, mode="nearest"
        )
        np.testing.assert_allclose(values, expected, atol=1e-5)


def test_a_close_up_sharpens_its_part_of_the_heat_map():
    far, near = torch.zeros(8, 8, 1), torch.zeros(8, 8, 1)
    near[2, 6] = 9
    heat = joined(far, near, np.array([0.5, 0, 0.5, 0.5]))
    assert divmod(int(heat.argmax()), 16) == (2, 14)
    assert heat.exp().mean().item() == pytest.approx(1, rel=1e-4)


def test_the_close_up_holds_the_visible_nodes():
    heat = torch.zeros(16, 16, 3)
    heat[2, 10, 0] = heat[4, 12, 1] = heat[15, 0, 2] = 5
    heat -= heat.exp().mean((0, 1)).log()
    hidden = torch.tensor([0, 0, -2])
    assert close_up_box(heat + hidden).tolist() == [0.5, 0, 0.375, 0.375]
    assert close_up_box(heat) is close_up_box(heat - 2) is None
