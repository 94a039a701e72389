"""Spectral synchronisation, on matchings made from known labels."""

import itertools

import numpy as np
import pytest

from ugm_solver import synchronise


def pairwise(truths, rng, missing=0.0, wrong=0.0):
    matchings = {}
    for i, j in itertools.combinations(range(len(truths)), 2):
        if rng.random() >= missing:
            place = {label: k for k, label in enumerate(truths[j])}
            labels = np.array([place.get(label, -1) for label in truths[i]])
            moved = np.flatnonzero(rng.random(len(labels)) < wrong)
            labels[moved] = np.roll(labels[moved], 1)
            matchings[i, j] = labels
    return matchings


def same(labelings):
    labels = np.concatenate(labelings)
    return (labels[:, None] == labels) & (labels >= 0)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("missing", "wrong", "hidden"), [(0, 0, 4), (0.5, 0.15, 0), (0.4, 0.1, 3)])
def test_labels_are_recovered(seed, missing, wrong, hidden):
    rng = np.random.default_rng(seed)
    truths = [rng.permutation(10)[rng.integers(hidden + 1) :] for _ in range(20)]
    found = synchronise(pairwise(truths, rng, missing, wrong), list(map(len, truths)), universe=10)
    assert (same(found) == same(truths)).all()


@pytest.mark.parametrize("seed", range(10))
def test_spare_labels_split_no_node(seed):
    rng = np.random.default_rng(seed)
    truths = [rng.permutation(5) for _ in range(20)]
    found = synchronise(pairwise(truths, rng, 0.5, 0.1), [5] * 20, universe=10)
    assert (same(found) == same(truths)).all()


def test_a_chain_of_graphs():
    rng = np.random.default_rng(0)
    truths = [rng.permutation(6) for _ in range(60)]
    chain = {(i, j): labels for (i, j), labels in pairwise(truths, rng).items() if j == i + 1}
    assert (same(synchronise(chain, [6] * 60)) == same(truths)).all()


def test_separate_groups_and_loners():
    a, b, c, d, alone, empty = synchronise({(0, 1): [1, 0, -1], (3, 2): [0, 1]}, [3, 2, 2, 2, 1, 0])
    assert a.tolist() == [b[1], b[0], -1]
    assert c.tolist() == d.tolist()
    assert min(*b, *c) >= 0
    assert (alone.tolist(), empty.tolist(), synchronise({}, [])) == ([-1], [], [])


@pytest.mark.parametrize(
    ("matchings", "sizes", "cause"),
    [
        ({(0, 2): [0]}, [1, 1], "not two of the 2 graphs"),
        ({(0, 1): [0, 1]}, [1, 1], r"matchings\[0, 1\]"),
        ({(0, 1): [5]}, [1, 1], "out of range"),
        ([[0]], [1, 1], "must map pairs"),
        ({}, [10**6], "at most"),
    ],
)
def test_bad_input(matchings, sizes, cause):
    with pytest.raises(ValueError, match=cause):
        synchronise(matchings, sizes)
