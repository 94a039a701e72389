"""Chooses a pose and a bend: many first guesses are fitted, and ever fewer of them go on.

This is a heuristic. Nothing proves that no other pose would fit better.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._input.convert import Reals
from .._running.deadline import Deadline
from .cloud import Cloud
from .fit import Fit, Fitter, Pins
from .guesses import Details, further_fits, outline_fits, pinned_fits, spun_fits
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
JUDGED = _ROUNDS[-1].points
_HOPELESS, _CATCHING_UP = 0.5, 30  # a rival ends once it lags by this share, and by this evidence
_TRIAL_ROUNDS, _KEEPING_UP = 3, 0.1  # a trial ends after so many, and may lag by this share
_SETTLED = 0.5  # a step that changes the evidence by less is the round's last
_SAME, _OTHER = 0.5, 1.5  # fits that place the points so many spacings apart are one, or opposed
_OTHER_IN_NOISES = 6
_COMPARED = 30  # points that tell this
# A winner with less evidence per point meets new rivals, for as long as they gain this share.
_DECISIVE, _REMATCHES, _PROGRESS, _LEAST_PROGRESS = 2, 6, 0.03, 5
_WHOLE, _DECISIVE_IF_WHOLE = 0.9, 1  # with so much of both sets matched, no clutter has misled it
_GOOD, _LEAST_GOOD = 1, 20  # the evidence of a good fit, per point and in all
_CLEAR_LEAD = 0.35  # a share of the evidence
_FEWER = 3  # times fewer rivals go on in a trial, or behind a leader that is decisive at once


class Winner(NamedTuple):
    fit: Fit
    margin: float
    """Its lead in evidence, in the last round that had a rival with a wholly different pose."""


@dataclass
class Contest:
    template: Template
    own: Cloud
    """The template's points."""
    cloud: Cloud
    motion: str
    hand: float
    """-1 for mirror images, and else 1."""
    deadline: Deadline
    """The leader at that time wins."""
    pins: Pins | None

    def __post_init__(self) -> None:
        self._compared = self.template.sample(_COMPARED)
        self._sets = self.template, self.own, self.cloud, self.motion, self.hand
        self.details = Details(*self._sets)
        self._pace = [-math.inf] * len(_ROUNDS)
        """The most evidence that any fit had after each round."""

    def opening(self, starts: list[Fit]) -> Winner:
        """The best of the `starts`, and of those from pins, outlines and the details so far."""
        pinned = pinned_fits(self.template, self.pins, self.motion, self.hand) if self.pins else []
        fits = pinned + self.details.fits() + outline_fits(*self._sets) + starts
        if min(len(self.own), len(self.cloud)) < LEAST_POINTS:
            return Winner(fits[0], math.inf)
        return self.best_of(fits)

    def is_good(self, fit: Fit) -> bool:
        points = min(len(self.own), len(self.cloud), JUDGED)
        return fit.evidence > max(_GOOD * points, _LEAST_GOOD)

    def detailed(self, winner: Winner) -> Winner:
        """The opening's winner meets poses from more details, unless it is good and leads clearly.

        If it is only good, a brief search tells whether it has slipped, as on a lattice."""
        good = self.is_good(winner.fit)
        if good and winner.margin > _CLEAR_LEAD * winner.fit.evidence:
            return winner
        convincing = self.details.search(self.deadline, 1 if good else math.inf)
        if (good and not convincing) or not (fits := self.details.fits(if_new=True)):
            return winner
        rival = self.best_of(fits)
        fit, margin = self._better(winner, rival)
        for other, lead in winner, rival:
            margin = min(margin, fit.evidence - other.evidence + lead)
        return Winner(fit, margin)

    def rematched(self, winner: Winner) -> Winner:
        """A weak winner meets new rivals."""
        template, motion, random = self.template, self.motion, np.random.default_rng(0)
        if min(len(self.own), len(self.cloud)) < LEAST_POINTS:
            return winner
        for number in range(_REMATCHES if motion != "none" else 0):
            if self._decisive(winner.fit) or self.deadline.passed():
                break
            lead, fresh = winner.fit.evidence, [] if number else spun_fits(*self._sets)
            fits = fresh or further_fits(template, winner.fit, motion, random)
            winner = self._better(winner, self.best_of(fits))
            if not fresh and winner.fit.evidence < lead + max(
                _PROGRESS * abs(lead), _LEAST_PROGRESS
            ):
                break
        return winner

    def keeps_up(self, starts: list[Fit], other: "Contest") -> bool:
        """Whether the sets' outlines give a start that does about as well as those of a contest
        that is over. It tells in a few rounds whether a shape is nearly symmetric."""
        fits = self.details.fits(if_new=True)
        if self._pace[0] == -math.inf:
            fits += starts + outline_fits(*self._sets)
        if fits:
            self.best_of(fits, trial=True)
        own, theirs = (contest._pace[_TRIAL_ROUNDS - 1] for contest in (self, other))
        return own > theirs - _KEEPING_UP * abs(theirs)

    def _decisive(self, fit: Fit) -> bool:
        fewer, more = sorted([len(self.template.mean), len(self.cloud)])
        needed = _DECISIVE_IF_WHOLE if fit.found * fewer > _WHOLE * more else _DECISIVE
        return fit.evidence > needed * min(fewer, JUDGED)

    def _better(self, one: Winner, two: Winner) -> Winner:
        (fit, margin), (loser, _) = sorted([one, two], key=lambda winner: -winner.fit.evidence)
        if _apart(loser.places(self._compared)[None], fit.places(self._compared), fit) > _OTHER:
            margin = min(margin, fit.evidence - loser.evidence)
        return Winner(fit, margin)

    def best_of(self, fits: list[Fit], trial: bool = False) -> Winner:
        margin, d = math.inf, self.cloud.dimensions
        rounds, fewer = _ROUNDS[: _TRIAL_ROUNDS if trial else None], _FEWER if trial else 1
        for number, (rivals, points, modes, steps) in enumerate(rounds):
            fitter = Fitter(self.template.sample(points), self.cloud, self.motion, modes * d)
            fits = _distinct(fits, self._compared, rivals // fewer)
            for count, fit in enumerate(fits):
                self._improve(fit, fitter, steps)
                if self.deadline.passed():
                    return Winner(max(fits[: count + 1], key=lambda fit: fit.evidence), 0.0)
            fits.sort(key=lambda fit: -fit.evidence)
            leader, places = fits[0], fits[0].places(self._compared)
            self._pace[number] = max(self._pace[number], leader.evidence)
            for fit in fits[1:]:
                if _apart(fit.places(self._compared)[None], places, leader) > _OTHER:
                    margin = leader.evidence - fit.evidence
                    break
            if number:
                least = leader.evidence - max(_HOPELESS * abs(leader.evidence), _CATCHING_UP)
                fits = [fit for fit in fits if fit.evidence >= least]
            elif leader.evidence > _DECISIVE * fitter.most:
                fits = _distinct(fits, self._compared, _ROUNDS[1].rivals // _FEWER)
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


def are_opposed(template: Template, one: Fit, two: Fit, noise: float) -> bool:
    """Whether two fits match different points. The less noise, the less apart they need be."""
    apart = _apart(two.places(template)[None], one.places(template), one)
    return bool(apart > np.clip(_OTHER_IN_NOISES * noise, _SAME, _OTHER))


def _apart(places: Reals, own: Reals, fit: Fit) -> Reals:
    return np.asarray(np.sqrt(((places - own) ** 2).sum((1, 2)) / len(own)) / fit.pose.scale)


def _distinct(fits: list[Fit], compared: Template, most: int) -> list[Fit]:
    places = np.empty((min(most, len(fits)), *compared.mean.shape))
    kept: list[Fit] = []
    for fit in fits:
        if len(kept) < most:
            places[len(kept)] = fit.places(compared)
            if (_apart(places[: len(kept)], places[len(kept)], fit) > _SAME).all():
                kept.append(fit)
    return kept
