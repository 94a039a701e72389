"""The index, and what a search of it reports."""

import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._graphs.block import Block, Prices
from .._graphs.costs import ItemCost, Match, PairCost, Rule, Tables
from .._graphs.graph import Graph
from .._graphs.kinds import number
from .._graphs.request import MAX_EDGE_PAIRS, Request
from .._input.convert import whole
from .._input.options import Options, takes_options
from .._input.pace import OutOfTimeError
from .._result import Answer, Status
from .._running.callbacks import hooks
from .._running.deadline import Deadline
from .._running.search import delivered
from . import index_file
from .packed import COSTS, Packed, no_kinds, pack

_MAX_KIND_PAIRS = 50_000_000  # their costs then take a gigabyte
_OF_ONE_PAIR = ["initial", "fixed", "forbidden", "matches", "callback", "checkpoint", "executor"]
_OF_THE_SOLVER = ["method", "tighten", "branch", "max_iterations", "tolerance", "cutoff"]


@dataclass(frozen=True, eq=False)
class Hits(Answer):
    """The graphs that a search of a `GraphIndex` has found, by their positions in it.

    Attributes:
        indices: The nearest first, and the earlier of two that are as near.
        distances: Each is proven. They are 0 for the graphs that contain a pattern.
        undecided: Those that a limit left open. They may be hits, but are never among `indices`.
        status: "optimal" if none is undecided, and otherwise the limit.
        seconds: Of the whole call.
    """

    __module__ = "ugm_solver"

    indices: NDArray[np.int64]
    distances: NDArray[np.float64]
    undecided: NDArray[np.int64]
    status: Status
    seconds: float = field(repr=False)


class GraphIndex:
    """Graphs that are prepared once, to be searched by edit distance or for a pattern.

    A distance is that from the query to a graph of the index. The other arguments are those of
    `graph_edit_distance`.

    Args:
        graphs: Up to 10,000,000, all directed or none. They may come from a generator, and are not
            kept.

    Raises:
        ValueError: As for `graph_edit_distance`, or there are too many graphs.
    """

    __module__ = "ugm_solver"

    def __init__(
        self,
        graphs: Iterable[Any],
        node_match: Match = None,
        edge_match: Match = None,
        *,
        node_subst_cost: PairCost = None,
        node_del_cost: ItemCost = None,
        node_ins_cost: ItemCost = None,
        edge_subst_cost: PairCost = None,
        edge_del_cost: ItemCost = None,
        edge_ins_cost: ItemCost = None,
    ) -> None:
        nodes = node_match, node_subst_cost, node_del_cost, node_ins_cost
        edges = edge_match, edge_subst_cost, edge_del_cost, edge_ins_cost
        self.__setstate__(pack(graphs, dict(zip(COSTS, nodes + edges, strict=True))))

    def __getstate__(self) -> Packed:
        return self._packed

    def __setstate__(self, packed: Packed) -> None:
        self._packed: Packed = packed
        self._graphs = _core.PackedGraphs(*packed.arrays, packed.directed)
        self._largest: list[int] = packed.arrays.sizes.max(0, initial=0).tolist()

    def __len__(self) -> int:
        return len(self._packed.arrays.sizes)

    def __repr__(self) -> str:
        return f"<GraphIndex of {len(self)} graphs>"

    @takes_options(also=["timeout"], but=[*_OF_ONE_PAIR, "cutoff"])
    def within(self, query: Any, distance: float, **options: Any) -> Hits:
        """All the graphs that `query` can be edited into for at most `distance`.

        Args:
            query: A graph. It may make 30,000,000 pairs of edges with one graph of the index, and
                50,000,000 pairs of distinct attributes with all.
            distance: It is compared as a float, so with costs such as 0.1, leave a little room.
            **options: Of `solve`: `threads`, `seed`, `verbose`, and `time_limit`, which is for the
                whole call. Without it, each pair gets a fixed amount of work. `method`, `tighten`,
                `branch`, `max_iterations` and `tolerance` steer the pairs that reach the solver.

        Returns:
            The hits. A graph that only forbidden edits reach is never one.

        Raises:
            ValueError: The query is faulty or past a limit, or the distance is no number.
            KeyboardInterrupt: Its `result` holds the hits so far.
        """
        if math.isnan(radius := number(distance)):
            raise ValueError(f"distance must be a number, not {distance!r}")
        return self._nearest(query, len(self), radius, options)

    @takes_options(also=["timeout"], but=_OF_ONE_PAIR)
    def nearest(
        self, query: Any, k: int = 1, *, upper_bound: float | None = None, **options: Any
    ) -> Hits:
        """The nearest graphs. Of those that are as near, the earlier are taken.

        The other arguments are those of `GraphIndex.within`.

        Args:
            k: How many.
            upper_bound: Only those that are no further than this.

        Returns:
            The hits.

        Raises:
            ValueError: The query is faulty or past a limit, or `k` is negative.
            KeyboardInterrupt: Its `result` holds the hits so far.
        """
        if (count := whole("k", k)) < 0:
            raise ValueError(f"k must be from 0 up, not {k!r}")
        return self._nearest(query, min(count, len(self)), upper_bound, options)

    @takes_options(also=["timeout"], but=[*_OF_ONE_PAIR, *_OF_THE_SOLVER])
    def containing(self, pattern: Any, induced: bool = False, **options: Any) -> Hits:
        """All the graphs that have a pattern as a subgraph, by the index's matches.

        Args:
            pattern: A graph, within the limits of `within`. The index's costs play no part.
            induced: A graph may have no further edges between the pattern's nodes.
            **options: `threads`, `seed`, `verbose` and `time_limit`, as for `within`.

        Returns:
            The hits, in their order in the index.

        Raises:
            ValueError: The pattern is faulty or past a limit.
            KeyboardInterrupt: Its `result` holds the hits so far.
        """
        given = self._packed.arguments
        # An edge that is inserted beside a parallel one is a further edge.
        nodes, edges = (
            Rule(part, match, None if match is None else math.inf, 1, insert)
            for part, match, insert in (
                ("node", given["node_match"], 0),
                ("edge", given["edge_match"], bool(induced)),
            )
        )

        def search(settings: Callable[[], dict[str, Any]]) -> Any:
            compiled, prices = self._priced("pattern", pattern, Block(nodes, edges))
            costs = [_free_insertions(tables) for tables in (prices.nodes, prices.bundles())]
            arguments = compiled, self._graphs, costs[0], costs[1], bool(induced)
            return _core.graphs_containing(*arguments, settings(), hooks())

        return self._run(search, Request(None, None, options.pop("timeout", None), options))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a NumPy archive for `load`, with no pickle in it.

        It holds the matches that are names and the costs that are numbers, but no function. It also
        holds the attributes that the costs may read, which with a function is all of them.

        Args:
            path: The file.

        Raises:
            ValueError: Such an attribute is not a number, a string, a NumPy array, or one of
                Python's containers of these.
            OSError: The file cannot be written.
        """
        index_file.write(path, self._packed)

    @classmethod
    def load(cls, path: str | os.PathLike[str], **functions: Callable[..., Any]) -> "GraphIndex":
        """Reads what `save` wrote. No code in the file is run.

        Args:
            path: The file.
            **functions: The matches and costs that were functions, by their names.

        Returns:
            The index.

        Raises:
            ValueError: The file is damaged or no index, or a function is missing. The message names
                those to give.
            OSError: It cannot be opened.
        """
        for name, function in functions.items():
            if name not in COSTS:
                raise TypeError(f"GraphIndex.load() got an unexpected keyword argument {name!r}")
            if not callable(function):
                raise ValueError(f"{name} must be a function here; the file holds all other costs")
        index = cls.__new__(cls)
        index.__setstate__(index_file.read(path, functions))
        return index

    def _nearest(self, query: Any, count: int, radius: Any, options: dict[str, Any]) -> Hits:
        request = Request(None, radius, options.pop("timeout", None), options)

        def search(settings: Callable[[], dict[str, Any]]) -> Any:
            compiled, prices = self._priced("query", query, no_kinds(self._packed.arguments))
            costs = prices.compiled()
            return _core.nearest_graphs(compiled, self._graphs, *costs, count, settings(), hooks())

        return self._run(search, request)

    def _priced(self, name: str, graph: Any, own: Block) -> tuple[_core.Graph, Prices]:
        """By the rules of the empty block `own`."""
        read = self._packed.read(name, graph)
        self._check_size(read)
        compiled = own.add(read).compiled
        self._check_kinds(own)
        return compiled, Prices(own, self._packed.kinds).fill()

    def _run(self, search: Callable[..., Any], request: Request) -> Hits:
        """`search` gets a function that gives the extension's options, with the time left."""
        deadline = Deadline(request.time_limit)
        checked = Options(**request.keywords()).for_core((0, 0))
        try:
            with deadline.enforced():
                fields, error = search(lambda: checked | {"time_limit": deadline.left()})
        except OutOfTimeError:
            fields, error = self._unsearched("time_limit"), None
        except (KeyboardInterrupt, MemoryError) as stopped:
            fields, error = self._unsearched("stopped"), stopped
        return delivered(Hits(**fields, seconds=deadline.elapsed()), error, request.verbose)

    def _unsearched(self, status: Status) -> dict[str, Any]:
        return {
            "indices": np.empty(0, np.int64),
            "distances": np.empty(0),
            "undecided": np.arange(len(self), dtype=np.int64),
            "status": status if len(self) else "optimal",
        }

    def _check_size(self, query: Graph) -> None:
        n, m = len(query.number), self._largest[0]
        _core.check_size(n, m, n * m)
        n, m = len(query.bundles), self._largest[1]
        if n * m > MAX_EDGE_PAIRS:
            raise ValueError(
                f"{n} x {m} pairs of edges are too many: the limit is {MAX_EDGE_PAIRS}"
            )

    def _check_kinds(self, own: Block) -> None:
        all_ = self._packed.kinds
        for part, n, m in (
            ("node", len(own.nodes), len(all_.nodes)),
            ("edge", len(own.edges), len(all_.edges)),
            ("edge", len(own.bundles.numbers), len(all_.bundles.numbers)),
        ):
            if n * m > _MAX_KIND_PAIRS:
                raise ValueError(
                    f"{n} x {m} pairs of {part}s with distinct attributes are too many to price: "
                    f"the limit is {_MAX_KIND_PAIRS}"
                )


def _free_insertions(tables: Tables) -> _core.EditCosts:
    return _core.EditCosts(tables.remove, np.zeros_like(tables.insert), tables.substitute)
