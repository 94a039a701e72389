"""Linking objects from frame to frame, and when a frame is searched."""

import numpy as np
import pytest

from ugm.data import Landmarks
from ugm.tracks import Linker, Tracker

BODY = np.array([[-20.0, 0], [0, 5], [20, 0]])


def animal(name, x, y, category="object"):
    return Landmarks(None, BODY + np.array([x, y]), category=category, specimen=name)


def identities(frames, objects=None):
    """Each animal's tracks. The order within a frame is random."""
    linker, rng, tracks = Linker(objects), np.random.default_rng(0), {}
    for frame in frames:
        for each in linker.link([frame[k] for k in rng.permutation(len(frame))]):
            tracks.setdefault(each.specimen, set()).add(each.individual)
    return tracks


def are_kept(tracks):
    return all(len(own) == 1 for own in tracks.values()) and len(
        set.union(*tracks.values())
    ) == len(tracks)


@pytest.mark.parametrize("hidden", [(), (9, 10, 11)])
def test_animals_that_pass_each_other_keep_their_tracks(hidden):
    """At the crossing, each is nearest to where the other has been."""
    frames = [
        [animal("a", 12 * t, 0), animal("b", 252 - 12 * t, 4)][t in hidden :] for t in range(22)
    ]
    assert are_kept(identities(frames))


def test_a_crowd_with_gaps_and_hidden_keypoints():
    rng = np.random.default_rng(1)
    places, frames = 90.0 * np.argwhere(np.ones((4, 5))), []
    for _ in range(60):
        places += rng.normal(0, 2, places.shape)
        frames.append([animal(str(k), *xy) for k, xy in enumerate(places) if rng.random() < 0.9])
        for each in frames[-1]:
            each.points[rng.permutation(3)[: rng.integers(3)]] = np.nan
    frames.insert(
        0, [animal(str(k), *xy) for k, xy in enumerate(90.0 * np.argwhere(np.ones((4, 5))))]
    )
    assert are_kept(identities(frames))


@pytest.mark.parametrize(("gap", "far"), [(0, 900), (150, 0)])
def test_a_stranger_starts_a_track_unless_the_number_is_known(gap, far):
    frames = [[animal("a", 0, 0)], *[[]] * gap, [animal("a", far, 0)]]
    assert identities(frames) == {"a": {"individual1", "individual2"}}
    assert identities(frames, objects=1) == {"a": {"individual1"}}


def test_a_track_keeps_its_class():
    assert are_kept(identities([[animal("a", 0, 0, "fly")], [animal("b", 0, 0, "bee")]]))


@pytest.mark.parametrize("objects", [None, 2])
def test_frames_are_searched_rarely_but_soon_after_a_loss(objects):
    searched = []

    def locate_all(t, objects=None, near=()):
        there = [animal("a", t, 0), *[animal("b", t, 200)] * (t not in (70, 71))]
        if not near:
            searched.append(t)
        return [o for o in there if not near or o.specimen in {n.specimen for n in near}]

    seen = list(map(Tracker(locate_all, objects), range(100)))
    assert [t for t, frame in enumerate(seen) if len(frame) < 2] == [70, 71, 72]
    assert {(o.specimen, o.individual[-1]) for frame in seen for o in frame} == {
        ("a", "1"),
        ("b", "2"),
    }
    assert searched == ([0, 71, 73] if objects else [0, 32, 64, 71, 73, 77, 85])
