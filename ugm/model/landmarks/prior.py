"""What a run keeps of a class besides its weights: names, shapes, templates, a detector, errors."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from ...data.frames import clipped, close_up
from ...data.landmarks import Box, Points, numbered
from ...data.samples import Sample
from ...io.images import as_image, image_size
from ..assignment import Reals
from .detector import Detector
from .errors import HeldOut
from .fusion import ShapeModel
from .shapes import Places, Pose, fitted, laid, length_of, mean_shape, places_of, points_of
from .steps import examples, stepped
from .templates import Refined, Templates
from .views import View

_OBJECTS = 32  # per class; more improve a mean patch little
_PROBES, _LEAST_TOLERANCE = 8, 0.2
_LOOSE = 0.3  # a class's usual misfit to its mean shape, above which that shape tells no pose
_PIXELS = 550  # a frame's side in the pixels of a template: about 12 to a cell of a heat map
_MISTAKEN = 0.2  # of the annotations may have left and right swapped
_AGREED = 2  # such pixels between where the steps and a template put a keypoint
_TURN_PRICE = 0.02  # in misfit per radian, so that of like training objects the nearest wins
_UPRIGHT = 0.12  # radians; training has shown such turns, so a view is not turned for them
_ROOM = 0.06  # of the frame, between the keypoints and its edge


def exemplars(samples: Sequence[Sample]) -> Sequence[Sample]:
    """Those of a class's objects whose shapes and patches are kept."""
    return samples[:: -(-len(samples) // _OBJECTS) or 1]


def _places(sample: Sample, count: int) -> Places:
    places = np.full(count, np.nan, complex)
    places[sample.ids] = places_of(sample.points)
    return places


def _sides(sample: Sample, count: int) -> Places:
    """Its places, and if it is known those that they have in a mirror."""
    mirror = [sample.mirror] if sample.mirror and len(sample.mirror) == count else []
    return np.take(_places(sample, count), [range(count), *mirror], 0)


@dataclass(frozen=True, eq=False)
class ShapePrior:
    names: list[str]
    sided: bool  # a mirror changes the keypoints' names, and training has shown such views
    shapes: Places  # of some training objects, in pixels from the corner of their frames
    frames: Places  # their width and height
    templates: Templates
    errors: HeldOut
    usual: float = 0  # the score of a training object's peaks; 0 if no pose is searched for
    typical: float = 1  # the share of that which an object scores that has not trained
    pull: float = 0  # how far the model of the shape moves keypoints, from 0 to 1
    whole: bool = False  # the frames are whole pictures
    detector: Detector | None = None
    steps: Reals | None = None  # the weights of the steps before the templates, where they help

    @classmethod
    def learn(
        cls, samples: Sequence[Sample], read: Callable[[Path], Image] = as_image
    ) -> "ShapePrior":
        """The names, shapes and templates, from objects of one class."""
        count, chosen = max(sample.count for sample in samples), exemplars(samples)
        names = next((list(s.names) for s in samples if len(s.names) == count), None)
        shapes = np.array([_places(sample, count) for sample in chosen])
        boxes = np.array([clipped(s.box, image_size(s.image)) for s in chosen])
        corners, frames = places_of(boxes[:, :2]), places_of(boxes[:, 2:])
        mean = mean_shape(shapes * _PIXELS / np.sqrt(frames.real * frames.imag)[:, None])
        objects = ((read(sample.image), _sides(sample, count)) for sample in chosen)
        return cls(
            names or list(numbered(count)),
            bool(chosen[0].mirror),
            shapes - corners[:, None],
            frames,
            Templates.learn(mean, objects),
            HeldOut.none(count),
            whole=not any(sample.box for sample in chosen),
        )

    def without(self, row: int, sample: Sample, image: Image) -> "ShapePrior":
        """As if it had not learned from one of its objects."""
        sides, counts = _sides(sample, len(self.names)), np.isfinite(self.shapes).sum(0)
        counts = counts + counts[list(sample.mirror or ())] if len(sides) > 1 else counts
        shapes, frames = (np.delete(own, row, 0) for own in (self.shapes, self.frames))
        templates = self.templates.without(image, sides, counts)
        return replace(self, shapes=shapes, frames=frames, templates=templates)

    def knows(self, sample: Sample) -> bool:
        """Whether an object's shape is one of its own."""
        shown = sample.ids < len(self.names)
        offsets = self.shapes[:, sample.ids[shown]] - places_of(sample.points[shown])
        return shown.sum() > 1 and bool((abs(offsets - offsets[:, :1]).max(1) < 0.05).any())

    def examples(self, sample: Sample, image: Image) -> list[Reals]:
        """From which the steps are learned."""
        fits = ((row, fitted(self.templates.shape, row)) for row in _sides(sample, len(self.names)))
        return [examples(image, row, fit[0]) for row, fit in fits if fit]

    def refined(self, image: Image, places: Places, trusted: NDArray[np.bool_]) -> Refined:
        """By the picture's finer detail. The trusted places tell the object's pose."""
        known = np.where(trusted, places, np.nan)
        if not (fit := fitted(self.templates.shape, known, mirrors=not self._handed)):
            unknown = np.full(len(places), np.nan)
            return Refined(places, unknown, unknown, np.zeros(len(places)))
        if self.steps is None:
            return self.templates.refine(image, places, fit[0])
        places = stepped(self.steps, image, places, fit[0])
        fine = self.templates.refine(image, places, fit[0])
        moves = fine.places - places  # half is taken where the two agree, and else less
        places = places + moves * (0.5 / (1 + abs(moves / fit[0].turn / _AGREED) ** 2))
        return fine._replace(places=places, spread=np.hypot(fine.spread, abs(moves)))

    def places_of(self, sample: Sample) -> Places:
        return _places(sample, len(self.names))

    @cached_property
    def mean(self) -> Places:
        """The mean shape, around 0 and of length 1."""
        shape = self.templates.shape
        return np.asarray((shape - np.nanmean(shape)) / (length_of(shape) or np.inf))

    @cached_property
    def loose(self) -> bool:
        """Whether its keypoints move as they like, as those of birds or of a scene do."""
        misfits = [fit[1] for shape in self.shapes if (fit := fitted(self.mean, shape))]
        return not misfits or bool(np.median(misfits) > _LOOSE)

    @cached_property
    def tolerance(self) -> float:
        """The most misfit to the nearest training shape that is usual for a new object."""
        probes = enumerate(self.shapes[:_PROBES])
        nearest = [self._misfit(shape, np.delete(self.shapes, k, 0)) for k, shape in probes]
        return max(_LEAST_TOLERANCE, 2 * max(nearest, default=0))

    def reach(self, places: Places) -> Places:
        """Wherever an object with about these keypoints may have one, as a wing that it spreads."""
        pose, seen = laid(self.mean, places), places[np.isfinite(places)]
        return np.r_[seen, pose(self._cloud)] if pose and not self.loose else seen

    def oddness(self, places: Places) -> float:
        """By how much keypoints fit every training shape worse than is usual."""
        return max(0, self._misfit(places, self.shapes) - self.tolerance / 2)

    def length(self, places: Places) -> float:
        """Of the object that has these keypoints, with its hidden ones. 0 if they do not tell."""
        pose = laid(self.mean, places)
        return max(abs(pose.turn), length_of(places)) if pose else 0

    def fused(self, places: Places, trusted: NDArray[np.bool_]) -> tuple[Places, Points]:
        better, misfit = self._model.fused(places, trusted)
        return places + self.pull * (better - places), misfit

    def homes(self, places: Places, zoom: bool, any_pose: bool) -> list[View]:
        """Views that show keypoints as training has shown an object's, the most alike first."""
        priced = []
        for shape, sides in zip(*self._framed(zoom), strict=True):
            if not (fit := fitted(shape, places, robust=True, mirrors=any_pose)):
                continue
            pose, misfit = fit
            if pose.mirrored and self.sided:  # training has shown its mirror image too
                pose = pose.after(Pose(-1, sides.real, True))
            angle = abs(np.angle(pose.turn))
            if not pose.mirrored and (angle < _UPRIGHT + misfit / 2 or not any_pose):
                centre = pose.inverse(np.asarray(np.nanmean(places)))
                pose = Pose(abs(pose.turn), complex(pose(centre) - abs(pose.turn) * centre))
            price = misfit + (_TURN_PRICE + misfit / 2) * (angle + pose.mirrored)
            priced.append((price, View.posed(sides, pose)))
        priced.sort(key=lambda pair: pair[0])
        return [view.around(places, _ROOM) for _, view in priced[:4]]

    def upright_around(self, pose: Pose, zoom: bool) -> View:
        """A usual frame, around where the mean shape has this pose."""
        shapes, frames = self._framed(zoom)
        shares = np.array([self.length(shape) or np.nan for shape in shapes]) / abs(pose.turn)
        sides = complex(*np.nanmedian(points_of(frames) / shares[:, None], 0))
        return View.posed(sides, Pose(1, pose.shift - sides / 2))

    def turned(self, box: Box) -> Iterator[View]:
        """Around a box's centre, with its area, and in the shape of a training frame."""
        aspect = np.median(self.frames.real / self.frames.imag)
        sides = complex(aspect, 1) * (box[2] * box[3] / aspect) ** 0.5
        centre = complex(*box[:2]) + complex(*box[2:]) / 2
        for eighths in (4, 0, 2, 6), (1, 3, 5, 7):
            for mirrored in (False,) if self.sided else (False, True):
                for turn in np.exp(0.25j * np.pi * np.array(eighths)):
                    if mirrored or turn != 1:
                        pose = Pose(turn, centre, mirrored).after(Pose(1, -sides / 2))
                        yield View.posed(sides, pose)

    @cached_property
    def _handed(self) -> bool:
        """Whether left is always on the same side, as on an animal seen from above. Keypoints that
        look like its mirror image then have their sides mixed up."""
        fits = [fit[0].mirrored for shape in self.shapes if (fit := fitted(self.mean, shape))]
        return self.sided and not self.loose and sum(fits) <= _MISTAKEN * len(fits)

    @cached_property
    def _cloud(self) -> Places:
        """The keypoints of all the shapes in the pose of the mean one, and their mirror images."""
        fits = [(fitted(self.mean, shape, robust=True), shape) for shape in self.shapes]
        cloud = np.ravel([fit[0].inverse(shape) for fit, shape in fits if fit])
        cloud = cloud[np.isfinite(cloud)]
        axis = np.nansum(self.mean**2)  # twice the angle of the longest one
        mirrored = cloud.conj() * np.exp(1j * np.angle(axis))
        return np.concatenate([cloud, mirrored]) if self.sided else cloud

    @cached_property
    def _model(self) -> ShapeModel:
        return ShapeModel(self.mean, self.shapes, self.errors.rough)

    @cached_property
    def _close_ups(self) -> tuple[Places, Places]:
        sides, points = points_of(self.frames), points_of(self.shapes)
        positions = (own[np.isfinite(own[:, 0])] for own in points / sides[:, None])
        boxes = np.array([close_up(own) for own in positions]).reshape(-1, 4) * np.tile(sides, 2)
        return self.shapes - places_of(boxes[:, None, :2]), places_of(boxes[:, 2:])

    def _framed(self, zoom: bool) -> tuple[Places, Places]:
        """The shapes and frames in which a network has seen the objects largest."""
        return self._close_ups if zoom else (self.shapes, self.frames)

    @staticmethod
    def _misfit(places: Places, shapes: Places) -> float:
        fits = (fitted(shape, places, robust=True) for shape in shapes)
        return min((fit[1] for fit in fits if fit), default=0)
