"""How well one hidden layer can do: the lower bound, and a trained network to set against it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lowdim.msim.links import Link
from lowdim.msim.memory import require_memory
from lowdim.msim.network import as_directions, output_from_projections


def shallow_lower_bound(spectra: Iterable[np.ndarray], neurons: int) -> float:
    """A bound below the mean squared error of any M neurons, of any activation (Theorem 12).

    ``spectra`` are `balanced_spectrum`s of distinct chaoses. Each chaos of the shallow network
    has rank at most M, so by Eckart-Young it misses sum_(j > M) sigma_j^2 in each.
    """
    if neurons < 0:
        raise ValueError(f"The number of neurons cannot be {neurons}.")
    return float(sum(np.sum(spectrum[neurons:] ** 2) for spectrum in spectra))


@dataclass(frozen=True)
class ShallowNetwork:
    """g -> readout . tanh(g @ weights + biases) + offset, on the teacher's first preactivations."""

    weights: np.ndarray
    biases: np.ndarray
    readout: np.ndarray
    offset: np.ndarray

    def hidden(self, projections: np.ndarray) -> np.ndarray:
        """The neurons' activations, for projections of shape (count, d^(K-1))."""
        return np.tanh(projections @ self.weights + self.biases)

    def __call__(self, projections: np.ndarray) -> np.ndarray:
        return self.hidden(projections) @ self.readout + self.offset


def train_shallow(
    link: Link,
    teacher: np.ndarray,
    neurons: int,
    rng: np.random.Generator,
    *,
    batches: int = 3000,
    batch_size: int = 256,
    rate: float = 0.02,
) -> ShallowNetwork:
    """Fit by Adam on fresh batches, the rate falling linearly to zero.

    The network is given the contraction of X with the true theta_1. That only helps it, as the
    rest of X is independent of the label, and the lower bound still applies.
    """
    teacher = as_directions(teacher)
    if not (min(neurons, batches, batch_size) >= 1 and 0 < rate < math.inf):
        raise ValueError("neurons, batches, batch_size and rate must be positive and finite.")
    fibres = teacher.shape[1] ** (len(teacher) - 1)
    require_memory("A shallow network with its batch", fibres * (neurons + batch_size), copies=6)
    fit = ShallowNetwork(
        rng.standard_normal((fibres, neurons)) / math.sqrt(fibres),
        rng.standard_normal(neurons) / 2,
        rng.standard_normal(neurons) / neurons,
        np.zeros(1),
    )
    parameters = (fit.weights, fit.biases, fit.readout, fit.offset)
    means, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
    for step in range(1, batches + 1):
        projections = rng.standard_normal((batch_size, fibres))
        labels = output_from_projections(link, teacher, projections)
        hidden = fit.hidden(projections)
        errors = (hidden @ fit.readout + fit.offset - labels) / batch_size
        inner = np.outer(errors, fit.readout) * (1 - hidden**2)
        gradients = (projections.T @ inner, inner.sum(axis=0), errors @ hidden, errors.sum())

        size = rate * (1 - (step - 1) / batches) * math.sqrt(1 - 0.999**step) / (1 - 0.9**step)
        for value, mean, square, slope in zip(parameters, means, squares, gradients, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope**2 - square)
            value -= size * mean / (np.sqrt(square) + 1e-8)
    return fit
