"""Finds where objects of one class lie in a picture, how large they are and how they are turned.

A linear map turns the frozen features into part maps. A scan of the picture, in which the smallest
object fills one cell, proposes objects. A small close-up then confirms each and tells its pose.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import adaptive_avg_pool2d, layer_norm

from ...data.landmarks import Box
from ..assignment import Reals
from ..backbone import Backbone, pixels_of
from .parts import Detection, detections, drawn, parts_of
from .shapes import Places, Pose
from .views import View

CELL = 14  # pixels of what the backbone is shown
CLOSE_UP = 9  # cells along its side
_AIMED = 6  # an object's length in its close-up, in cells
_CLOSE_LENGTHS = 2 ** np.arange(1, 3.6, 1 / 6)
_SMALLEST, _LARGEST = 0.25, 2  # of the trained length
_SPECK = 32, 0.17  # pixels, and trained lengths: what is shorter than both is no object
_LONGEST = 16  # cells, of an object that a scan finds; a coarser scan finds longer ones
_FEWEST_CELLS = 14  # along the longer side of a scan
_CELLS, _MOST_CELLS = 4096, 40_000  # in a scan, unless the training pictures need more; at all
_TILE, _MARGIN = 22, 1  # cells
_PROPOSED, _CONFIRMED = 0.35, 0.5  # of the usual strength
_PLAIN = 0.85  # of it: such an object needs no better close-up
_UNLIKE = 0.12  # off that, each time that an object is as unlike the mean one again as is usual


@torch.inference_mode()
def features(backbone: Backbone, images: Sequence[Image.Image]) -> Reals:
    """(images, rows, columns, channels), the last of which is constant."""
    pixels = torch.cat([pixels_of(image) for image in images])
    cells = pixels.shape[1] // CELL, pixels.shape[2] // CELL
    layers = [
        adaptive_avg_pool2d(layer_norm(m.float(), m.shape[3:]).permute(0, 3, 1, 2), cells)
        for m in backbone(pixels)
    ]
    joined = torch.cat([*layers, torch.ones_like(layers[0][:, :1])], 1)
    return joined.permute(0, 2, 3, 1).cpu().numpy()


def appearance(cells: Reals, parts: Places, pose: Pose) -> Reals:
    """The mean features of an object, at unit length."""
    mean = np.tensordot(drawn(parts, pose, cells.shape).sum(2), cells, 2)
    return np.asarray(mean / (np.linalg.norm(mean) + 1e-9))


def _tiles(count: int) -> list[tuple[slice, slice]]:
    """Along one axis: the cells that each tile answers for, and those that it shows."""
    ends = np.linspace(0, count, 1 + -(-count // _TILE)).round().astype(int).tolist()
    return [
        (slice(start, end), slice(max(0, start - _MARGIN), min(count, end + _MARGIN)))
        for start, end in pairwise(ends)
    ]


@dataclass(frozen=True, eq=False)
class Detector:
    shape: Places  # the mean one, around 0 and of length 1
    weights: Reals  # (channels, parts)
    look: Reals  # the mean appearance
    length: float  # of a training object, in pixels
    share: float  # that length over the root of its picture's area
    strength: float = 1  # of a training object in a close-up
    likeness: float = 1  # of its appearance to the mean one
    stretch: float = 1  # its length over the one that is detected

    @cached_property
    def parts(self) -> Places:
        return parts_of(self.shape)

    def scan(
        self, backbone: Backbone, image: Image.Image, box: Box, leniency: float
    ) -> list[Detection]:
        """Proposals in pixels, the strongest first. The trained size is that in pixels as well as
        that beside the picture, since pictures get cropped as well as resized."""
        area, longer = box[2] * box[3], max(box[2:])
        relative = self._relative(image)
        short, long = _SMALLEST * min(relative, self.length), _LARGEST * max(relative, self.length)
        cell = max(short, min((area / _CELLS) ** 0.5, _SMALLEST * relative))
        cell = max(min(cell, longer / _FEWEST_CELLS), (area / _MOST_CELLS) ** 0.5)
        found: list[Detection] = []
        shortest = max(1, min(short, longer / 2) / 2 / cell)
        while True:
            lengths = 2 ** np.arange(np.log2(shortest), np.log2(_LONGEST) + 0.1, 1 / 3)
            maps, grid = self._maps(backbone, image, box, cell), Pose(cell, complex(*box[:2]))
            found += self._found(maps, lengths, _PROPOSED * leniency, grid)
            if min(long, longer) <= _LONGEST * cell:
                return sorted(found, key=lambda each: -each.strength)
            cell, shortest = min(4 * cell, longer / _FEWEST_CELLS), 3

    def close_up(
        self, backbone: Backbone, image: Image.Image, pose: Pose, leniency: float
    ) -> Iterator[tuple[Detection, bool]]:
        """What lies around a proposal, and for each whether it is seen well enough to be sure of.
        The picture is not turned, since training has shown every turn."""
        cell, sides = abs(pose.turn) / _AIMED, complex(CLOSE_UP, CLOSE_UP)
        grid = Pose(cell, pose.shift - cell * sides / 2)
        (cells,) = features(backbone, [View.posed(sides, grid).show(image, CELL * CLOSE_UP)])
        speck = min(_SPECK[0], _SPECK[1] * min(self.length, self._relative(image)))
        for each in self._found(cells @ self.weights, _CLOSE_LENGTHS, _CONFIRMED * leniency, grid):
            within = grid.inverse.after(each.pose)
            unlike = float(1 - appearance(cells, self.parts, within) @ self.look)
            strength = each.strength - _UNLIKE * max(0, unlike / max(1 - self.likeness, 0.05) - 1)
            if strength >= _CONFIRMED * leniency and abs(each.pose.turn) >= speck:
                offset, size = abs(within.shift - sides / 2), abs(within.turn) / _AIMED
                framed = offset < _AIMED / 4 and 0.65 < size < 1.5
                yield each._replace(strength=strength), framed or (strength > _PLAIN and size > 0.5)

    def in_close_up(self, cells: Reals) -> Detection | None:
        """The best one, in cells."""
        return next(detections(cells @ self.weights, self.parts, _CLOSE_LENGTHS, 0.05), None)

    def _relative(self, image: Image.Image) -> float:
        """The length that is to this picture as a training object is to its own."""
        return float(self.share * (image.width * image.height) ** 0.5)

    def _found(self, maps: Reals, lengths: Reals, least: float, grid: Pose) -> Iterator[Detection]:
        stretched = Pose(self.stretch)
        for each in detections(maps, self.parts, lengths, least * self.strength):
            pose, rival = (grid.after(own).after(stretched) for own in (each.pose, each.rival))
            yield Detection(pose, each.strength / self.strength, rival, each.lead)

    def _maps(self, backbone: Backbone, image: Image.Image, box: Box, cell: float) -> Reals:
        """The picture's last pixels are repeated to fill whole cells."""
        x, y, width, height = box
        size = [max(1, round(CELL * side / cell)) for side in (width, height)]
        corners = x, y, min(x + width, image.width), min(y + height, image.height)
        pixels = np.asarray(image.resize((size[0], size[1]), Image.Resampling.BILINEAR, corners, 2))
        pixels = np.pad(pixels, [(0, -size[1] % CELL), (0, -size[0] % CELL), (0, 0)], "edge")
        rows, columns = (side // CELL for side in pixels.shape[:2])
        maps = np.zeros((rows, columns, len(self.parts)), np.float32)
        cells = pixels.reshape(rows, CELL, columns, CELL, 3)
        for down, high in _tiles(rows):
            for across, wide in _tiles(columns):
                tile = cells[high, :, wide].reshape(CELL * (high.stop - high.start), -1, 3)
                if np.ptp(tile, axis=(0, 1)).any():  # one flat colour shows nothing
                    seen = np.zeros_like(maps)
                    seen[high, wide] = features(backbone, [Image.fromarray(tile)])[0] @ self.weights
                    maps[down, across] = seen[down, across]
        return maps
