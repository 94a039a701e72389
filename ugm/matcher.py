"""A model, ready to match keypoints or to place them."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, overload

import torch
from PIL.Image import Image
from torch_geometric.data import Data

from .data.frames import box_around, frame
from .data.landmarks import Box, Found, Ids, Landmarks, numbered
from .devices import pick_device
from .io.images import as_image
from .model import untrained
from .model.head import Head, Labeling
from .model.landmarks.finder import Finder, Object, distinct
from .model.landmarks.placing import placed
from .model.landmarks.prior import ShapePrior
from .model.landmarks.shapes import Places, places_of
from .model.landmarks.views import View
from .model.routing import Router
from .pairing import Given, Match, checked, listed
from .runs import Run
from .tracks import Tracker, tracked
from .untrained import UntrainedMatcher
from .weights import read_heads

_GRAPHS = 8  # per batch
_SEARCHED = 8  # classes; of more, only the one that a whole picture looks like is searched for


class Matcher:
    """Points are (x, y) in pixels from the top left corner of the image as a viewer shows it."""

    def __init__(self, run: Run, device: torch.device, any_pose: bool = True) -> None:
        self.run, self.device, self.any_pose = run, device, any_pose
        self.heads = read_heads(run, device)  # the run's own, then one for each added class
        self.router, self.frame_size = Router(self.heads), self.heads[0].frame_size

    @property
    def classes(self) -> list[str]:
        """The kinds of object that it has been trained on."""
        return [name for head in self.heads for name in head.exemplars]

    def names(self, category: str | None = None) -> list[str]:
        """The keypoints' names, by universe node. The class matters only if classes differ."""
        if category is not None:
            return self._head_of(category).names(category)
        first, *others = (self.names(name) for name in self.classes)
        if any(names != first for names in others):
            raise ValueError(f"the classes differ; name one of {', '.join(self.classes)}")
        return first

    def prior(self, category: str) -> ShapePrior:
        """What the run keeps of a class besides its weights."""
        return self._head_of(category).priors[category]

    def locate(
        self,
        image: Any,
        box: Any = None,
        *,
        category: str | None = None,
        near: Landmarks[Any] | None = None,
    ) -> Found:
        """Places the keypoints of the surest object, or of the one in `box`, or of the one that
        was `near` in the last frame. Its class is told from the image, unless named."""
        given = checked(image, [], box, "")
        image, box = given.image, given.box
        if near is not None and box is not None:
            raise ValueError("give either a box or the keypoints that an object was near")
        near = near if near is not None and near.seen.any() else None
        name = self._class_of(image, box, category if near is None else near.category)
        finder = self._finder(image, name)
        if near is not None or box is not None:
            views = finder.in_box(box) if near is None else finder.near(self._places(near))
            return placed(finder.prior, image, views, name)
        found = self.locate_all(image, category=name)
        return found[0] if found else placed(finder.prior, image, None, name)

    def locate_all(
        self,
        image: Any,
        *,
        category: str | None = None,
        objects: int | None = None,
        near: Sequence[Landmarks[Any]] = (),
    ) -> list[Found]:
        """Places every object, or the surest so many `objects`. The surest comes first.

        Those of the last frame are looked for `near` their keypoints. The whole picture is then
        searched only if one is lost, or more `objects` are expected.
        """
        if objects is not None and (not isinstance(objects, Integral) or objects < 1):
            raise ValueError(f"objects must be a whole number from 1 on, not {objects!r}")
        near = [each for each in near if each.seen.any()]
        image, wanted = as_image(image), objects or len(near)
        known: dict[str, list[Object]] = defaultdict(list)
        for each in near:
            if views := self._finder(image, each.category).near(self._places(each)):
                known[each.category].append(views)
        found = {name: distinct(own) for name, own in known.items()}
        if not near or sum(map(len, found.values())) < wanted:
            first = self._class_of(image, None, category)
            others = self.classes if category is None and len(self.classes) <= _SEARCHED else []
            for name in dict.fromkeys([first, *others]):
                expected = wanted if name == first else 0
                found[name] = self._finder(image, name).everywhere(expected, found.get(name, []))
        names = {id(views): name for name, own in found.items() for views in own}
        kept = distinct(views for own in found.values() for views in own)
        named = ((views, names[id(views)]) for views in kept)
        results = [placed(self.prior(name), image, views, name) for views, name in named]
        results.sort(key=lambda each: -each.confidence.mean())
        return [each for each in results if each.seen.any()][:objects]

    def track(
        self, video: Any, *, category: str | None = None, objects: int | None = None
    ) -> Iterator[list[Found]]:
        """The objects of each frame, with their tracks' names as `individual`. `video` is the path
        of a video or a stack, or an iterable of images. `objects` is how many there are."""
        return tracked(Tracker(partial(self.locate_all, category=category), objects), video)

    def match(
        self,
        image1: Any,
        points1: Any,
        image2: Any,
        points2: Any,
        *,
        box1: Any = None,
        box2: Any = None,
    ) -> Match:
        """Matches two objects of one class. A box is (x, y, width, height) around the object."""
        objects = [(image1, points1, box1, "1"), (image2, points2, box2, "2")]
        (first, second), names = self._label(objects)
        return Match.between(first, second, names)

    def match_many(
        self, images: Sequence[Any], points: Sequence[Any], *, boxes: Sequence[Any] | None = None
    ) -> list[Ids]:
        """One universe labeling for each of several objects of one class."""
        objects = listed(images, points, boxes)
        return [labeling.nodes for labeling in self._label(objects)[0]] if objects else []

    def _graph(self, head: Head, marked: Landmarks[Image]) -> Data:
        image, points, box = marked.image, marked.points, marked.box
        picture, positions = frame(image, points, box, self.frame_size)
        graph = head.graph(next(head.coarse_pass([picture])), positions)
        if head.settles(graph):
            return graph
        prior = head.priors[head.category(graph.whole)]
        return Finder(head, prior, image, self.any_pose).graph(points, box)

    def _finder(self, image: Image, category: str) -> Finder:
        head = self._head_of(category)
        return Finder(head, head.priors[category], image, self.any_pose)

    def _places(self, near: Landmarks[Any]) -> Places:
        places, count = places_of(near.in_full().points), len(self.names(near.category))
        if len(places) != count:
            raise ValueError(f"near has {len(places)} keypoints, and {near.category} has {count}")
        return places

    def _class_of(self, image: Image, box: Box | None, named: str | None) -> str:
        if named is not None or len(self.classes) == 1:
            return self.classes[0] if named is None else named
        picture = View.upright(image, box).show(image, self.frame_size)
        head = self.router.choose(self.router.evidence([picture], 1))
        return head.category(next(head.coarse_pass([picture])).whole)

    def _head_of(self, category: str) -> Head:
        for head in self.heads:
            if category in head.exemplars:
                return head
        raise ValueError(f"the run has no class {category!r}, only {', '.join(self.classes)}")

    def _label(self, objects: Sequence[Given]) -> tuple[list[Labeling], list[str]]:
        """With the names of the nodes. Only a few images are in memory at a time."""

        def marked() -> Iterator[Landmarks[Image]]:
            for each in (checked(*given) for given in objects):
                guessed = self.run.cropped and not each.box
                yield replace(each, box=box_around(each.points, each.image)) if guessed else each

        pictures = (frame(o.image, o.points, o.box, self.frame_size)[0] for o in marked())
        head = self.router.choose(self.router.evidence(pictures, len(objects)))
        graphs = [self._graph(head, each) for each in marked()]
        whole = torch.cat([graph.whole for graph in graphs]).mean(0, keepdim=True)
        for graph in graphs:  # every batch then sees the class that all the images show
            graph.whole = whole
        batches = (graphs[k : k + _GRAPHS] for k in range(0, len(graphs), _GRAPHS))
        names = head.names(head.category(whole))
        names += numbered(head.network.size)[len(names) :]  # nodes of larger classes
        return [labeling for batch in batches for labeling in head.label(batch)], names


@overload
def load(
    run: str | os.PathLike[str], device: str | torch.device | None = None, *, any_pose: bool = True
) -> Matcher: ...
@overload
def load(
    run: str | os.PathLike[str] | None = None,
    device: str | torch.device | None = None,
    *,
    backbone: str | os.PathLike[str] | None = None,
    any_pose: bool = True,
) -> Matcher | UntrainedMatcher: ...
def load(
    run: str | os.PathLike[str] | None = None,
    device: str | torch.device | None = None,
    *,
    backbone: str | os.PathLike[str] | None = None,
    any_pose: bool = True,
) -> Matcher | UntrainedMatcher:
    """Opens a run folder, on a CUDA device if there is one and no other is named.

    Without a run it gives a matcher that needs no training, on DINOv2 or another `backbone`.
    Without `any_pose`, a run never looks for a turned or mirrored object.
    """
    if run is None:
        return UntrainedMatcher(str(backbone or untrained.BACKBONE), pick_device(device))
    if backbone is not None:
        raise ValueError("a run has its own backbone; give either a run or a backbone")
    return Matcher(Run.open(Path(run)), pick_device(device), any_pose)
