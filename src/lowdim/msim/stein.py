"""The Stein tensor S = E[f(X) X] and its Edgeworth levels (Theorem 4)."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from lowdim.msim.links import Link
from lowdim.msim.memory import require_memory
from lowdim.msim.network import as_directions
from lowdim.msim.quadrature import (
    DEFAULT_GRID,
    Grid,
    exits,
    hermite_transform,
    make_layer,
    term_transforms,
)


@dataclass(frozen=True)
class SteinTensor:
    """S in Tucker form: the ``core``, with mode r multiplied by the columns of ``bases[r]``.

    Column n of a basis is theta_r^(1+n), the entrywise power, made orthonormal to the earlier
    ones. So core[n] belongs to the paper's profile n, and core[0, ..., 0] to the spike. Mode 1
    has one column, as f sees X only through its contraction with theta_1.
    """

    core: np.ndarray
    bases: tuple[np.ndarray, ...]

    def dense(self) -> np.ndarray:
        """All d^K entries."""
        depth, width = len(self.bases), len(self.bases[0])
        require_memory(f"A Stein tensor of shape {width}^{depth}", width**depth, copies=2)
        tensor = self.core
        for basis in self.bases:
            tensor = np.tensordot(tensor, basis, axes=(0, 1))
        return tensor

    def distance(self, core: np.ndarray) -> float:
        """The Frobenius distance to the tensor with another core in the same bases."""
        return float(np.linalg.norm(self.core - core))

    def level(self, order: int) -> np.ndarray:
        """The core of what the profiles with |n| = q add to those of lower order."""
        return np.where(np.indices(self.core.shape).sum(axis=0) == order, self.core, 0)

    def residual(self, order: int) -> float:
        """The distance from S to the span of all profiles with |n| <= q.

        Levels 0 to q lie in that span, so this bounds their remainder from below.
        """
        return self.distance(np.sum([self.level(q) for q in range(order + 1)], axis=0))

    def atom(self, profile: tuple[int, ...]) -> np.ndarray:
        """The core of theta_1^(1+n_1) x ... x theta_K^(1+n_K), projected on the bases."""
        core = np.ones(())
        for basis, extra in zip(self.bases, profile, strict=True):
            core = np.multiply.outer(core, basis[:, 0] ** (1 + extra) @ basis)
        return core

    def gradient(self, student: np.ndarray) -> np.ndarray:
        """The Euclidean gradient of the linear objective <S, w_1 x ... x w_K>."""
        coordinates = [row @ basis for row, basis in zip(student, self.bases, strict=True)]
        gradient = np.empty_like(student)
        for layer, basis in enumerate(self.bases):
            partial = np.moveaxis(self.core, layer, -1)
            for vector in coordinates[:layer] + coordinates[layer + 1 :]:
                partial = np.tensordot(vector, partial, axes=1)
            gradient[layer] = basis @ partial
        return gradient


def _power_basis(direction: np.ndarray, powers: int) -> np.ndarray:
    basis = np.linalg.qr(direction[:, None] ** np.arange(1, min(powers, len(direction)) + 1)).Q
    return basis * np.sign(basis[:, 0] @ direction)


def stein_tensor(
    link: Link, teacher: np.ndarray, *, powers: int = 8, grid: Grid = DEFAULT_GRID
) -> SteinTensor:
    """S by quadrature, projected on ``powers`` entrywise powers of each direction.

    What is left out has formal order d^(-powers/2), and is zero if powers >= d.
    """
    teacher = as_directions(teacher)
    depth, width = teacher.shape
    if powers < 2:
        raise ValueError(f"The first level needs 2 powers or more, not {powers}.")
    entries = min(powers, width) ** (depth - 2) * (width + powers) * grid.modes
    require_memory(f"The quadrature of a Stein tensor of depth {depth}", int(entries), copies=6)
    layers = [make_layer(link, direction, grid) for direction in teacher[1:]]
    first, *later = exits(link, layers, grid)
    bases = (teacher[0][:, None], *(_power_basis(row, powers) for row in teacher[1:]))

    # The law of an activation, and the same weighted by the Gaussian under one of its leaves.
    law = (hermite_transform(0, grid) @ first).real
    weighted = (hermite_transform(1, grid) @ first).real[None]
    for layer, basis, onward in zip(layers, bases[1:], later, strict=True):
        terms = term_transforms(layer, law)
        total = terms.prod(axis=0)
        # The child that holds the leaf enters by its weighted measure, the others by their law.
        projected = np.tensordot(basis, layer.phases * (total / terms)[..., None], axes=(0, 0))
        weighted = (np.tensordot(weighted, projected, axes=(-1, -1)) @ onward).real
        law = (total @ onward).real
    return SteinTensor(weighted[..., 0], bases)


def first_level_coefficient(link: Link, depth: int) -> float:
    """c = kappa^(K-2) E[phi''] E[phi phi'], which is zero for an odd link."""
    return link.kappa ** (depth - 2) * link.mean_derivative(2) * link.moment(1, 1)


def explicit_level(link: Link, stein: SteinTensor, order: int) -> np.ndarray:
    """The core of S[0] or S[1], the two levels that have a short closed form.

    S[0] = kappa^K theta_1 x ... x theta_K, and S[1] is c times the sum over r >= 2 of the same
    product with theta_r squared entrywise.
    """
    depth = len(stein.bases)
    if order not in (0, 1):
        raise ValueError("Only levels 0 and 1 are explicit. Use SteinTensor.level for the rest.")
    weight = first_level_coefficient(link, depth) if order else link.kappa**depth
    atoms = (stein.atom(profile) for profile in profiles(depth, order))
    return weight * sum(atoms, np.zeros_like(stein.core))


def profiles(depth: int, order: int) -> list[tuple[int, ...]]:
    """The profiles n that level q may use: n_1 even, and q - |n| even and not negative."""
    return [
        n
        for n in product(range(order + 1), repeat=depth)
        if n[0] % 2 == 0 and sum(n) <= order and (order - sum(n)) % 2 == 0
    ]


def rank_bound(depth: int, order: int) -> int:
    """The bound on the CP rank of level q for K >= 2, which counts its profiles (equation 89)."""
    return sum(
        (j + 1) * math.comb(depth + order - 2 * j - 2, order - 2 * j) for j in range(order // 2 + 1)
    )
