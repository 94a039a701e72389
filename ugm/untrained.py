"""The matcher that needs no run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from PIL.Image import Image

from .data.landmarks import Ids, Landmarks
from .model import untrained
from .model.backbone import Backbone
from .pairing import Match, checked, listed


class UntrainedMatcher:
    """Matches the points of any object, without a run. Make one with `load()`.

    It knows no class and no keypoint. The first image's points are its universe, and any point
    without a partner gets a new node.
    """

    def __init__(self, backbone: str, device: torch.device) -> None:
        self.device = device
        self.model = untrained.Untrained(Backbone(backbone, 1, untrained.SIZE).to(device))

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
        """Matches the points of two pictures.

        The arguments are those of `Matcher.match`.

        Returns:
            The matching. It has no names and no outliers, only points without a partner.

        Raises:
            ValueError: As for `Matcher.match`.
        """
        return self._pair(checked(image1, points1, box1, "1"), checked(image2, points2, box2, "2"))

    def match_many(
        self, images: Sequence[Any], points: Sequence[Any], *, boxes: Sequence[Any] | None = None
    ) -> list[Ids]:
        """Matches each picture to the first.

        The arguments are those of `Matcher.match_many`.

        Returns:
            For each picture, which of the first's points each of its points matches, or -1.

        Raises:
            ValueError: As for `Matcher.match_many`.
        """
        if not (objects := listed(images, points, boxes)):
            return []
        first = checked(*objects[0])
        others = (self._pair(checked(*each), first).labels for each in objects[1:])
        return [np.arange(len(first.points)), *others]

    def _pair(self, first: Landmarks[Image], second: Landmarks[Image]) -> Match:
        labels, confidence, energies = self.model.match(first, second)
        nodes, matched = np.full(len(second.points), -1), np.flatnonzero(labels >= 0)
        nodes[labels[matched]] = matched
        nodes[nodes < 0] = len(labels) + np.arange(len(nodes) - len(matched))
        return Match(labels, np.arange(len(labels)), nodes, *energies, confidence)
