"""Finds the objects of one class in a picture, and the views in which the network knows them.

The detector says where an object is and how it lies. The network is shown it as it has been shown a
training object, and then once more where its own keypoints say. So training needs to show no turns.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from PIL.Image import Image
from torch_geometric.data import Data

from ...data.frames import clipped
from ...data.landmarks import Box, Points
from ..head import Head
from .parts import Detection
from .peaks import Picks, pick
from .prior import ShapePrior
from .shapes import Places, Pose, laid, length_of, points_of
from .views import View

# Of a view's quality: it may show an object; it shows one well; no other pose could be better.
_FAINT, FOUND, AT_HOME = 0.3, 0.75, 0.9
_MARGIN = 0.12  # by which a view must beat one that is likelier beforehand
# The mean of that quality and a detection's strength is an object's merit. It must reach the first,
# and come within the second of the best one's in the picture. Loose shapes vary more.
_REAL, _REAL_IF_LOOSE = (0.68, 0.22), (0.6, 0.3)
_MOST_VIEWS = 4  # that follow an object's keypoints
_CLEAR_LEAD = 0.12  # of a detection over its mirror image
_MISSES, _FAILURES = 5, 2  # proposals and detections in a row that are no objects end a search
_LENIENT = 0.85  # on what counts as an object, while some that were expected are missing
_APART = 0.2  # of an object's length: how far the keypoints of two objects usually are at least


class Candidate(NamedTuple):
    view: View
    picks: Picks
    quality: float  # that of a usual object which has not trained is 1

    @property
    def places(self) -> Places:
        """Of the keypoints that are likely in view."""
        return np.where(self.picks.odds > 0, self.view.places(self.picks.positions), np.nan)


Object = list[Candidate]  # its views, the best first


def same(first: Places, second: Places) -> bool:
    """Whether two sets of keypoints lie on one object, whichever is which."""
    short, long = sorted((own[np.isfinite(own)] for own in (first, second)), key=length_of)
    if not (len(short) and len(long)):
        return False
    gaps = abs(short[:, None] - np.r_[long, long.mean()]).min(1)
    near = abs(short.mean() - long.mean()) < _APART * length_of(long)
    return bool(np.median(gaps) <= _APART * length_of(long) * (1 if near else 0.4))


def _merit(views: Object, detection: Detection) -> float:
    return (min(views[0].quality, 1) + min(detection.strength, 1)) / 2


def graph_in(head: Head, image: Image, view: View, points: Points) -> Data:
    """Of given points, as a view shows them."""
    (maps,) = head.fine_pass([view.show(image, head.frame_size)])
    return head.graph(maps, view.positions(points))


def _fit(graph: Data) -> float:
    """How much its points look like keypoints."""
    return float(graph.x.clamp(min=0).amax(1).sum())


@dataclass(frozen=True)
class Finder:
    head: Head
    prior: ShapePrior
    image: Image
    any_pose: bool = True

    def in_box(self, box: Box | None) -> Object | None:
        """The one object that fills a box, or the picture."""
        found = self.followed(self._in_any_pose(box))
        return found if found[0].quality >= _FAINT else None

    def everywhere(self, expected: int = 0, known: Sequence[Object] = ()) -> list[Object]:
        """With those that are known already. It tries harder while fewer than expected are."""
        found, detector = list(known), self.prior.detector
        if not detector:
            return distinct([*found, *filter(None, [self.in_box(None)])])
        if whole_first := self.prior.loose and self.prior.whole:
            found += self._whole()
        leniency, box = _LENIENT if expected else 1, clipped(None, self.image.size)
        proposals = detector.scan(self.head.backbone, self.image, box, leniency)
        least, behind = self._real
        best = max((min(1, views[0].quality) for views in found), default=0)
        tried: list[tuple[float, Object]] = []
        good, failures = list(found), 0
        for each in self._confirmed(proposals, good, leniency):
            wanted = max(least, best - behind) if len(good) >= expected else least * leniency
            if (1 + each.strength) / 2 >= wanted:
                tried.append((merit := _merit(views := self._at(each), each), views))
                best, failures = max(best, merit), 0 if merit >= wanted else failures + 1
                good += [views] * (not failures)
            if failures == _FAILURES:
                break
        found += [views for merit, views in tried if merit >= max(least, best - behind)]
        found = distinct(found) or ([] if whole_first else self._whole())
        for merit, views in sorted(tried, key=lambda pair: -pair[0]):
            if len(found) < expected and merit >= least * leniency:
                found = distinct([*found, views])
        return found

    def near(self, places: Places) -> Object | None:
        """An object that has moved little. One view does, if it is good."""
        view = next(iter(self.homes(places)), View.upright(self.image, None))
        first = self.candidate(view, places)
        found = [first] if first.quality >= AT_HOME else self.followed(first)
        return found if found[0].quality >= FOUND or self._is_confirmed(found[:1]) else None

    def graph(self, points: Points, box: Box | None) -> Data:
        """Of given points, in the pose that is found, unless they fit the upright view better."""
        seen = partial(graph_in, self.head, self.image, points=points)
        upright = View.upright(self.image, box)
        if not (self.any_pose and self.prior.usual):
            return seen(upright)
        best = self._in_any_pose(box)
        if best.view == upright:
            return seen(upright)
        return max(seen(upright), seen(self.followed(best)[0].view), key=_fit)

    def candidate(self, view: View, expected: Places | None = None) -> Candidate:
        """What the network sees in a view. Where the object is expected keeps it off others."""
        prior, around = self.prior, None
        size = self.head.frame_size if view.box else self.head.backbone.size  # as matching shows it
        (maps,) = self.head.coarse_pass([view.show(self.image, size)])
        if expected is not None and not prior.loose:
            around = view.positions(points_of(prior.reach(expected)))
        found = Candidate(view, picks := pick(self.head, maps, len(prior.names), around), 1)
        if not prior.usual:
            return found
        return found._replace(
            quality=(picks.score / prior.usual - prior.oddness(found.places)) / prior.typical
        )

    def followed(self, first: Candidate) -> Object:
        """Looks again where the keypoints say that the object is, and on while that helps much."""
        found = [first]
        while len(found) < _MOST_VIEWS and self.prior.usual and found[0].quality >= _FAINT:
            best = found[0]
            views = self.homes(best.places)
            if not (view := next((v for v in views if v not in [c.view for c in found]), None)):
                break
            found.append(self.candidate(view, best.places))
            found.sort(key=lambda each: -each.quality)
            if found[0].quality < best.quality + _MARGIN:
                break
        return found

    def homes(self, places: Places) -> list[View]:
        return self.prior.homes(places, self.head.network.recipe.zoom, self.any_pose)

    def roomy(self, places: Places) -> View | None:
        """The first view of an object whose shape is still a guess."""
        views = self.homes(places)
        return views[0].around(self.prior.reach(places), 0) if views else None

    @property
    def _real(self) -> tuple[float, float]:
        return _REAL_IF_LOOSE if self.prior.loose else _REAL

    def _whole(self) -> list[Object]:
        """Where the detector has proposed nothing, the network must be the surer."""
        first = self.candidate(View.upright(self.image, None))
        real = first.quality >= (FOUND if self.prior.loose else AT_HOME) or self._is_confirmed(
            [first]
        )
        return [self.followed(first)] if real else []

    def _is_confirmed(self, views: Object) -> bool:
        detector = self.prior.detector
        if views[0].quality < _FAINT or not detector:
            return False
        pose = laid(detector.shape, views[0].places)
        seen = detector.close_up(self.head.backbone, self.image, pose, _LENIENT) if pose else ()
        return any(_merit(views, each) >= self._real[0] for each, _ in seen)

    def _best(self, views: Iterable[View], enough: float, at: Places | None = None) -> Candidate:
        """Of views that come the likeliest first."""
        best = None
        for view in views:
            each = self.candidate(view, at)
            if not best or each.quality > best.quality + _MARGIN:
                best = each
            if best.quality >= enough:
                break
        assert best
        return best

    def _at(self, detection: Detection) -> Object:
        assert self.prior.detector
        sure = self.prior.sided or detection.lead > _CLEAR_LEAD
        places = detection.pose(self.prior.detector.shape)
        views = islice(self._poses(detection), None if detection.strength >= self._real[0] else 1)
        return self.followed(self._best(views, FOUND if sure else AT_HOME, places))

    def _poses(self, detection: Detection) -> Iterator[View]:
        """A symmetric object looks as good in a mirror, which would swap its sides."""
        assert self.prior.detector
        pose, rival, shape = detection.pose, detection.rival, self.prior.detector.shape
        upright = [self.prior.upright_around(pose, self.head.network.recipe.zoom)]
        if not self.any_pose:
            return iter(upright)
        if pose.mirrored and detection.lead <= _CLEAR_LEAD:
            pose, rival = rival, pose
        poses = pose, *[rival] * (not self.prior.sided), pose.after(Pose(-1))
        turned = (view for each in poses if (view := self.roomy(each(shape))))
        return chain(upright, turned) if self.prior.loose else chain(turned, upright)

    def _in_any_pose(self, box: Box | None) -> Candidate:
        """A nearly symmetric object's mirror image passes for it, so that takes a better view."""
        views = chain([View.upright(self.image, box)], self._other_poses(box))
        return self._best(views, FOUND if self.prior.sided or self.prior.loose else AT_HOME)

    def _other_poses(self, box: Box | None) -> Iterator[View]:
        """Of the object in a box. Without a detector, the box is turned in steps of 45 degrees."""
        detector, box = self.prior.detector, clipped(box, self.image.size)
        if detector:
            proposals = detector.scan(self.head.backbone, self.image, box, _LENIENT)
            for each in self._confirmed(proposals[:2], [], _LENIENT):
                yield from self._poses(each)
                return
        elif self.prior.usual and self.any_pose:
            for view in self.prior.turned(box):
                seen = self.candidate(view)
                yield self.followed(seen)[0].view if seen.quality >= _FAINT else view

    def _confirmed(
        self, proposals: Iterable[Detection], found: Sequence[Object], leniency: float
    ) -> Iterator[Detection]:
        """Each once, and none where an object is known well. The caller adds to `found`."""
        detector = self.prior.detector
        assert detector
        waiting, misses = [(each, False) for each in proposals], 0
        aimed: list[Pose] = []
        taken: list[Pose] = []
        while waiting and misses < _MISSES:
            each, sure = waiting.pop(0)
            pose = each.pose
            known = (own[0].places for own in found if own[0].quality >= FOUND)
            if any(same(pose(detector.shape), places) for places in known):
                continue
            if any(pose.resembles(other) for other in (taken if sure else aimed + taken)):
                continue
            if sure:
                taken.append(pose)
                misses = 0
                yield each
            else:
                aimed.append(pose)
                seen = list(detector.close_up(self.head.backbone, self.image, pose, leniency))
                misses += not any(sure for _, sure in seen)
                waiting = sorted(seen, key=lambda pair: not pair[1]) + waiting


def distinct(found: Iterable[Object]) -> list[Object]:
    """Of two on one object the earlier stays, unless the other is clearly better."""
    kept: list[Object] = []
    for each in found:
        rivals = [own for own in kept if same(own[0].places, each[0].places)]
        if all(each[0].quality > own[0].quality + _MARGIN for own in rivals):
            kept = [own for own in kept if not any(own is rival for rival in rivals)] + [each]
    return kept
