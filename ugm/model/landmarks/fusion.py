"""A Gaussian model of a class's shapes. A keypoint that is hard to see, such as one on a smooth
outline, is moved towards where the others expect it, as far as its held-out errors allow."""

import numpy as np
from numpy.typing import NDArray

from ...data.landmarks import Points
from .shapes import Places, Pose, laid, length_of, places_of, points_of

_FEWEST = 4  # shapes, and objects whose errors are known
_SMOOTH = 0.35  # of the length: how far apart keypoints still deviate together
_SHRUNK = 8  # shapes that the smooth model counts for, beside their own covariance
_OUTLIER = 3  # deviations; a keypoint further from where it is expected moves no further


def _covariance(rows: Places) -> Points:
    """Around 0, with x and y of each keypoint side by side."""
    values = points_of(rows).reshape(len(rows), -1)
    known, values = np.isfinite(values).astype(float), np.nan_to_num(values)
    counts = np.sqrt(known.sum(0).clip(1))
    return np.asarray(values.T @ values / counts / counts[:, None])


class ShapeModel:
    def __init__(self, shape: Places, shapes: Places, errors: Places) -> None:
        """`errors` are in the pose of the mean `shape`, which has a length of 1."""
        poses = [(pose, row) for row in shapes if (pose := laid(shape, row))]
        rows = np.array([pose.inverse(row) for pose, row in poses]).reshape(-1, len(shape))
        counts = np.isfinite(rows).sum(0)
        self.known, self.moves = counts >= _FEWEST, np.isfinite(errors).sum(0) >= _FEWEST
        self.mean = np.nansum(rows, 0) / counts.clip(1)
        own = _covariance(rows - self.mean) if len(rows) else np.eye(2 * len(shape))
        blocks = np.kron(np.eye(len(shape)), np.ones((2, 2)))
        deviations = np.sqrt(own.diagonal().reshape(-1, 2).mean(1))
        near = np.exp(-abs(self.mean - self.mean[:, None]) / _SMOOTH)
        smooth = (np.kron(near * deviations * deviations[:, None], np.eye(2)) + own * blocks) / 2
        share = _SHRUNK / (_SHRUNK + len(rows) / 2)
        ones = np.ones_like(self.mean)
        free = points_of(np.array([self.mean, 1j * self.mean, ones, 1j * ones])).reshape(4, -1)
        self.covariance = (1 - share) * own + share * smooth + free.T @ free
        self.noise = 1e-6 * np.eye(len(own)) + (_covariance(errors) * blocks if len(errors) else 0)

    def fused(self, places: Places, trusted: NDArray[np.bool_]) -> tuple[Places, Points]:
        """Better places, and how far each was from where the others expect it."""
        used, misfit = trusted & self.known, np.full(len(places), np.nan)
        pose: Pose | None = laid(self.mean, np.where(used, places, np.nan))
        if not pose or used.sum() < _FEWEST or not length_of(self.mean):
            return places, misfit
        block = np.ix_(rows := np.repeat(used, 2), rows)
        precision = np.linalg.inv(self.covariance[block] + self.noise[block])
        pull = precision @ points_of((pose.inverse(places) - self.mean)[used]).ravel()
        misfit[used] = abs(places_of((pull / precision.diagonal()).reshape(-1, 2)) * pose.turn)
        limit = _OUTLIER * np.sqrt(precision.diagonal())
        steps = np.zeros_like(places)
        steps[used] = places_of((self.noise[block] @ pull.clip(-limit, limit)).reshape(-1, 2))
        return places - pose._replace(shift=0)(steps * self.moves), misfit
