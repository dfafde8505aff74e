"""Refuse a tensor that cannot fit, before it is allocated."""

import os
from decimal import Decimal


def require_memory(what: str, entries: int, *, copies: int = 1) -> None:
    """Raise MemoryError unless ``copies`` float64 arrays of ``entries`` fit in physical memory."""
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    needed = 8 * entries * copies
    if needed > installed:
        # Decimal, since d^(K R) can exceed the range of a float.
        raise MemoryError(
            f"{what} has {Decimal(entries):.3g} entries and needs {Decimal(needed) / 10**9:.3g} GB,"
            f" but this machine has {installed / 1e9:.3g} GB. Lower the width, depth or order."
        )
