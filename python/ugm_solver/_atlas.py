"""An atlas: learns from annotated specimens, and names the points of a new one."""

import math
import os
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._input.convert import Indices, Reals, labeling, not_negative
from ._input.options import fixed_pairs
from ._points import atlas_file
from ._points.cloud import Cloud, checked, finite, frame, in_frame
from ._points.fit import Pins
from ._points.learning import Knowledge, learned
from ._points.naming import Costs
from ._points.pose import LEAST_POINTS
from ._points.rivals import Contest, Winner
from ._problem import Problem
from ._result import InfeasibleError, Result
from ._solve import solve

_MAX_NAMES, _MAX_ROWS = 20_000, 5_000_000  # the second in all specimens together
_POSE_SHARE = 0.7  # of a time limit


@dataclass(frozen=True, eq=False)
class Naming(Result):
    """`labels` has, for each point, its index in the atlas's names or -1.

    The pose and the bend are found by a heuristic, and the costs follow from them. `energy`,
    `lower_bound` and `status` speak of those costs alone: "optimal" does not prove the pose right.
    `evidence` and `margin` say how far to trust it.
    """

    __module__ = "ugm_solver"

    names: tuple[str | int | None, ...] = field(repr=False)
    """For each point its name, or None."""
    confidence: NDArray[np.float64] = field(repr=False)
    """For each point, how likely its name is right if the pose is. It is 0 without a name."""
    expected: NDArray[np.float64] = field(repr=False)
    """For each of the atlas's names, where the fitted atlas puts it among the points."""
    evidence: float
    """The logarithm of how much likelier the points are as a specimen than as clutter."""
    margin: float
    """The pose's lead in evidence over a wholly different one. Near 0, that fits as well."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.confidence.flags.writeable = self.expected.flags.writeable = False


class Atlas:
    """Where named points usually lie and how they vary. Make one with `fit` or `load`."""

    __module__ = "ugm_solver"

    def __init__(self, names: Iterable[Any], knowledge: Knowledge) -> None:
        self._names, self._knowledge = _names(names, len(knowledge.template.mean)), knowledge

    @classmethod
    def fit(cls, specimens: Iterable[Any], names: Iterable[Any] | None = None) -> "Atlas":
        """Learns from one specimen or more, each in any pose and scale.

        Args:
            specimens: Arrays of shape (k, 2) or (k, 3), whose rows are the same k things. A row of
                NaN is missing.
            names: k different strings or integers. By default, the rows' numbers.
        """
        stack = _specimens(specimens)
        known = _names(range(stack.shape[1]) if names is None else names, stack.shape[1])
        for row in np.flatnonzero(np.isnan(stack[..., 0]).all(0))[:1]:
            raise ValueError(f"row {row} ({known[row]!r}) is missing from every specimen")
        return cls(known, learned(stack))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Atlas":
        """Reads what `save` wrote. No code in the file is run."""
        return cls(*atlas_file.read(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a NumPy .npz archive, under exactly this name."""
        atlas_file.write(path, self._names, self._knowledge)

    @property
    def names(self) -> tuple[str | int, ...]:
        return self._names

    def label(
        self,
        points: Any,
        *,
        mirror: bool | None = None,
        time_limit: float | None = None,
        initial: Any = None,
        fixed: Mapping[int, int] | None = None,
        **options: Any,
    ) -> Naming:
        """Names points that come in any order, pose and scale, some missing and some spurious.

        Args:
            mirror: Try mirror images too. By default, only if the specimens had some.
            time_limit: In seconds, for the whole call.
            initial: Labels to start from.
            fixed: Maps points to their indices in `names`, or to -1. They also guide the pose.
            options: Any other of `solve`.
        """
        start, k = time.perf_counter(), len(self._names)
        limit = math.inf if time_limit is None else not_negative("time_limit", time_limit)
        given, d = finite("points", points), self._knowledge.template.mean.shape[1]
        if len(given) and given.shape[1] != d:
            raise ValueError(f"points are {given.shape[1]}-D, but the atlas is {d}-D")
        shape = len(given), k
        pins = dict([] if fixed is None else fixed_pairs(fixed, shape))
        pinned = _holders(pins.items(), k)
        if (pinned >= 0).sum() < sum(name >= 0 for name in pins.values()):
            raise InfeasibleError("fixed gives two points the same name")
        wanted = [pinned] if pins else []
        if initial is not None:
            wanted.append(initial := _holders(enumerate(labeling("initial", initial, shape)), k))
        if not len(given):
            nothing = solve(Problem(np.zeros((k, 0)), unmatched_cost=0), **options)
            return self._naming(nothing, start, np.zeros(k), np.full((k, d), np.nan), 0, 0)

        origin, unit = frame(given)
        cloud = Cloud(in_frame(given, origin, unit))
        fit, margin = self._pose(cloud, mirror, pinned, start + _POSE_SHARE * limit)
        costs = Costs(self._knowledge, cloud, fit, wanted)
        costs.unary[np.isin(costs.near, [p for p, name in pins.items() if name < 0])] = np.inf

        def naming(result: Result) -> Naming:
            sure, expected = costs.confidence(result.labels), costs.places * unit + origin
            return self._naming(result, start, sure, expected, fit.evidence, margin)

        problem = Problem._of(costs.model())
        held = {name: point for point, name in pins.items() if name >= 0}
        if time_limit is not None:
            # The pose may have left the solver no time to find any names.
            initial = costs.first_guess(held) if initial is None else initial
            options["time_limit"] = max(start + limit - time.perf_counter(), 0)
        try:
            return naming(solve(problem, initial=initial, fixed=held, **options))
        except KeyboardInterrupt as interrupt:
            if hasattr(interrupt, "result"):
                interrupt.result = naming(interrupt.result)
            raise

    def _pose(self, cloud: Cloud, mirror: bool | None, pinned: Indices, deadline: float) -> Winner:
        template = self._knowledge.template
        mirror = self._knowledge.mirrored if mirror is None else bool(mirror)
        rows = np.flatnonzero(pinned >= 0)
        pins = Pins(template.part(rows), cloud.points[pinned[rows]]) if len(rows) else None
        return Contest(template, cloud, "similarity", mirror, pins, deadline).winner()

    def _naming(
        self,
        result: Result,
        start: float,
        sure: Reals,
        expected: Reals,
        evidence: float,
        margin: float,
    ) -> Naming:
        """From the solver's result, whose nodes are the names."""
        labels = _holders(enumerate(result.labels), result.shape[1])
        seconds = time.perf_counter() - start
        return Naming(
            labels,
            result.energy,
            result.lower_bound,
            result.status,
            result.iterations,
            seconds,
            result.history + np.array([seconds - result.seconds, 0, 0]),
            result.shape[::-1],
            tuple(self._names[label] if label >= 0 else None for label in labels),
            np.where(labels >= 0, sure[labels], 0),
            expected,
            evidence,
            margin,
        )

    def __repr__(self) -> str:
        return "<Atlas: {} names in {}-D>".format(*self._knowledge.template.mean.shape)


def _holders(pairs: Iterable[tuple[int, int]], count: int) -> Indices:
    """From pairs (holder, held), the holder of each of so many things, or -1."""
    holders = np.full(count + 1, -1, np.int64)
    for holder, held in pairs:
        holders[held] = holder
    return holders[:count].copy()


def _specimens(given: Iterable[Any]) -> Reals:
    stack: list[Reals] = []
    for index, specimen in enumerate(given):
        points = checked(name := f"specimens[{index}]", specimen, _MAX_NAMES)
        if stack and points.shape != stack[0].shape:
            raise ValueError(
                f"{name} has shape {points.shape}, but specimens[0] has {stack[0].shape}; "
                "give a missing point as a row of NaN"
            )
        if (index + 1) * len(points) > _MAX_ROWS:
            raise ValueError(f"the specimens have too many rows: the limit is {_MAX_ROWS} in all")
        there = np.isfinite(points).all(1)
        for row in np.flatnonzero(~there & ~np.isnan(points).all(1))[:1]:
            raise ValueError(f"{name}: row {row} is {points[row]}, but must be finite or all NaN")
        if there.sum() < LEAST_POINTS:
            raise ValueError(f"{name} has {there.sum()} points, and needs at least {LEAST_POINTS}")
        stack.append(points)
    if not stack:
        raise ValueError("an atlas needs at least one specimen")
    return np.array(stack)


def _names(given: Iterable[Any], count: int) -> tuple[str | int, ...]:
    names = tuple(name.item() if isinstance(name, np.generic) else name for name in given)
    if len(names) != count:
        raise ValueError(f"there are {len(names)} names, but a specimen has {count} rows")
    for name in names:
        if not isinstance(name, str | int):
            raise ValueError(f"names must be strings or integers, not {name!r}")
    for name, times in Counter(names).most_common(1):
        if times > 1:
            raise ValueError(f"names must differ, but {name!r} occurs {times} times")
    return names
