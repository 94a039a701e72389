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


def _path_of(image: Any) -> Path | None:
    return Path(image) if isinstance(image, str | os.PathLike) else None


class Matcher:
    """A trained run, which matches keypoints and places them. Make one with `load`.

    An image is a path, a PIL image, or an array of shape (height, width) or (height, width, 1, 3 or
    4), with values as for `read_image`. Points are x and y in pixels from the top left corner of
    the image as a viewer shows it. A box is an object's (x, y, width, height).
    """

    def __init__(self, run: Run, device: torch.device, any_pose: bool = True) -> None:
        self.run, self.device, self.any_pose = run, device, any_pose
        self.heads = read_heads(run, device)  # the run's own, then one for each added class
        self.router, self.frame_size = Router(self.heads), self.heads[0].frame_size

    @property
    def classes(self) -> list[str]:
        """The kinds of object that it has been trained on."""
        return [name for head in self.heads for name in head.exemplars]

    def names(self, category: str | None = None) -> list[str]:
        """The keypoints' names: those of the annotations, or else "1", "2" and so on.

        Args:
            category: The class. It matters only if the classes differ in their names.

        Returns:
            The names, by universe node.

        Raises:
            ValueError: The run has no such class, or the classes differ and none is named.
        """
        if category is not None:
            return self._head_of(category).names(category)
        first, *others = (self.names(name) for name in self.classes)
        if any(names != first for names in others):
            raise ValueError(f"the classes differ; name one of {', '.join(self.classes)}")
        return first

    def prior(self, category: str) -> ShapePrior:
        """What the run keeps of a class besides its weights.

        Args:
            category: The class.

        Returns:
            Its shapes and templates, in a form that may change between releases.

        Raises:
            ValueError: The run has no such class.
        """
        return self._head_of(category).priors[category]

    def locate(
        self,
        image: Any,
        box: Any = None,
        *,
        category: str | None = None,
        near: Landmarks[Any] | None = None,
    ) -> Found:
        """Places the keypoints of one object: by default, the surest.

        Args:
            image: The picture.
            box: The object's, if it is known.
            category: Its class; by default, told from the image.
            near: What was found in the last frame. The object is looked for there.

        Returns:
            Its keypoints, which are all NaN if there is no object.

        Raises:
            ValueError: The image or the box is faulty, the class is unknown, or both `box` and
                `near` are given.
            OSError: The image's file cannot be opened.
        """
        given, path = checked(image, [], box, ""), _path_of(image)
        image, box = given.image, given.box
        if near is not None and box is not None:
            raise ValueError("give either a box or the keypoints that an object was near")
        near = near if near is not None and near.seen.any() else None
        name = self._class_of(image, box, category if near is None else near.category)
        finder = self._finder(image, name)
        if near is not None or box is not None:
            views = finder.in_box(box) if near is None else finder.near(self._places(near))
            found = [placed(finder.prior, image, views, name)]
        else:
            found = self.locate_all(image, category=name)
        return replace(found[0] if found else placed(finder.prior, image, None, name), image=path)

    def locate_all(
        self,
        image: Any,
        *,
        category: str | None = None,
        objects: int | None = None,
        near: Sequence[Landmarks[Any]] = (),
    ) -> list[Found]:
        """Places the keypoints of every object.

        Args:
            image: The picture.
            category: Their class. By default any, but of more than eight classes only the one that
                the whole picture resembles.
            objects: At most so many. It tries harder while it has fewer.
            near: What was found in the last frame. They are looked for there first, and the whole
                picture is searched only if one is lost or more `objects` are expected.

        Returns:
            The objects, the surest first. There may be none.

        Raises:
            ValueError: The image is faulty, the class is unknown, or `objects` is below 1.
            OSError: The image's file cannot be opened.
        """
        if objects is not None and (not isinstance(objects, Integral) or objects < 1):
            raise ValueError(f"objects must be a whole number from 1 on, not {objects!r}")
        near = [each for each in near if each.seen.any()]
        path, image, wanted = _path_of(image), as_image(image), objects or len(near)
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
        return [replace(each, image=path) for each in results if each.seen.any()][:objects]

    def track(
        self, video: Any, *, category: str | None = None, objects: int | None = None
    ) -> Iterator[list[Found]]:
        """Follows objects through a film.

        Args:
            video: The path of a video or a stack, or any iterable of images, such as a camera's.
            category: As for `locate_all`.
            objects: How many there are, if that is known. There are then no more tracks than that.

        Returns:
            An iterator with each frame's objects. They have their `frame`, and their track's name
                as `individual`.

        Raises:
            ValueError: The film cannot be read, or as for `locate_all`.
        """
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
        """Matches the keypoints of two objects of one class, which it is not told.

        Args:
            image1: The first picture.
            points1: (n, 2) with at most 1,000 rows, or a file for `read_points`. Keypoints may be
                missing, and some points may be wrong.
            image2: The second picture.
            points2: Its points.
            box1: The first object's. Give it if the run was trained on boxes; otherwise such a run
                takes the points' extent plus a tenth on each side, which outliers distort.
            box2: The second object's.

        Returns:
            The matching, and which keypoint each point is.

        Raises:
            ValueError: An image, a box or the points are faulty, or the points are not in pixels.
            OSError: A file cannot be opened.
        """
        objects = [(image1, points1, box1, "1"), (image2, points2, box2, "2")]
        (first, second), names = self._label(objects)
        return Match.between(first, second, names)

    def match_many(
        self, images: Sequence[Any], points: Sequence[Any], *, boxes: Sequence[Any] | None = None
    ) -> list[Ids]:
        """Matches several objects of one class, so that the matchings agree around every cycle.

        Args:
            images: The pictures.
            points: Each one's points, as for `match`.
            boxes: Each one's box, likewise.

        Returns:
            For each picture, its points' universe nodes. Points with equal nodes match, and -1 is
                an outlier.

        Raises:
            ValueError: The lists differ in length, or as for `match`.
        """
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
    """Opens a trained run, which needs no network. Without a run, it gives an untrained matcher.

    Args:
        run: The folder that `python -m ugm.train` wrote. Nothing in it is unpickled.
        device: By default, a CUDA device if there is one.
        backbone: For the untrained matcher, a name on the Hugging Face hub or a folder. By default
            "facebook/dinov2-small", which the first use downloads.
        any_pose: Whether a run looks for turned and mirrored objects too.

    Returns:
        A `Matcher`, or without a run an `UntrainedMatcher`.

    Raises:
        ValueError: The folder holds no finished run, a damaged one or one of a newer format; the
            device is not there; or both a run and a backbone are given.
    """
    if run is None:
        return UntrainedMatcher(str(backbone or untrained.BACKBONE), pick_device(device))
    if backbone is not None:
        raise ValueError("a run has its own backbone; give either a run or a backbone")
    return Matcher(Run.open(Path(run)), pick_device(device), any_pose)
