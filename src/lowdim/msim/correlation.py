"""The population correlation L = E[f_theta f_w], its gradient, and the chaos energies.

All follow the joint law of two networks' activations up the layers, by the quadrature of
`lowdim.msim.quadrature` in two variables. A joint transform has positive frequencies t along
its rows, and along its columns the positive frequencies u and then their negatives.
"""

import math

import numpy as np

from lowdim.msim.links import HERMITE_TERMS, Link
from lowdim.msim.memory import require_memory
from lowdim.msim.network import as_directions
from lowdim.msim.quadrature import DEFAULT_GRID, Grid, exits, make_layer


def _both_signs(array: np.ndarray) -> np.ndarray:
    """Append the negative frequencies along the last axis but one."""
    return np.concatenate([array, array.conj()], axis=-2)


def _frequency_pairs(grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    return grid.frequencies[:, None], np.concatenate([grid.frequencies, -grid.frequencies])


def _masses(transform: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The joint masses, given each network's exit."""
    return (first.T @ transform @ _both_signs(second)).real / 2


def correlation_and_gradient(
    link: Link, teacher: np.ndarray, student: np.ndarray, *, grid: Grid = DEFAULT_GRID
) -> tuple[float, np.ndarray]:
    """L and its gradient on the product of spheres, of shape (K, d), by the adjoint method."""
    teacher = as_directions(teacher)
    student = as_directions(student, like=teacher)
    depth, width = teacher.shape
    require_memory("A joint quadrature", 4 * grid.modes**2 * width, copies=depth + 2)
    taught = [make_layer(link, direction, grid) for direction in teacher[1:]]
    learnt = [make_layer(link, direction, grid) for direction in student[1:]]
    outward = list(zip(exits(link, taught, grid), exits(link, learnt, grid), strict=True))

    t, u = _frequency_pairs(grid)
    gaussian = np.exp(-(t**2 + u**2) / 2 - (teacher[0] @ student[0]) * t * u)
    masses, tape = _masses(gaussian, *outward[0]), []
    for own, other, onward in zip(taught, learnt, outward[1:], strict=True):
        masses /= masses.sum()  # or its rounding grows by a factor d at every layer
        half, phases = own.phases @ masses, _both_signs(other.phases)
        terms = half @ phases.mT
        total = terms.prod(axis=0)
        tape.append((masses, half, phases, terms, total))
        masses = _masses(total, *onward)

    # Going down, dL = sum(adjoint * d masses) = Re sum(pull * d transform).
    gradient, adjoint = np.empty_like(student), np.ones((1, 1))
    for layer in reversed(range(depth)):
        first, second = outward[layer]
        pull = first @ adjoint @ _both_signs(second).T / 2
        if layer == 0:
            gradient[0] = (pull * gaussian * -t * u).real.sum() * teacher[0]
            break
        below, half, phases, terms, total = tape.pop()
        by_term = np.divide(pull * total, terms, out=terms)
        turned = by_term @ (phases * 1j * np.outer(u, learnt[layer - 1].nodes))
        gradient[layer] = (half * turned).real.sum(axis=(1, 2))
        adjoint = np.tensordot(taught[layer - 1].phases, by_term @ phases, ((0, 1), (0, 1))).real
        adjoint -= np.sum(adjoint * below)  # the adjoint of the normalisation
    return float(masses[0, 0]), gradient - np.vecdot(gradient, student)[:, None] * student


def _check_order(order: int) -> None:
    if not 1 <= order < HERMITE_TERMS:
        raise ValueError(f"The order lies between 1 and {HERMITE_TERMS - 1}, not at {order}.")


def chaos_energies(
    link: Link, teacher: np.ndarray, order: int, *, grid: Grid = DEFAULT_GRID
) -> np.ndarray:
    """Lambda_R = |G_R|^2 for R = 0, ..., ``order``, without forming a chaos.

    They are the Taylor coefficients in rho of E[f(X) f(X')] for inputs of correlation rho
    (equation 64). The joint law is carried as a power series in rho, so they are exact.
    """
    _check_order(order)
    layers = [make_layer(link, direction, grid) for direction in as_directions(teacher)[1:]]
    first, *later = exits(link, layers, grid)
    t, u = _frequency_pairs(grid)
    independent = np.exp(-(t**2 + u**2) / 2)
    series = np.array([(-t * u) ** n / math.factorial(n) * independent for n in range(order + 1)])
    masses = _masses(series, first, first)
    for layer, onward in zip(layers, later, strict=True):
        # The total mass is one at every rho; rounding in it would grow by a factor d a layer.
        masses[0] /= masses[0].sum()
        masses[1:] -= masses[1:].sum(axis=(1, 2), keepdims=True) * masses[0]
        total = np.zeros(series.shape, complex)
        total[0] = 1
        for phases in layer.phases:
            term = phases @ masses @ _both_signs(phases).T
            product = total * term[0]
            for n in range(1, order + 1):
                product[n:] += total[:-n] * term[n]
            total = product
        masses = _masses(total, onward, onward)
    return masses[:, 0, 0]


def limit_energies(link: Link, depth: int, order: int) -> np.ndarray:
    """The limit of `chaos_energies`: the Taylor coefficients of Psi composed K times."""
    _check_order(order)
    series = np.eye(order + 1)[1]
    for _ in range(depth):
        composed = np.zeros(order + 1)
        for energy in link.hermite[order:0:-1] ** 2:
            composed[0] += energy
            composed = np.convolve(composed, series)[: order + 1]
        series = composed
    return series
