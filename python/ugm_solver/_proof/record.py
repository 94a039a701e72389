"""The lines that a search has found, and those of them that its bound needs."""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..check import Grid


def packed(text: bytes) -> bytes:
    """As a gzip member. A file may hold many, so the end of a search has nothing to compress."""
    packer = zlib.compressobj(wbits=31, strategy=zlib.Z_FILTERED)
    return packer.compress(text) + packer.flush()


LEAF = packed(b"leaf\n")


def head(
    labels: list[int], energy: float, bound: float = -math.inf, grid: Grid | None = None
) -> bytes:
    numbers = (*grid.unit.as_integer_ratio(), grid.parts, grid.most) if grid else (1, 1, 1, 1)
    unit = " ".join(map(str, numbers))
    matching = " ".join(["matching", *(map(str, labels) if energy < math.inf else ["none"])])
    text = f"ugm-proof 1\n{matching}\nenergy {energy!r}\nbound {bound!r}\nunit {unit}\n"
    return packed(text.encode())


class Step(NamedTuple):
    member: bytes
    bound: float
    removes: bool

    @classmethod
    def of(cls, line: bytes, bound: float, removes: bool) -> "Step":
        return cls(packed(line), bound, removes)


@dataclass(eq=False, slots=True)
class Node:
    inherited: float
    steps: list[Step] = field(default_factory=list)
    branch: "tuple[int, Node, Node] | None" = None  # an assignment, taken and banned

    @property
    def bound(self) -> float:
        return self.steps[-1].bound if self.steps else self.inherited


def least_bound(root: Node) -> float:
    """Of the leaves."""
    nodes = [root]
    for node in nodes:
        nodes += node.branch[1:] if node.branch else ()
    return min(node.bound for node in nodes if not node.branch)


def members(root: Node, bound: int) -> Iterator[bytes]:
    """Each path ends as soon as it has reached the bound."""
    stack = [root]
    while stack:
        node = stack.pop()
        reached = node.inherited
        for step in node.steps:
            if reached < bound and (step.removes or step.bound >= bound):
                reached = step.bound
                yield step.member
        if reached < bound and node.branch:
            yield packed(b"branch %d\n" % node.branch[0])
            stack += node.branch[:0:-1]
        else:
            yield LEAF
