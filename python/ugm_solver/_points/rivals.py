"""Chooses a pose and a bend: many first guesses are fitted, and ever fewer of them go on.

This is a heuristic. Nothing proves that no other pose would fit better.
"""

import math
import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._input.convert import Reals
from .cloud import Cloud
from .fit import Fit, Fitter, Pins
from .guesses import first_fits, further_fits, pinned_fits
from .pose import LEAST_POINTS
from .template import Template


class _Round(NamedTuple):
    rivals: int
    points: int  # of the template
    modes: int  # of the bend, per axis
    steps: int


# A wrong pose shows soonest on few points and a stiff template. A supple one could hide it.
_ROUNDS = (
    _Round(10_000, 150, 0, 2),
    _Round(24, 600, 0, 2),
    _Round(12, 600, 3, 4),
    _Round(6, 600, 8, 5),
    _Round(3, 1500, 20, 6),
    _Round(2, 1500, 20, 10),
)
_HOPELESS, _CATCHING_UP = 0.5, 30  # a rival ends once it lags by this share, and by this evidence
_SETTLED = 0.5  # a step that changes the evidence by less is the round's last
_SAME, _OTHER = 0.5, 1.5  # fits that place the points so many spacings apart are one, or opposed
_COMPARED = 30  # points that tell this
# A winner with less evidence per point meets new rivals, for as long as they gain this share.
_DECISIVE, _REMATCHES, _PROGRESS, _LEAST_PROGRESS = 2, 6, 0.03, 5
_WHOLE, _DECISIVE_IF_WHOLE = 0.9, 1  # with so much of both sets matched, no clutter has misled it


class Winner(NamedTuple):
    fit: Fit
    margin: float
    """Its lead in evidence, in the last round that had a rival with a wholly different pose."""


@dataclass
class Contest:
    template: Template
    cloud: Cloud
    motion: str
    mirror: bool
    pins: Pins | None = None
    deadline: float = math.inf
    """On `time.perf_counter`. The leader at that time wins."""

    def __post_init__(self) -> None:
        self._compared = self.template.sample(_COMPARED)

    def winner(self) -> Winner:
        template, motion, mirror = self.template, self.motion, self.mirror
        batches = first_fits(template, self.cloud, motion, mirror, self.deadline)
        fits = (pinned_fits(template, self.pins, motion, mirror) if self.pins else []) + next(
            batches
        )
        if min(len(template.mean), len(self.cloud)) < LEAST_POINTS:
            return Winner(replace(fits[0], evidence=0.0), 0.0)
        winner, random = self._best_of(fits), np.random.default_rng(0)
        for _ in range(_REMATCHES if motion != "none" else 0):
            if self._decisive(winner.fit) or time.perf_counter() > self.deadline:
                break
            lead, fresh = winner.fit.evidence, next(batches, None)
            fits = fresh or further_fits(template, winner.fit, motion, mirror, random)
            winner = self._better(winner, self._best_of(fits))
            if not fresh and winner.fit.evidence < lead + max(
                _PROGRESS * abs(lead), _LEAST_PROGRESS
            ):
                break
        return winner

    def _decisive(self, fit: Fit) -> bool:
        fewer, more = sorted([len(self.template.mean), len(self.cloud)])
        needed = _DECISIVE_IF_WHOLE if fit.found * fewer > _WHOLE * more else _DECISIVE
        return fit.evidence > needed * min(fewer, _ROUNDS[-1].points)

    def _better(self, one: Winner, two: Winner) -> Winner:
        (fit, margin), (loser, _) = sorted([one, two], key=lambda winner: -winner.fit.evidence)
        if _apart(loser.places(self._compared)[None], fit.places(self._compared), fit) > _OTHER:
            margin = min(margin, fit.evidence - loser.evidence)
        return Winner(fit, margin)

    def _best_of(self, fits: list[Fit]) -> Winner:
        margin, d = math.inf, self.cloud.dimensions
        for number, (rivals, points, modes, steps) in enumerate(_ROUNDS):
            fitter = Fitter(self.template.sample(points), self.cloud, self.motion, modes * d)
            fits = _distinct(fits, self._compared, rivals)
            for count, fit in enumerate(fits):
                self._improve(fit, fitter, steps)
                if time.perf_counter() > self.deadline:
                    return Winner(max(fits[: count + 1], key=lambda fit: fit.evidence), 0.0)
            fits.sort(key=lambda fit: -fit.evidence)
            leader, places = fits[0], np.array([fit.places(self._compared) for fit in fits])
            for opposed in np.flatnonzero(_apart(places, places[0], leader) > _OTHER)[:1]:
                margin = leader.evidence - fits[opposed].evidence
            if number:
                least = leader.evidence - max(_HOPELESS * abs(leader.evidence), _CATCHING_UP)
                fits = [fit for fit in fits if fit.evidence >= least]
        return Winner(fits[0], margin)

    def _improve(self, fit: Fit, fitter: Fitter, steps: int) -> None:
        before = math.inf
        for _ in range(steps):
            fitter.step(fit)
            if abs(fit.evidence - before) < _SETTLED:
                break
            before = fit.evidence
        if self.pins:
            fit.evidence -= self.pins.surprise(fit)


def _apart(places: Reals, own: Reals, fit: Fit) -> Reals:
    return np.asarray(np.sqrt(((places - own) ** 2).sum(2).mean(1)) / fit.pose.scale)


def _distinct(fits: list[Fit], compared: Template, most: int) -> list[Fit]:
    places = np.array([fit.places(compared) for fit in fits])
    kept: list[int] = []
    for k, fit in enumerate(fits):
        if len(kept) < most and (_apart(places[kept], places[k], fit) > _SAME).all():
            kept.append(k)
    return [fits[k] for k in kept]
