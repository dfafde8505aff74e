"""Handwritten digits as points (Section 4.3). Images are arrays (count, rows, columns) of 0-255."""

import numpy as np
from numpy.typing import NDArray


def to_points(images: NDArray) -> NDArray[np.float64]:
    """Pixel vectors over 255 √q, so that a squared distance is a mean squared intensity error."""
    pixels = images.reshape(len(images), -1)
    return pixels / (255 * np.sqrt(pixels.shape[1]))


def to_intensities(points: NDArray[np.float64], shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Points (..., q) as images of the given `shape`, with ink at 1. Nothing is clipped."""
    return points.reshape(*points.shape[:-1], *shape) * np.sqrt(points.shape[-1])


def first_of_each_label(labels: NDArray, count: int) -> NDArray[np.int64]:
    """The rows of the first `count` images of each label, label by label."""
    values, sizes = np.unique(labels, return_counts=True)
    if sizes.min() < count:
        raise ValueError(
            f"Label {values[sizes.argmin()]} has {sizes.min()} images, not {count}: ask for fewer."
        )
    return np.concatenate([np.flatnonzero(labels == value)[:count] for value in values])
