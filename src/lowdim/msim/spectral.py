"""The unfolding spectral estimator (Theorem 6), and its use as a warm start."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from lowdim.msim import network
from lowdim.msim.links import Link
from lowdim.msim.memory import require_memory


def empirical_stein(inputs: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """T_n = the mean of y X, for inputs of shape (n, d, ..., d)."""
    if labels.shape != inputs.shape[:1] or not len(labels):
        raise ValueError(f"Need one label for each of {len(inputs)} inputs, and at least one.")
    return np.tensordot(labels, inputs, axes=1) / len(labels)


def simulate_empirical_stein(
    link: Link, teacher: np.ndarray, sizes: Sequence[int], rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """T_n for nested samples of increasing ``sizes``, exact in law, in O(n d^(K-1) + d^K).

    With g the teacher's first preactivations, n T_n = theta_1 x sum(y g) + sqrt(sum y^2) P N,
    where N is one Gaussian tensor and P projects mode 1 off theta_1.
    """
    teacher = network.as_directions(teacher)
    depth, width = teacher.shape
    increments = np.diff([0, *sizes])
    if not (increments > 0).all():
        raise ValueError(f"Sample sizes must be positive and increasing, not {list(sizes)}.")
    require_memory(f"An empirical Stein tensor of shape {width}^{depth}", width**depth, copies=5)
    fibres = width ** (depth - 1)
    batch = max(1, 2**15 // fibres)
    total = np.zeros((width, fibres))
    for size, increment in zip(sizes, increments, strict=True):
        signal, energy = np.zeros(fibres), 0.0
        for done in range(0, increment, batch):
            projections = rng.standard_normal((min(batch, increment - done), fibres))
            labels = network.output_from_projections(link, teacher, projections)
            signal += labels @ projections
            energy += labels @ labels
        noise = math.sqrt(energy) * rng.standard_normal((width, fibres))
        total += noise + np.outer(teacher[0], signal - teacher[0] @ noise)
        yield (total / size).reshape((width,) * depth)


def unfolding_estimate(tensor: np.ndarray) -> np.ndarray:
    """Directions of shape (K, d), each up to sign, from a tensor that is nearly of rank one.

    The top singular pair of the balanced unfolding splits the modes in two, and so on down.
    """
    if len(set(tensor.shape)) != 1 or not np.isfinite(tensor).all() or not tensor.any():
        raise ValueError("The tensor must be finite and nonzero, with axes of one length.")
    if tensor.ndim == 1:
        return network.normalise(tensor)[None]
    half = tensor.ndim // 2
    matrix = tensor.reshape(len(tensor) ** half, -1)
    left = np.linalg.eigh(matrix @ matrix.T).eigenvectors[:, -1]
    parts = left.reshape(tensor.shape[:half]), (left @ matrix).reshape(tensor.shape[half:])
    return np.vstack([unfolding_estimate(part) for part in parts])


def spectral_start(link: Link, inputs: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The unfolding estimate, with the signs that fit the same data best in squared error."""
    estimate = unfolding_estimate(empirical_stein(inputs, labels))
    signed = (estimate * np.array(s)[:, None] for s in product((1, -1), repeat=len(estimate)))
    return min(signed, key=lambda w: np.sum((network.output(link, w, inputs) - labels) ** 2))
