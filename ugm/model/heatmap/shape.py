"""Judges whole labelings by a point distribution model: how the class's keypoints vary together.

Edges see two points at a time, and so cannot know that a point lies between its neighbours. The
model needs all points at once, so the solver lists the best labelings and the model rates them.
"""

from dataclasses import replace

import numpy as np
import torch
from scipy.special import gammaln
from torch import Tensor
from torch_geometric.data import Data

from ugm_solver import Problem, best_matchings

from ...data.landmarks import Ids, Points
from ..assignment import Affinities, Rules, Shortlist, assign
from .zoom import centres

_FEWEST_OBJECTS, _FEWEST_KEYPOINTS = 8, 5  # an affine map explains nearly all of fewer keypoints
_LISTED = 24  # labelings with outliers, and as many that match the whole smaller side
_SWEEPS = 10  # for one more, which the edges choose

# These were chosen on held-out training images of Willow.
_SHARPER = 1.5  # the power of a heat map under which its mean is taken
_SHRINKAGE = 0.7  # of the covariance, towards one in which only neighbours move together
_SLACK = 0.15  # of the object's radius: how far the heat maps' affine pose may be off
_NOISE = 0.004  # of the frame, in any annotation
_FREEDOM = 4  # of the Student distribution, whose tails forgive an odd object
_USUAL = 4  # a keypoint's mean log-density there. Any class's is shifted to this.
_WELCOME = 0.5  # added to the price of an outlier while listing, since a good fit favours matches


def expected(heat: Tensor) -> Tensor:
    """(nodes, 3): each heat map's mean x and y, and the probability that its node is in view."""
    cells = heat.flatten(0, 1).float()
    means = (_SHARPER * cells).softmax(0).T @ centres(len(heat), heat.device)
    return torch.column_stack([means, cells.exp().mean(0)])


def distribution(shapes: Points, target: Points, trust: Points) -> tuple[Points, Points]:
    """The mean (keypoints, 2) and covariance of shapes, each laid on `target` by an affine map."""
    count, weights = len(target), np.sqrt(trust)[:, None]
    rows = np.dstack([shapes - shapes.mean(1, keepdims=True), np.ones(shapes.shape[:2])])
    laid = rows @ np.linalg.pinv(weights * rows) @ (weights * target)
    mean, seen = laid.mean(0), np.cov(laid.reshape(len(laid), -1).T)
    apart = ((mean[:, None] - mean) ** 2).sum(2)
    spreads = np.sqrt(seen.diagonal().reshape(count, 2).mean(1))
    together = (np.exp(-2 * apart / (apart.mean() + _NOISE**2)) + np.eye(count)) / 2
    axes = np.c_[(mean - mean.mean(0)) / (mean.std(0) + _NOISE), np.ones(count)]
    smooth = _SHRINKAGE * np.outer(spreads, spreads) * together
    smooth += _SLACK**2 * mean.var(0).sum() * axes @ axes.T + _NOISE**2 * np.eye(count)
    return mean, (1 - _SHRINKAGE) * seen + np.kron(smooth, np.eye(2))


def log_densities(mean: Points, covariance: Points, positions: Points, labelings: Ids) -> Points:
    """Of each labeling's keypoints, with hidden ones integrated out. Outliers have density 1."""
    at = labelings[:, None] == np.arange(len(mean))[:, None]  # labeling, keypoint, point
    offsets = (at @ positions - mean).reshape(len(at), -1)
    kinds, kind_of = np.unique(at.any(2).repeat(2, 1), axis=0, return_inverse=True)
    densities = np.zeros(len(at))
    for k, shown in enumerate(kinds):
        rows, own, half = kind_of.ravel() == k, covariance[shown][:, shown], shown.sum() / 2
        misses = offsets[rows][:, shown].T
        distances = (misses * np.linalg.solve(own, misses)).sum(0)
        peak = (
            gammaln(_FREEDOM / 2 + half) - gammaln(_FREEDOM / 2) - half * np.log(_FREEDOM * np.pi)
        )
        tail = (_FREEDOM / 2 + half) * np.log1p(distances / _FREEDOM)
        densities[rows] = peak - np.linalg.slogdet(own)[1] / 2 - tail
    return densities


def shortlisted(image: Affinities, graph: Data, shapes: Points, rules: Rules) -> Affinities:
    """With its best labelings rated, if enough of the class's `shapes` show every keypoint."""
    shapes, count = shapes[np.isfinite(shapes).all((1, 2))], shapes.shape[1]
    if len(shapes) < _FEWEST_OBJECTS or count < _FEWEST_KEYPOINTS or not image.nodes.size:
        return image
    prices = rules.threshold + _WELCOME, None
    problems = (Problem(-image.nodes, unmatched_cost=price) for price in prices)
    listed = [best_matchings(problem, _LISTED, threads=1).labels for problem in problems]
    labelings = np.unique(np.vstack([*listed, *assign([image], rules, _SWEEPS)]), axis=0)
    places = graph.expected[:count].cpu().double().numpy()
    mean, covariance = distribution(shapes, places[:, :2], places[:, 2].clip(1e-3, 1))
    fits = log_densities(mean, covariance, graph.pos.double().numpy(), labelings)
    # Or a rigid class would need another price of an outlier than margins and other classes use.
    entropy = np.linalg.slogdet(2 * np.pi * np.e * covariance)[1] / 2
    fits += (labelings >= 0).sum(1) * (_USUAL + entropy / count)
    return replace(image, shortlist=Shortlist(labelings, fits))
