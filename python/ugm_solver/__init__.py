"""Graph matching (sparse quadratic assignment) with a proof of how good the answer is.

>>> from ugm_solver import solve
>>> solve([[4, 1], [2, 6]]).labels
array([1, 0])
"""

from ._alternatives import Margins, Matchings, best_matchings, margins
from ._atlas import Atlas, Naming
from ._batch import solve_batch
from ._collection.index import GraphIndex, Hits
from ._graphs.matrix import edit_distances
from ._graphs.pair import best_edits, graph_edit_distance
from ._graphs.results import (
    BestEdits,
    CommonSubgraph,
    Edit,
    EditDistance,
    EditDistances,
    Embeddings,
)
from ._graphs.subgraphs import common_subgraph, find_subgraph
from ._match_points import PointMatching, match_points
from ._multi.solve import solve_multi
from ._multi.synchronise import synchronise
from ._points.transform import Transform
from ._problem import Problem, read, read_multi
from ._result import InfeasibleError, MultiResult, Progress, Result, Stats
from ._scipy import linear_sum_assignment, quadratic_assignment
from ._solve import solve

__all__ = [
    "Atlas",
    "BestEdits",
    "CommonSubgraph",
    "Edit",
    "EditDistance",
    "EditDistances",
    "Embeddings",
    "GraphIndex",
    "Hits",
    "InfeasibleError",
    "Margins",
    "Matchings",
    "MultiResult",
    "Naming",
    "PointMatching",
    "Problem",
    "Progress",
    "Result",
    "Stats",
    "Transform",
    "best_edits",
    "best_matchings",
    "common_subgraph",
    "edit_distances",
    "find_subgraph",
    "graph_edit_distance",
    "linear_sum_assignment",
    "margins",
    "match_points",
    "quadratic_assignment",
    "read",
    "read_multi",
    "solve",
    "solve_batch",
    "solve_multi",
    "synchronise",
]
