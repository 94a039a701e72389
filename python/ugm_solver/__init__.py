"""Graph matching (sparse quadratic assignment) with a proof of how good the answer is.

>>> from ugm_solver import solve
>>> solve([[4, 1], [2, 6]]).labels
array([1, 0])
"""

from ._problem import Problem, read
from ._result import InfeasibleError, Progress, Result
from ._solve import solve, solve_batch
from ._synchronise import synchronise

__all__ = [
    "InfeasibleError",
    "Problem",
    "Progress",
    "Result",
    "read",
    "solve",
    "solve_batch",
    "synchronise",
]
