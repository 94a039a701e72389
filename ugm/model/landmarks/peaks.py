"""One place for each keypoint in a frame. The solver picks among the heat maps' peaks, with the
network's edges, so that the shape holds together."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.special import expit, log_softmax, logit, logsumexp

from ...data.landmarks import Ids, Points
from ..assignment import Affinities, Reals, Rules, assign
from ..graphs import universe_edges
from ..head import Head
from ..network import HeatMaps

_PEAKS, _WITHIN = 3, 6  # the most per keypoint, and how far below its best in log-density
_WINDOW = 0.065  # of the frame: how far a peak's cells reach
_PRICE = 1000  # of leaving a peak unused, so that every keypoint takes one
_EDGE_WEIGHT = 0.1
_MAYBE = 0.05  # a keypoint that is less likely to be visible is not looked for
_NEAR = 0.2  # of an object's size: how far from where it is expected a peak may well be
_GRID = 24  # places along a side at which a network without heat maps is asked


class Picks(NamedTuple):
    """One row per keypoint, with NaN for those that the network takes to be hidden."""

    positions: Points
    spread: Points  # the deviation of its peak along an axis, as a share of the frame
    odds: Points  # the log-odds that it is in view
    sure: Points  # how clear the peak is, and how well it fits the others
    score: float  # the mean log-odds of a peak, plus those of an edge


def _heat(head: Head, maps: HeatMaps) -> Reals:
    """(rows, columns, nodes): the log-odds that a place is a node, against a random point."""
    if head.network.recipe.heat_maps:
        return maps.layers[0].float().cpu().numpy()
    grid = (np.argwhere(np.ones((_GRID, _GRID)))[:, ::-1] + 0.5) / _GRID
    nodes = log_softmax(head.network.affinities([head.graph(maps, grid)])[0].nodes, 0)
    return nodes.reshape(_GRID, _GRID, -1) + np.log(_GRID**2)  # type: ignore[no-any-return]


def _peaks(heat: Reals) -> list[tuple[float, float, float, float, float]]:
    """Of one map, the best first: x and y of its centre of mass, its height, mass and spread."""
    reach, found = round(_WINDOW * len(heat)), []
    tops = np.argwhere(
        (heat == maximum_filter(heat, 2 * reach + 1)) & (heat > heat.max() - _WITHIN)
    )
    density = np.exp(heat - logsumexp(heat))
    for top in tops[np.argsort(-heat[tuple(tops.T)], kind="stable")[:_PEAKS]]:
        cells = np.mgrid[
            tuple(slice(max(0, k - reach), min(len(heat), k + reach + 1)) for k in top)
        ]
        weights = density[tuple(cells)]
        centre = (cells * weights).sum((1, 2)) / weights.sum()
        variance = ((cells - centre[:, None, None]) ** 2 * weights).sum() / weights.sum() / 2
        y, x = (centre + 0.5) / len(heat)
        found.append((x, y, heat[tuple(top)], weights.sum(), (variance + 0.08) ** 0.5 / len(heat)))
    return found


def _support(image: Affinities, labels: Ids, nodes: int) -> Points:
    """For each point, the mean log-odds of its edges to other labelled points."""
    rows = np.full((nodes + 1, nodes + 1), -1)
    rows[tuple(universe_edges(nodes).T)] = np.arange(nodes * (nodes - 1))
    columns = rows[tuple(labels[image.edge_list].T)]
    used = np.flatnonzero(columns >= 0)
    starts, evidence = image.edge_list[used, 0], image.edges[used, columns[used]]
    counts = np.bincount(starts, minlength=len(labels))
    return np.asarray(np.bincount(starts, evidence, len(labels)) / counts.clip(1))


def _astray(positions: Points, around: Points) -> Points:
    """What peaks lose, in log-odds, for lying far from an object with these keypoints."""
    gaps = np.linalg.norm(positions[:, None] - around, axis=2).min(1)
    return np.asarray(2 * np.log1p((gaps / (_NEAR * np.ptp(around, axis=0).max() + 0.02)) ** 2))


def pick(head: Head, maps: HeatMaps, count: int, around: Points | None = None) -> Picks:
    """For the first `count` nodes of the universe, and the object that lies about `around`."""
    heat = _heat(head, maps)[..., :count]
    visible = np.exp(heat.astype(float)).mean((0, 1)).clip(1e-6, 1 - 1e-6)
    peaks = {node: _peaks(heat[..., node]) for node in np.flatnonzero(visible >= _MAYBE)}
    positions, spread, sure = np.full((count, 2), np.nan), np.full(count, np.nan), 0 * visible
    if visible.max() < 0.5:
        return Picks(positions, spread, logit(visible), sure, 0)
    owners = np.repeat(list(peaks), [len(own) for own in peaks.values()])
    table = np.concatenate(list(peaks.values()))
    (image,) = head.network.affinities([head.graph(maps, table[:, :2])])
    nodes = np.full_like(image.nodes, -np.inf)
    losses = 0 if around is None else _astray(table[:, :2], around)
    nodes[np.arange(len(owners)), owners] = table[:, 2] - losses
    image = Affinities(nodes, image.edges, image.energies, image.edge_list, image.target_edges)
    (labels,) = assign([image], Rules("priced", _PRICE, _EDGE_WEIGHT))
    taken = labels >= 0
    support, table, labels = (
        _support(image, labels, head.network.size)[taken],
        table[taken],
        labels[taken],
    )
    positions[labels], spread[labels] = table[:, :2], table[:, 4]
    sure[labels] = table[:, 3] * expit(support + 2)
    scores = (table[:, 2] + support)[visible[labels] >= 0.5]
    return Picks(positions, spread, logit(visible), sure, float(scores.mean()))
