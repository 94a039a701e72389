"""Two point sets, laid on each other."""

import math
from typing import NamedTuple

import numpy as np

from .._input.convert import Indices, Reals
from .._input.pace import pieces
from .._running.deadline import Deadline
from .bends import Fields
from .cloud import POINT, distinct
from .fit import Fit, Pins
from .layout import Layout
from .noise import peak, whiteners
from .pose import Pose
from .repeats import Places
from .search import Search, Verdict
from .template import Template
from .transform import Bend, Transform

_EXACT = 1e-6  # in spacings: the noise of sets that coincide


class Overlay(NamedTuple):
    sets: tuple[Reals, Reals]
    """Both in one frame, in which the noise is round and about 1."""
    firsts: tuple[Indices, Indices]
    """A point in each of their different places."""
    gains: tuple[Reals, Reals]
    """A match without any offset is likelier than none. The logarithm is its ends' sum."""
    transform: Transform
    verdict: Verdict


def overlaid(
    first: Reals,
    second: Reals,
    motion: str,
    mirror: bool | None,
    pairs: Indices,
    deadline: Deadline,
) -> Overlay:
    """The rows of `pairs` are known matches. The set with fewer places is the one that moves."""
    one, two = Places.of(first), Places.of(second)
    if len(one.cloud) <= len(two.cloud):
        return _moved(one, two, motion, mirror, pairs, deadline)
    sets, firsts, gains, transform, verdict = _moved(
        two, one, motion, mirror, pairs[:, ::-1], deadline
    )
    return Overlay(sets[::-1], firsts[::-1], gains[::-1], transform._inverse(), verdict)


def _moved(
    moving: Places,
    still: Places,
    motion: str,
    mirror: bool | None,
    pairs: Indices,
    deadline: Deadline,
) -> Overlay:
    if motion in ("rigid", "none"):
        unit = (moving if len(moving.cloud) > 1 else still).frame.unit
        moving = moving.within(moving.frame._replace(unit=unit))
        still = still.within((moving if motion == "none" else still).frame._replace(unit=unit))
    fields = Fields.over(moving.cloud)
    template = Template.of(moving.cloud, fields, motion)
    pins = None
    if len(pairs):
        pins = Pins(template.part(moving.place[pairs[:, 0]]), still.points[pairs[:, 1]])
    layout = Layout(still.cloud)
    verdict = Search(
        template, Layout(moving.cloud), layout, motion, mirror, deadline, pins
    ).verdict()
    if not verdict.related and _is_part(moving.given, still.given):
        verdict = verdict._replace(fit=_unmoved(template, moving, still), related=True)

    fit, bent, bend = verdict.fit, moving.points, None
    if len(fit.bend):
        bend = Bend(fields, template.mixing[..., : len(fit.bend)] @ fit.bend)
        bent = np.concatenate([bend(bent[rows]) for rows in pieces(len(bent), POINT)])
    rounding = np.linalg.inv(fit.pose.linear) @ whiteners(fit.blur)
    spurious = 1 - fit.found * len(moving.cloud) / len(still.cloud)
    gain = math.log(peak(rounding) * fit.found / (1 - fit.found) / spurious)
    return Overlay(
        (fit.pose(bent) @ rounding, still.points @ rounding),
        (moving.first, still.first),
        (np.full(len(bent), gain), -np.log(layout.density(rounding))[still.place]),
        Transform(moving.frame, still.frame, fit.pose, bend),
        verdict,
    )


def _is_part(part: Reals, whole: Reals) -> bool:
    """Equal coordinates are no chance, even if they are too few to give a pose."""
    return bool(distinct(np.r_[whole, part])[0][-1] < len(whole))


def _unmoved(template: Template, moving: Places, still: Places) -> Fit:
    linear = np.eye(moving.cloud.dimensions) * (moving.frame.unit / still.frame.unit)
    pose = Pose(linear, still.frame.entered(moving.frame.origin[None]))
    return Fit.settled(template, pose, _EXACT, 1)
