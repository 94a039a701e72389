"""An atlas: learns from annotated specimens, and names the points of a new one."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._input.convert import Indices, Reals, labeling
from ._input.options import Options, fixed_pairs, takes_options
from ._input.pace import OutOfTimeError, heed
from ._points import atlas_file
from ._points.cloud import Cloud, checked, finite
from ._points.fit import Pins
from ._points.layout import Layout
from ._points.learning import Knowledge, learned
from ._points.naming import naming_costs
from ._points.pose import LEAST_POINTS
from ._points.repeats import Places
from ._points.search import Search, Verdict
from ._points.terms import Costs, holders
from ._points.two_sets import mirror_option
from ._posed import in_time, solved
from ._problem import Problem
from ._result import InfeasibleError, Result
from ._running.deadline import Deadline, unsolved

_MAX_NAMES, _MAX_ROWS = 20_000, 5_000_000  # the second in all specimens together


@dataclass(frozen=True, eq=False)
class Naming(Result):
    """A `Result` whose `labels` have each point's index in the atlas's names, or -1.

    The pose and the bend are found by a heuristic, and the costs follow from them. `energy`,
    `lower_bound` and "optimal" speak of those costs alone.

    Attributes:
        names: For each point its name, or None.
        confidence: For each point, the probability that its name is right. It is 0 without one.
        expected: For each of the atlas's names, where the fitted atlas puts it among the points.
        evidence: The logarithm of how much likelier the points are as a specimen than as clutter.
            Below 4, nothing is named.
        margin: The pose's lead in evidence over a wholly different one. Near 0, that fits as well.
    """

    __module__ = "ugm_solver"

    names: tuple[str | int | None, ...] = field(repr=False)
    confidence: NDArray[np.float64] = field(repr=False)
    expected: NDArray[np.float64] = field(repr=False)
    evidence: float
    margin: float


class Atlas:
    """Where named points usually lie and how they vary. Make one with `fit` or `load`."""

    __module__ = "ugm_solver"

    def __init__(self, names: Iterable[Any], knowledge: Knowledge) -> None:
        self._names, self._knowledge = _names(names, len(knowledge.template.mean)), knowledge

    @classmethod
    def fit(
        cls,
        specimens: Iterable[Any],
        names: Iterable[Any] | None = None,
        *,
        time_limit: float | None = None,
    ) -> "Atlas":
        """Learns from one specimen or more, each in any pose and scale.

        Args:
            specimens: Arrays of shape (k, 2) or (k, 3), whose rows are the same k things. A row of
                NaN is missing, and each needs 3 that are not. The limits are 20,000 for k, and 5
                million rows in all.
            names: k different strings or integers. By default, the rows' numbers.
            time_limit: In seconds.

        Returns:
            The atlas.

        Raises:
            ValueError: The specimens differ in shape or are past a limit, a row is missing from all
                of them, or the names do not fit.
            TimeoutError: The time limit came first.
        """
        deadline = Deadline(time_limit)
        try:
            with deadline.enforced():
                stack = _specimens(specimens)
                known = _names(range(stack.shape[1]) if names is None else names, stack.shape[1])
                for row in np.flatnonzero(np.isnan(stack[..., 0]).all(0))[:1]:
                    raise ValueError(f"row {row} ({known[row]!r}) is missing from every specimen")
                return cls(known, learned(stack))
        except OutOfTimeError:
            raise TimeoutError(f"the atlas was not learned in {time_limit} s") from None

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Atlas":
        """Reads what `save` wrote. No code in the file is run.

        Args:
            path: The file.

        Returns:
            The atlas.

        Raises:
            ValueError: The file is damaged, or is no atlas.
            OSError: It cannot be opened.
        """
        return cls(*atlas_file.read(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a NumPy archive of plain arrays.

        Args:
            path: The file, to whose name nothing is added.

        Raises:
            OSError: It cannot be written.
        """
        atlas_file.write(path, self._names, self._knowledge)

    @property
    def names(self) -> tuple[str | int, ...]:
        """The names, in the order of a specimen's rows."""
        return self._names

    @takes_options()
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
            points: (n, 2) or (n, 3), like the specimens.
            mirror: As for `match_points`. If some specimens were mirror images, the default is
                True.
            time_limit: As for `match_points`.
            initial: Labels to start from.
            fixed: Maps points to their indices in `names`, or to -1. They also guide the pose.
            **options: Any other of `solve`. `forbidden` cannot have the label -1.

        Returns:
            Each point's name, and how far to trust it.

        Raises:
            ValueError: A coordinate is not finite, the dimension is not the atlas's, or an option
                is faulty.
            InfeasibleError: `fixed` gives two points one name, or no naming keeps the rules.
        """
        deadline, k = Deadline(time_limit), len(self._names)
        template, mirror = self._knowledge.template, mirror_option(mirror)
        given, d = finite("points", points), template.mean.shape[1]
        if len(given) and given.shape[1] != d:
            raise ValueError(f"points are {given.shape[1]}-D, but the atlas is {d}-D")
        shape = len(given), k
        if forbidden := Options(**options).for_core(shape)["forbidden"]:
            if any(name < 0 for _, name in forbidden):
                raise ValueError("forbidden takes a point and a name here, and not the label -1")
            options["forbidden"] = [(name, point) for point, name in forbidden]
        pins = dict([] if fixed is None else fixed_pairs(fixed, shape))
        held = {name: point for point, name in pins.items() if name >= 0}
        if len(held) < sum(name >= 0 for name in pins.values()):
            raise InfeasibleError("fixed gives two points the same name")
        pinned = np.full(k, -1, np.int64)
        pinned[list(held)] = list(held.values())
        wanted = [pinned] if held else []
        if initial is not None:
            initial = holders(np.array(labeling("initial", initial, shape), np.int64), k)
            wanted.append(initial)
        expected, verdict = np.full((k, d), np.nan), None

        def naming(result: Result, sure: Reals) -> Naming:
            """From the solver's result, whose nodes are the names."""
            labels = holders(result.labels, len(given))
            return Naming(
                **vars(replace(result, labels=labels, shape=shape)),
                names=tuple(self._names[label] if label >= 0 else None for label in labels),
                confidence=np.where(labels >= 0, sure[labels], 0),
                expected=expected,
                evidence=verdict.evidence if verdict else 0.0,
                margin=verdict.margin if verdict else 0.0,
            )

        try:
            with in_time(deadline, max(shape), initial):
                if len(given):
                    places = Places.of(given)
                    verdict = self._pose(places, mirror, pinned, deadline)
                    expected = places.frame.left(verdict.fit.places(template))
                    banned = [point for point, name in pins.items() if name < 0]
                    costs = naming_costs(self._knowledge, places, verdict, wanted, banned)
                else:
                    costs = Costs.without_matches(
                        Problem(np.zeros((k, 0)), unmatched_cost=0)._model
                    )
        except OutOfTimeError:
            return naming(unsolved(shape[::-1], deadline.elapsed()), np.zeros(k))
        options |= {"initial": initial, "fixed": held}
        return solved(costs, verdict, naming, deadline, options)

    def _pose(
        self, places: Places, mirror: bool | None, pinned: Indices, deadline: Deadline
    ) -> Verdict:
        template, rows = self._knowledge.template, np.flatnonzero(pinned >= 0)
        mirror = True if mirror is None and self._knowledge.mirrored else mirror
        pins = Pins(template.part(rows), places.points[pinned[rows]]) if len(rows) else None
        layouts = Layout(Cloud(template.mean)), Layout(places.cloud)
        return Search(template, *layouts, "similarity", mirror, deadline, pins).verdict()

    def __repr__(self) -> str:
        return "<Atlas: {} names in {}-D>".format(*self._knowledge.template.mean.shape)


def _specimens(given: Iterable[Any]) -> Reals:
    stack: list[Reals] = []
    for index, specimen in enumerate(given):
        heed()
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
