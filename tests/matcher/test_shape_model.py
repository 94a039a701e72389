"""Labelings that are judged as whole shapes, and the choice among rules on few objects."""

from itertools import combinations

import numpy as np
import pytest
import torch
from scipy.stats import multivariate_t
from torch_geometric.data import Data

from ugm.model.assignment import Affinities, Rules, assign
from ugm.model.heatmap.shape import distribution, expected, log_densities, shortlisted
from ugm.training.calibration import surest

BOTTLE = np.array([[0.4, 0.1], [0.6, 0.1], [0.3, 0.5], [0.7, 0.5], [0.3, 0.9], [0.7, 0.9]])
RULES = Rules("priced", -2, shape_weight=0.5)


def bottles(count):
    """Both shoulders are at one height, which varies. Each has a pose of its own."""
    rng, shapes = np.random.default_rng(0), np.tile(BOTTLE, (count, 1, 1))
    shapes[:, 2:4, 1] += rng.normal(0, 0.1, (count, 1))
    return shapes @ (300 * np.eye(2) + rng.normal(0, 60, (count, 2, 2))) + 200


def seen(points, nodes):
    no_edges = np.zeros((0, 2), np.int64)
    image = Affinities(nodes, np.zeros((0, 0)), -nodes.max(1, initial=0), no_edges, no_edges)
    places = torch.tensor(np.c_[BOTTLE, np.ones(6)])
    return image, Data(pos=torch.tensor(points), expected=places)


def test_densities_are_marginals_of_one_student_distribution():
    mean, covariance = distribution(bottles(12), BOTTLE, np.ones(6))
    points = np.random.default_rng(1).random((4, 2))
    labelings = np.array([[0, 1, 2, 3], [5, -1, 2, -1], [2, 5, -1, -1], [-1, -1, -1, -1]])
    found = log_densities(mean, covariance, points, labelings)
    for labels, density in zip(labelings[:3], found, strict=False):
        rows = (2 * labels[labels >= 0, None] + [0, 1]).ravel()
        own = multivariate_t(mean.ravel()[rows], covariance[np.ix_(rows, rows)], df=4)
        assert density == pytest.approx(own.logpdf(points[labels >= 0].ravel()))
    assert found[3] == 0


def test_the_shape_tells_a_keypoint_from_an_outlier_that_looks_better():
    points = np.r_[BOTTLE, [[0.7, 0.4]]]
    points[2:4, 1] = 0.6
    nodes = np.where(np.eye(7, 6), 4.0, -9)
    nodes[6, 3] = 4.2
    image, graph = seen(points, nodes)
    assert assign([image], RULES)[0].tolist() == [0, 1, 2, -1, 4, 5, 3]
    rated = shortlisted(image, graph, bottles(20), RULES)
    assert assign([rated], RULES)[0].tolist() == [0, 1, 2, 3, 4, 5, -1]
    assert assign([rated], Rules("priced", -2))[0].tolist() == [0, 1, 2, -1, 4, 5, 3]


def test_it_needs_enough_whole_objects():
    shapes = bottles(20)
    shapes[7:, 0] = np.nan
    assert shortlisted(*seen(BOTTLE, np.eye(6)), shapes, RULES).shortlist is None


@pytest.mark.parametrize("count", [0, 1, 6])
@pytest.mark.parametrize("shape", [BOTTLE, BOTTLE * [0, 1], BOTTLE * 0], ids=["", "line", "dot"])
def test_few_points_and_flat_shapes(shape, count):
    image, graph = seen(BOTTLE[:count], np.where(np.eye(count, 6), 9.0, -99))
    rated = shortlisted(image, graph, np.tile(shape, (9, 1, 1)), RULES)
    assert not rated.shortlist or np.isfinite(rated.shortlist.fits).all()
    assert set(assign([rated], RULES)[0]) <= {-1, *range(count)}


def test_a_heat_map_gives_its_mean_and_mass():
    heat = torch.full((4, 4, 1), -50.0)
    heat[0, 1:3] = np.log(4)
    assert expected(heat)[0].tolist() == pytest.approx([0.5, 0.125, 0.5])


def test_calibration_follows_a_steady_gain_and_no_single_object():
    objects = np.array(list(combinations(range(8), 2)))
    usual = np.random.default_rng(0).uniform(70, 90, len(objects))
    lucky = usual - 1 + 9 * (objects == 3).any(1)
    assert lucky.mean() > usual.mean() + 1
    assert surest(np.array([usual, lucky]), objects) == 0
    assert surest(np.array([usual, lucky, usual + 0.5]), objects) == 2


def test_a_rigid_class_gains_no_more_from_its_shape_than_a_loose_one():
    best = []
    for noise in 0.002, 0.03:
        shapes = BOTTLE + np.random.default_rng(0).normal(0, noise, (20, 6, 2))
        rated = shortlisted(*seen(BOTTLE, np.where(np.eye(6), 4.0, -9)), shapes, RULES)
        best.append(rated.shortlist.fits.max())
    assert best[0] == pytest.approx(best[1], rel=0.05)  # their peak densities differ by 10
