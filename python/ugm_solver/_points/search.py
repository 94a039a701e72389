"""Lays a template on a set of points, or finds that nothing fits better than by chance.

Stiff fits come from constellations, and supple ones from a contest of rivals. Both are judged by
their evidence against unrelated sets. This is a heuristic: no proof says that no pose is better.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._input.pace import OutOfTimeError
from .._running.deadline import Deadline
from . import chance
from .consensus import HOPELESS, Consensus, consensus
from .constellations import by_constellations
from .fit import Fit, Fitter, Pins
from .guesses import from_consensus, is_shapeless, unmoved
from .layout import Layout
from .pose import LEAST_POINTS
from .rivals import JUDGED, Contest, Winner, are_opposed
from .template import Template

# Related sets have more evidence than this, and than this for each match and spacing of noise: sets
# whose points keep their distance match loosely in any pose.
_EVIDENT, _LOOSE, _LOOSE_IF_REGULAR = 4, 0.25, 1.5
_VAGUE = 0.3  # in spacings: more noise makes no match looser
_CONVINCING = 20  # with so much more, no wider search is made
_LUCKY_LEAD = 60  # in evidence: no pose leads the others by so much among unrelated points
_SHARP = 0.15  # in spacings of noise
_STIFF_STEPS = 4
# Among so many points, details come first: outlines are too rough, and constellations too slow.
_MANY, _BATCHES_IF_MANY = 1000, 4
_CLOSE = 0.1  # a lead by less than this share of the evidence
_SHARE = 0.7  # of the time that is left
# A mirror image must lead by this evidence, and by this for each match and spacing of noise.
_MIRROR_LEAD, _MIRROR_LEAD_PER_NOISE = 5, 0.5
_ALIGNED, _ALIGNED_TURN = 2, 0.3  # in spacings and radians: so far off are roughly aligned sets


class Verdict(NamedTuple):
    fit: Fit
    evidence: float
    """The logarithm of how much likelier the points are under the fit than unrelated."""
    margin: float
    """Its lead in evidence over a wholly different pose."""
    related: bool
    complete: bool = True
    """Whether the search ended before its time did."""


class _Finalist(NamedTuple):
    fit: Fit
    evidence: float
    margin: float
    stiff: bool


@dataclass
class Search:
    template: Template
    own: Layout
    """Of the template's points."""
    other: Layout
    motion: str
    mirror: bool | None
    """None takes a mirror image only if it fits decisively better."""
    deadline: Deadline
    pins: Pins | None = None

    def __post_init__(self) -> None:
        self.cloud, left = self.other.cloud, self.deadline.left()
        self.deadline = Deadline(None if left is None else _SHARE * left)
        self._sample = self.template.sample(JUDGED)
        self._most = min(len(self._sample.mean), len(self.cloud))
        self._finalists: list[_Finalist] = []
        self._bent: _Finalist | None = None
        self._aligned = self.motion == "none"
        self._hands = np.array([1.0] if self.mirror is False or self._aligned else [1.0, -1.0])

    def verdict(self) -> Verdict:
        motion = "rigid" if self._aligned else self.motion
        stages = by_constellations(self.own, self.other, motion, self._hands)
        postponed = not self._aligned and (is_shapeless(self.template) or self._most > _MANY)
        if self._aligned:
            found = [consensus(self.own, self.other, self.motion, unmoved(self.template).pose)]
        else:
            found = [] if postponed else self._next(stages) or []
        self._add_stiff(found, self.motion)
        self._hold_contests(found)
        close = any(one.margin < _CLOSE * one.fit.evidence for one in self._finalists)
        if postponed and close and self._leader().stiff:  # its rivals may have stiff fits too
            self._add_stiff(self._next(stages) or [], motion)
        self._bend_the_leader()
        enough = 0 if self._aligned else _CONVINCING
        while self._surplus(self._leader()) < enough and (wider := self._next(stages)) is not None:
            self._add_stiff([one for one in wider if self._allowed(one)], motion)
            self._bend_the_leader()
        return self._concluded()

    def _hold_contests(self, found: list[Consensus]) -> None:
        """For each hand that may win, the one that constellations favour first."""
        surprise = {
            hand: max((one.surprise for one in found if one.pose.hand == hand), default=0)
            for hand in (1.0, -1.0)
        }
        favoured = -1.0 if surprise[-1] > 2 * surprise[1] + _CONVINCING else 1.0
        first, second = self._contest(favoured), self._contest(-favoured)
        either = second.hand in self._hands and self._most >= LEAST_POINTS
        winner = None if self._most > _MANY else first.opening(self._starts(found, favoured))
        if winner is None or not first.is_good(winner.fit):
            batches = 1 if winner else _BATCHES_IF_MANY
            fails = not first.details.search(self.deadline, batches)
            # A brief look at each hand's details spares the wrong one a long search.
            if fails and either and second.details.search(self.deadline, batches):
                first, second, winner = second, first, None
        winner = winner or first.opening(self._starts(found, first.hand))
        winners = [(first, first.detailed(winner))]
        self._add_winner(winners[0][1])
        if either and not self.deadline.passed():
            own = surprise[first.hand]
            # If one hand fits, the other can only win with a nearly symmetric shape.
            if (
                not self._convinced()
                or surprise[second.hand] > max(own / 2, _CONVINCING)
                or (own < _CONVINCING and second.keeps_up(self._starts(found, second.hand), first))
            ):
                winner = second.opening(self._starts(found, second.hand))
                winners.append((second, second.detailed(winner)))
                self._add_winner(winners[1][1])
        winners.sort(key=lambda entry: -entry[1].fit.evidence)
        for contest, winner in winners:
            lags = winner.fit.evidence < winners[0][1].fit.evidence / 2
            if not (self._convinced() and (lags or self._leader().evidence > winner.fit.evidence)):
                self._add_winner(contest.rematched(winner))

    def _bend_the_leader(self) -> None:
        """If the contests have missed what a stiff fit has found, a bend may find more of it."""
        leader = self._leader()
        bent = max((one.evidence for one in self._finalists if not one.stiff), default=-math.inf)
        if leader.evidence > max(bent + _CONVINCING / 2, _EVIDENT) and leader is not self._bent:
            self._bent, fit = leader, leader.fit
            start = from_consensus(self.template, Consensus(fit.pose, self._noise(fit), fit.found))
            self._add_winner(self._contest(fit.pose.hand).best_of([start]))

    def _convinced(self) -> bool:
        return self._surplus(self._leader()) >= _CONVINCING

    def _next(self, stages: Iterator[list[Consensus]]) -> list[Consensus] | None:
        with suppress(OutOfTimeError), self.deadline.enforced():
            self.deadline.check()
            return next(stages, None)
        return None

    def _contest(self, hand: float) -> Contest:
        return Contest(
            self.template, self.own.cloud, self.cloud, self.motion, hand, self.deadline, self.pins
        )

    def _starts(self, found: list[Consensus], hand: float) -> list[Fit]:
        return [from_consensus(self.template, one) for one in found if one.pose.hand == hand]

    def _allowed(self, found: Consensus) -> bool:
        moves = np.linalg.norm(found.pose(self._sample.mean) - self._sample.mean, axis=1)
        turn = abs(found.pose.linear - np.eye(self.cloud.dimensions)).max()
        return not self._aligned or bool(moves.mean() < _ALIGNED and turn < _ALIGNED_TURN)

    def _add_stiff(self, found: list[Consensus], motion: str) -> None:
        fitter = Fitter(self._sample.stiff(), self.cloud, motion, 0, exact=True)
        best = max((one.surprise for one in found), default=0)
        for one in found:
            if one.surprise >= max(best / 2 - _EVIDENT, HOPELESS) and not self.deadline.passed():
                fit = from_consensus(fitter.template, one)
                clutter = chance.clutter(fit, fitter, self.other)
                for _ in range(_STIFF_STEPS):
                    fitter.step(fit, clutter)
                self._add(fit, fitter, math.inf, stiff=True)

    def _add_winner(self, winner: Winner) -> None:
        fit, margin = winner
        for k, known in enumerate(self._finalists):
            if known.fit is fit:
                self._finalists[k] = known._replace(margin=margin)
                return
        self._add(fit, Fitter(self._sample, self.cloud, self.motion, len(fit.bend)), margin)
        if self._most < LEAST_POINTS or self._aligned or self.deadline.passed():
            return
        noise, stiff = self._noise(fit), (one.fit for one in self._finalists if one.stiff)
        if noise > _SHARP:  # no inliers stand out
            if not (self.template.learned and self._convinced()):
                self._add_stiff([Consensus(fit.pose, noise, fit.found)], self.motion)
        elif all(are_opposed(self._sample, fit, other, noise) for other in stiff):
            self._add_stiff([consensus(self.own, self.other, self.motion, fit.pose)], self.motion)

    def _add(self, fit: Fit, fitter: Fitter, margin: float, stiff: bool = False) -> None:
        evidence = chance.evidence(fit, fitter, self.other)
        if stiff and self.template.learned:
            fit = self._as_learned(fit)
        elif self.template.learned and margin < math.inf:
            # An atlas's other poses show what chance gives, however oddly the points lie.
            evidence = max(evidence, min(fit.evidence, margin) - _LUCKY_LEAD)
        if self.pins:
            evidence -= self.pins.surprise(fit)
        self._finalists.append(_Finalist(fit, evidence, margin, stiff))

    def _as_learned(self, fit: Fit) -> Fit:
        """A stiff fit, in the terms of a template that has its own noise and bends."""
        bend = np.zeros(self.template.mixing.shape[2])
        return replace(fit, blur=fit.blur / self.template.usual_noise**2, bend=bend)

    def _noise(self, fit: Fit) -> float:
        """In spacings."""
        return self.template.usual_noise * float(np.linalg.det(fit.blur) ** (0.5 / len(fit.blur)))

    def _surplus(self, finalist: _Finalist) -> float:
        loose = _LOOSE + _LOOSE_IF_REGULAR * self.other.regularity
        matches = finalist.fit.found * self._most
        return (
            finalist.evidence - _EVIDENT - loose * matches * min(self._noise(finalist.fit), _VAGUE)
        )

    def _handicap(self, fit: Fit) -> float:
        if self.mirror or fit.pose.hand > 0:
            return 0
        return _MIRROR_LEAD + _MIRROR_LEAD_PER_NOISE * self._noise(fit) * fit.found * self._most

    def _leader(self) -> _Finalist:
        evident = [one for one in self._finalists if self._surplus(one) > 0]
        if evident:
            return max(evident, key=lambda one: one.evidence - self._handicap(one.fit))
        return max(self._finalists, key=lambda one: one.fit.evidence - self._handicap(one.fit))

    def _concluded(self) -> Verdict:
        leader, complete = self._leader(), not self.deadline.passed()
        fit, margin, noise = leader.fit, leader.evidence, self._noise(leader.fit)
        for other in self._finalists:
            if are_opposed(self._sample, leader.fit, other.fit, noise):
                # A mirror image that was passed over casts doubt only if it came close to winning.
                doubt = other.evidence - leader.evidence > self._handicap(other.fit) / 2
                if self.mirror or other.fit.pose.hand >= leader.fit.pose.hand or doubt:
                    margin = min(margin, leader.evidence - other.evidence)
            elif not other.stiff:
                if other.evidence > leader.evidence - _CONVINCING:
                    margin = min(margin, other.margin)
                if leader.stiff and self.template.learned and noise > _SHARP:
                    fit = other.fit  # in much noise, what an atlas has learned names more points
        margin = max(margin, 0.0) if complete else 0.0
        return Verdict(fit, leader.evidence, margin, self._surplus(leader) > 0, complete)
