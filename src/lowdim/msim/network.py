"""The multiscale single-index network, its gradient, and the directions that it is made of.

A network of depth K and width d is an array of shape (K, d) with unit rows. Its input X has K
axes of length d. Layer r contracts the first remaining axis with row r and applies the link:

    Z_0 = X,   Z_r = phi(sum_i theta_r(i) Z_(r-1)[i, ...]),   f = Z_K.
"""

import numpy as np
from numpy.typing import ArrayLike

from lowdim.msim.links import Link
from lowdim.msim.memory import require_memory


def normalise(vectors: np.ndarray) -> np.ndarray:
    """Scale to unit length along the last axis."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def overlaps(teacher: np.ndarray, student: np.ndarray) -> np.ndarray:
    """m_j = <w_j, theta_j>, along the last axis."""
    return np.vecdot(teacher, student)


def tangent(directions: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Remove from each row of ``vectors`` its component along that row of ``directions``."""
    return vectors - overlaps(directions, vectors)[..., None] * directions


def as_directions(directions: ArrayLike, like: np.ndarray | None = None) -> np.ndarray:
    """Check that this is a network, of the same shape as ``like``, and return it as float64."""
    array = np.ascontiguousarray(directions, dtype=float)
    if array.ndim != 2 or array.shape[0] < 1 or array.shape[1] < 2:
        raise ValueError(
            f"Directions need shape (depth, width) with a width of 2 or more, not {array.shape}."
        )
    if like is not None and array.shape != like.shape:
        raise ValueError(f"The student has shape {array.shape}; the teacher has {like.shape}.")
    if not (np.abs(np.linalg.norm(array, axis=1) - 1) < 1e-6).all():
        raise ValueError("Every direction must be a finite unit vector. Use network.normalise.")
    return array


def random_directions(depth: int, width: int, rng: np.random.Generator) -> np.ndarray:
    """Independent uniform unit vectors: a teacher, or a uniform start."""
    return as_directions(normalise(rng.standard_normal((depth, width))))


def favourable_start(
    teacher: np.ndarray, overlap: ArrayLike, rng: np.random.Generator
) -> np.ndarray:
    """A uniform start, conditioned on its overlaps (one number, or one for each layer).

    The theorems start from overlaps of order d^(-1/2). The rest of each direction is uniform,
    so it is incoherent with the teacher's powers, as they also require.
    """
    teacher = as_directions(teacher)
    m = np.broadcast_to(overlap, len(teacher))[:, None]
    if not (np.abs(m) <= 1).all():
        raise ValueError(f"An overlap lies between -1 and 1, not at {m.ravel()}.")
    rest = normalise(tangent(teacher, rng.standard_normal(teacher.shape)))
    return m * teacher + np.sqrt(1 - m**2) * rest


def sample(
    link: Link, teacher: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Standard Gaussian inputs of shape (count, d, ..., d), and their noiseless labels."""
    depth, width = as_directions(teacher).shape
    require_memory(
        f"A sample of {count} inputs of shape {width}^{depth}", int(count) * width**depth
    )
    inputs = rng.standard_normal((count,) + (width,) * depth)
    return inputs, output(link, teacher, inputs)


def _flatten(directions: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    depth, width = directions.shape
    if inputs.shape[1:] != (width,) * depth:
        raise ValueError(
            f"Inputs need shape (count, {', '.join([str(width)] * depth)}), not {inputs.shape}."
        )
    return inputs.reshape(len(inputs), -1)


def _contract(direction: np.ndarray, activations: np.ndarray) -> np.ndarray:
    return direction @ activations.reshape(len(activations), len(direction), -1)


def output_from_projections(
    link: Link, directions: np.ndarray, projections: np.ndarray
) -> np.ndarray:
    """f from the first layer's preactivations, of shape (count, d^(K-1))."""
    activations = link(projections)
    for direction in directions[1:]:
        activations = link(_contract(direction, activations))
    return activations[:, 0]


def output(link: Link, directions: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """f(X) for inputs of shape (count, d, ..., d)."""
    projections = _contract(directions[0], _flatten(directions, inputs))
    return output_from_projections(link, directions, projections)


def output_and_gradient(
    link: Link, directions: np.ndarray, inputs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """f(X) and its Euclidean gradient in the directions, of shape (count, K, d)."""
    count, width = len(inputs), directions.shape[1]
    activations, slopes = [_flatten(directions, inputs)], []
    for direction in directions:
        preactivations = _contract(direction, activations[-1])
        activations.append(link(preactivations))
        slopes.append(link.slope(preactivations))

    gradient = np.empty((count, *directions.shape))
    upstream = slopes[-1]
    for layer in reversed(range(len(directions))):
        below = activations[layer].reshape(count, width, -1)
        gradient[:, layer] = (below @ upstream[..., None])[..., 0]
        if layer:
            spread = directions[layer][:, None] * upstream[:, None, :]
            upstream = spread.reshape(count, -1) * slopes[layer - 1]
    return activations[-1][:, 0], gradient
