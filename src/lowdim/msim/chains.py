"""Coalescence chains: the histories by which R derivatives merge on their way up the network."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from lowdim.msim.links import Link

Partition = tuple[tuple[int, ...], ...]
Chain = tuple[Partition, ...]


@cache
def partitions(size: int) -> tuple[Partition, ...]:
    """All partitions of 0, ..., size - 1. None comes before one that refines it."""
    if size == 0:
        return ((),)
    new = size - 1
    grown: list[Partition] = []
    for blocks in partitions(new):
        grown.append((*blocks, (new,)))
        grown += [(*blocks[:i], (*block, new), *blocks[i + 1 :]) for i, block in enumerate(blocks)]
    return tuple(sorted(grown, key=len, reverse=True))


def _coarsenings(partition: Partition) -> Iterator[Partition]:
    for groups in partitions(len(partition)):
        yield tuple(tuple(sorted(i for g in group for i in partition[g])) for group in groups)


def chains(depth: int, order: int) -> list[Chain]:
    """All pi_1 <= ... <= pi_(K+1) from singletons to one block (equation 31)."""
    partial: list[Chain] = [(partitions(order)[0],)]
    for _ in range(depth - 1):
        partial = [(*chain, coarser) for chain in partial for coarser in _coarsenings(chain[-1])]
    return [(*chain, partitions(order)[-1]) for chain in partial]


def chain_coefficient(link: Link, chain: Chain) -> float:
    """c_phi: a factor E phi^(n) for each block that a layer forms from n blocks."""
    coefficient = 1.0
    for finer, coarser in pairwise(chain):
        for block in coarser:
            coefficient *= link.mean_derivative(sum(child[0] in block for child in finer))
    return coefficient


def crossing_complexity(chain: Chain, side: Sequence[int]) -> int:
    """rho: the blocks of pi_1, ..., pi_K that have members both in ``side`` and outside it."""
    return sum(
        0 < len(set(block) & set(side)) < len(block)
        for partition in chain[:-1]
        for block in partition
    )


def largest_crossing(depth: int, order: int) -> int:
    """chi_R = (K - 1) floor(R / 2), the largest rho across a balanced cut."""
    return (depth - 1) * (order // 2)
