"""Compares many graphs."""

import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from typing import Any

import numpy as np

from .._input.convert import Reals
from .._input.options import takes_options
from .._input.pace import OutOfTimeError, pieces
from .._result import Status
from .._running.chunks import Workers, spread
from .._running.deadline import Deadline
from .._running.display import ProgressBar
from .._running.memory import explained
from .block import Block, Prices, blocks
from .costs import ItemCost, Match, PairCost, rules
from .graph import check_sizes, read_graphs
from .molecules import is_molecule
from .request import MAX_EDGE_PAIRS, STATUSES, Request
from .results import EditDistances
from .tiles import Comparer, Place, Tile, cut

_MAX_PAIRS = 100_000_000  # of graphs; the answers then take 3.3 GB


@takes_options(but=["forbidden", "matches", "checkpoint"])
def edit_distances(
    graphs: Iterable[Any],
    others: Iterable[Any] | None = None,
    *,
    threads: int | None = None,
    executor: Executor | None = None,
    chunksize: int | None = None,
    progress: bool = False,
    node_match: Match = None,
    edge_match: Match = None,
    node_subst_cost: PairCost = None,
    node_del_cost: ItemCost = None,
    node_ins_cost: ItemCost = None,
    edge_subst_cost: PairCost = None,
    edge_del_cost: ItemCost = None,
    edge_ins_cost: ItemCost = None,
    roots: tuple[Any, Any] | None = None,
    upper_bound: float | None = None,
    timeout: float | None = None,
    **options: Any,
) -> EditDistances:
    """The edit distance from each of `graphs` to each of `others`, or to each of `graphs`.

    Each pair gets one thread, and only half of the pairs are solved if the costs are symmetric.
    Cost functions are called from this thread, so they may be lambdas even with an executor. The
    limit is 100,000,000 pairs, whose answers fill 3.3 GB.

    The other arguments are those of `graph_edit_distance`, and apply to each pair.

    Args:
        graphs: Any iterable of graphs, or a torch-geometric data set or `Batch`.
        others: The same, for the columns. By default, `graphs`.
        threads: As for `solve_batch`.
        executor: As for `solve_batch`. Its workers get the graphs as numbers.
        chunksize: At most how many pairs a worker gets at once.
        progress: Show a progress bar on standard error.
        timeout: Seconds for each pair, with its share of the pricing. A pair that is not priced in
            time gets the distance `inf`.
        **options: But for `initial`, `forbidden`, `matches` and `checkpoint`. A callback is called
            where its pair is compared, and only for pairs that reach the solver.

    Returns:
        Matrices of distances and bounds.

    Raises:
        ValueError: As for `graph_edit_distance`, or there are too many pairs.
        KeyboardInterrupt: Like any exception that ends the comparing, its `result` holds the
            distances so far, with `inf` for the pairs that were not reached.
    """
    call = Deadline()
    named = _named("graphs", graphs)
    named_others = {} if others is None else _named("others", others)
    every = named | named_others
    node_rule = node_match, node_subst_cost, node_del_cost, node_ins_cost
    edge_rule = edge_match, edge_subst_cost, edge_del_cost, edge_ins_cost
    nodes, edges = rules(every.values(), node_rule, edge_rule)
    workers = Workers(executor, threads, chunksize)
    request = Request(roots, upper_bound, timeout, options | {"threads": workers.threads})
    comparer = Comparer(request)
    shape = len(named), len(named if others is None else named_others)
    if shape[0] * shape[1] > _MAX_PAIRS:
        raise ValueError(
            f"{shape[0]} x {shape[1]} pairs of graphs are too many: the limit is {_MAX_PAIRS}"
        )
    matrix = _Matrix(shape, request.cutoff)
    try:
        read = read_graphs(every, edges.attributes, nodes.attributes)
        first, second = read[: shape[0]], read[len(read) - shape[1] :]
        check_sizes(first, second, MAX_EDGE_PAIRS)
        rows = list(blocks(first, nodes, edges))
        columns = None if others is None else list(blocks(second, nodes, edges))
        reading = call.elapsed() / max(shape[0] * shape[1], 1)
        with ProgressBar(progress, shape[0] * shape[1], "pairs") as bar:
            matrix.fill(
                _Tiler(request, reading, matrix).tiles(rows, columns), comparer, workers, bar
            )
    except BaseException as error:
        error.result = matrix.result()  # type: ignore[attr-defined]
        explained(error)
        raise
    result = matrix.result()
    if request.verbose:
        proven = result.proven
        print(f"{result.status}  {proven.sum()} of {proven.size} pairs proven", file=sys.stderr)
    return result


def _named(argument: str, graphs: Any) -> dict[str, Any]:
    return {f"{argument}[{k}]": graph for k, graph in enumerate(listed(argument, graphs))}


def listed(argument: str, graphs: Any) -> Any:
    """Something to iterate over. A single graph, which would give its nodes, is refused."""
    single = hasattr(graphs, "is_multigraph") or hasattr(graphs, "to_dict") or is_molecule(graphs)
    if hasattr(graphs, "to_data_list"):  # a torch-geometric Batch
        graphs = graphs.to_data_list()
    elif isinstance(graphs, str | Mapping) or (single and not hasattr(graphs, "tolist")):
        raise ValueError(f"{argument} must be a sequence of graphs, not {type(graphs).__name__}")
    return graphs


class _Tiler:
    """Prices pairs of blocks, in the time that all their pairs of graphs have together."""

    def __init__(self, request: Request, reading: float, matrix: "_Matrix") -> None:
        self._request, self._reading, self._matrix = request, reading, matrix

    def tiles(self, rows: list[Block], columns: list[Block] | None) -> Iterator[tuple[Place, Tile]]:
        """One for each pair of blocks, or for each two pairs that mirror each other."""
        if columns is None:
            pairs = ((one, two) for k, one in enumerate(rows) for two in rows[k:])
        else:
            pairs = ((one, two) for two in columns for one in rows)
        for one, two in pairs:
            both_ways = columns is None and one is not two
            cells, limit = len(one.members) * len(two.members) * (1 + both_ways), self._limit()
            deadline = Deadline(None if limit is None else limit * cells)
            try:
                with deadline.enforced():
                    priced = list(self._priced(one, two, columns is None))
            except OutOfTimeError:
                place = Place(one.span, two.span, both_ways)
                self._matrix.give_up(place, self._reading + deadline.elapsed() / cells)
                continue
            seconds = self._reading + deadline.elapsed() / cells
            yield from ((place, tile._replace(seconds=seconds)) for place, tile in priced)

    def _limit(self) -> float | None:
        limit = self._request.time_limit
        return None if limit is None else max(0, limit - self._reading)

    def _priced(self, one: Block, two: Block, square: bool) -> Iterator[tuple[Place, Tile]]:
        forth = Prices(one, two).fill()
        back = Prices(two, one).fill() if square and one is not two else forth
        symmetric = square and self._request.symmetric and forth.mirrors(back)
        yield self._tile(one, two, forth, symmetric)
        if not symmetric and back is not forth:
            yield self._tile(two, one, back, False)

    def _tile(self, one: Block, two: Block, prices: Prices, symmetric: bool) -> tuple[Place, Tile]:
        first = list(map(self._request.first, one.members))
        second = list(map(self._request.second, two.members))
        return (
            Place(one.span, two.span, mirrored=symmetric and one is not two),
            Tile(first, second, *prices.compiled(), triangle=symmetric and one is two, seconds=0),
        )


class _Matrix:
    def __init__(self, shape: tuple[int, int], cutoff: float) -> None:
        self._cutoff = cutoff
        self._answers: Reals = np.empty((4, *shape))  # distance, bound, status and seconds
        for rows in pieces(shape[0], 4 * shape[1]):
            self._answers[:, rows] = _unanswered("stopped", 0)

    def give_up(self, place: Place, seconds: float) -> None:
        self._at(place)[:] = _unanswered("time_limit", seconds)
        self._mirror(place)

    def fill(
        self,
        tiles: Iterable[tuple[Place, Tile]],
        comparer: Comparer,
        workers: Workers,
        bar: ProgressBar,
    ) -> None:
        def keep(place: Place, answers: Reals) -> None:
            self._at(place)[:] = answers
            self._mirror(place)
            bar.add(answers[0].size * (1 + place.mirrored))

        if workers.executor is not None:
            size = workers.chunksize(self._answers[0].size)
            chunks = (chunk for place, tile in tiles for chunk in cut(place, tile, size))
            spread(workers.executor, comparer, chunks, keep)
            return
        for place, tile in tiles:
            report = bar.reporter(1 + place.mirrored)
            try:
                comparer.fill(self._at(place), tile, report)
            finally:
                self._mirror(place)
            if report:
                report(len(tile.rows) * len(tile.columns))

    def _at(self, place: Place) -> Reals:
        return self._answers[:, place.rows, place.columns]

    def _mirror(self, place: Place) -> None:
        if place.mirrored:
            self._answers[:, place.columns, place.rows] = self._at(place).swapaxes(1, 2)

    def result(self) -> EditDistances:
        distance, bound, statuses, seconds = self._answers
        proven = statuses == STATUSES.index("optimal")
        decided = proven | (bound > self._cutoff)
        status: Status = "optimal" if proven.all() else "cutoff"
        if not decided.all():
            status = STATUSES[int(statuses.flat[decided.argmin()])]
        return EditDistances(distance, bound, status, proven, seconds)


def _unanswered(status: Status, seconds: float) -> Reals:
    return np.reshape([math.inf, -math.inf, STATUSES.index(status), seconds], (4, 1, 1))
