"""Wiener chaoses G_R = E[D^R f] / sqrt(R!) and the spectra of their balanced flattenings.

G_R is theta_1^(x R) times a tensor over R mode-1 fibres. That factor changes no singular value,
so every function here leaves it out: a chaos has R axes of length d^(K-1), each running over
(i_2, ..., i_K) in C order.
"""

import math
from functools import reduce

import numpy as np

from lowdim.msim.chains import Partition, chain_coefficient, chains, partitions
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


def _require_chaos(teacher: np.ndarray, order: int, workspace: int = 0) -> None:
    if order < 1:
        raise ValueError(f"A chaos has order 1 or more, not {order}.")
    depth, width = teacher.shape
    entries = width ** ((depth - 1) * int(order))
    what = f"Chaos {order} at depth {depth} and width {width}"
    require_memory(what, entries, copies=3)
    require_memory(f"The workspace of {what.lower()}", workspace, copies=3)


def _block_numbers(partition: Partition) -> list[int]:
    """The number of each member's block."""
    number = {member: index for index, block in enumerate(partition) for member in block}
    return [number[member] for member in range(len(number))]


def _diagonal(tensor: np.ndarray, axes: list[int], kept: list[int]) -> np.ndarray:
    """The writable view on which axes of equal label agree, with its axes ordered as ``kept``."""
    return np.einsum(tensor, axes, kept)  # type: ignore[arg-type, unused-ignore]


def _row_products(factors: list[np.ndarray], last: np.ndarray) -> np.ndarray:
    """The entrywise products of one row of each factor and one of ``last``, in C order."""
    for factor in reversed(factors):
        last = (factor[:, None] * last).reshape(-1, last.shape[-1])
    return last


def _combine(ratios: list[np.ndarray], onward: np.ndarray, order: int, width: int) -> np.ndarray:
    """A layer's measure weighted at ``order`` leaves, of shape (leaves,) * order + (nodes,).

    Leaves under the same child form a block. A block of n leaves replaces that child's term by
    its weighted transform, and ``ratios[n]`` is the quotient, with rows (leaf, ..., leaf, child).
    """
    leaves, nodes = len(ratios[1]) // width, onward.shape[1]
    measure = np.empty((leaves, width) * order + (nodes,))
    # Each partition fills the entries whose children agree at least within its blocks. Those
    # with further agreements are overwritten, as coarser partitions come later.
    for partition in partitions(order):
        factors = [ratios[len(block)] for block in partition]
        half = (len(factors) + 1) // 2
        left = _row_products(factors[: half - 1], factors[half - 1])
        right = _row_products(factors[half:], np.ascontiguousarray(onward.T))
        # Re(left right^T) as one real product.
        values = left.view(float) @ right.conj().view(float).T

        numbers = _block_numbers(partition)
        axes = [axis for member in range(order) for axis in (member, order + numbers[member])]
        by_block = [axis for i, block in enumerate(partition) for axis in (*block, order + i)]
        diagonal = _diagonal(measure, [*axes, 2 * order], [*by_block, 2 * order])
        diagonal[...] = values.reshape(diagonal.shape)
    return measure.reshape((leaves * width,) * order + (nodes,))


def chaos_tensor(
    link: Link, teacher: np.ndarray, order: int, *, grid: Grid = DEFAULT_GRID
) -> np.ndarray:
    """G_R by quadrature, as E[f He_R] / sqrt(R!) over the first layer's preactivations."""
    teacher = as_directions(teacher)
    depth, width = teacher.shape
    # The largest of the arrays that have a frequency axis.
    rows = width ** max((depth - 2) * order + 1, (depth - 1) * ((order + 1) // 2))
    _require_chaos(teacher, order, 2 * grid.modes * rows)
    layers = [make_layer(link, direction, grid) for direction in teacher[1:]]
    first, *later = exits(link, layers, grid)

    # measures[n]: an activation's law, weighted by the Hermite polynomial of n of its leaves.
    measures = [(hermite_transform(n, grid) @ first).real for n in range(order + 1)]
    for layer, onward in zip(layers, later, strict=True):
        terms = term_transforms(layer, measures[0])
        relative = layer.phases / terms[..., None]
        ratios = [
            np.tensordot(m, relative, axes=(-1, -1)).reshape(-1, grid.modes) for m in measures
        ]
        scaled = terms.prod(axis=0)[:, None] * onward
        orders = [order] if layer is layers[-1] else range(1, order + 1)
        measures = [scaled.real.sum(axis=0), *(_combine(ratios, scaled, n, width) for n in orders)]
    chaos = measures[-1].reshape((width ** (depth - 1),) * order)
    chaos /= math.sqrt(math.factorial(order))
    return chaos


def leading_chaos(link: Link, teacher: np.ndarray, order: int) -> np.ndarray:
    """G_R to leading order: the sum over coalescence chains of c_phi times the chain's atom.

    In an atom, each block B of pi_l contributes sum_a theta_l(a) e_a^(x B) (equation 32).
    """
    teacher = as_directions(teacher)
    depth, width = teacher.shape
    _require_chaos(teacher, order)
    chaos = np.zeros((width,) * ((depth - 1) * order) + (1,))
    for chain in chains(depth, order):
        labels: list[list[int]] = []
        vectors: list[np.ndarray] = []
        for direction, partition in zip(teacher[1:], chain[1:-1], strict=True):
            labels.append([len(vectors) + number for number in _block_numbers(partition)])
            vectors += [direction] * len(partition)
        axes = [layer[member] for member in range(order) for layer in labels]
        diagonal = _diagonal(chaos, [*axes, len(vectors)], list(range(len(vectors) + 1)))
        weight = np.array(chain_coefficient(link, chain) / math.sqrt(math.factorial(order)))
        diagonal += reduce(np.multiply.outer, vectors, weight)[..., None]
    return chaos.reshape((width ** (depth - 1),) * order)


def _symmetric_basis(size: int, copies: int) -> tuple[np.ndarray, np.ndarray]:
    """One flat index for each multiset of ``copies`` indices, and the root of its multiplicity."""
    ordered = np.sort(np.indices((size,) * copies).reshape(copies, size**copies), axis=0)
    indices, counts = np.unique(size ** np.arange(copies) @ ordered, return_counts=True)
    return indices, np.sqrt(counts)


def balanced_spectrum(chaos: np.ndarray) -> np.ndarray:
    """The decreasing singular values of a symmetric tensor's balanced flattening.

    Both sides are restricted to symmetric tensors, which drops only zeros.
    """
    size, left = len(chaos), chaos.ndim // 2
    rows, row_weights = _symmetric_basis(size, left)
    columns, column_weights = _symmetric_basis(size, chaos.ndim - left)
    matrix = chaos.reshape(size**left, -1)[np.ix_(rows, columns)]
    matrix *= np.outer(row_weights, column_weights)
    return np.linalg.svd(matrix, compute_uv=False, hermitian=chaos.ndim % 2 == 0)
