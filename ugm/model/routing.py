"""Tells which class a group of images shows, and so which head should label them."""

from collections.abc import Iterable, Sequence

import torch
from PIL.Image import Image
from torch import Tensor

from .head import Head
from .memory import Memory

_SHRINKAGE = 1.0  # a few images per class say little about the covariance


class Router:
    """Linear discriminant analysis on the heads' exemplars. With one head it costs nothing."""

    def __init__(self, heads: Sequence[Head]) -> None:
        self.heads, self.wholes = heads, Memory[Tensor]()
        self.owners = [head for head in heads for _ in head.exemplars]
        if len(heads) > 1:
            groups = [rows.double() for head in heads for rows in head.exemplars.values()]
            means = torch.stack([rows.mean(0) for rows in groups])
            rest = torch.cat([rows - rows.mean(0) for rows in groups])
            covariance = rest.T @ rest / len(rest)
            ridge = _SHRINKAGE * covariance.diagonal().mean() + 1e-9
            self.weights = torch.linalg.solve(covariance + ridge * torch.eye(len(rest.T)), means.T)
            self.offsets: Tensor = (means * self.weights.T).sum(1) / 2

    def evidence(self, images: Iterable[Image], count: int) -> Tensor:
        """Each image's log-likelihood under each class, up to a constant."""
        if len(self.heads) == 1:
            return torch.zeros(count, 1)
        see = self.heads[0].backbone.see
        whole = torch.stack(list(self.wholes.map(lambda new: see(new).whole, images)))
        return torch.matmul(whole.cpu().double(), self.weights) - self.offsets

    def choose(self, evidence: Tensor) -> Head:
        """For images of one class."""
        return self.owners[int(evidence.sum(0).argmax())]
