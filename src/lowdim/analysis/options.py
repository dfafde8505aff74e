"""Checks of the numbers that a user passes to a verb."""

import math
import numbers

from lowdim.analysis.errors import InputError


def require_number(name: str, value: object, *, positive: bool = False) -> None:
    """Refuse anything but a finite number that is at least 0, or above 0 if `positive`."""
    fits = isinstance(value, numbers.Real) and math.isfinite(value) and 0 <= float(value) < 1e100
    if not fits or (positive and not value):
        raise InputError(
            f"{name} must be a finite number, {'above' if positive else 'at least'} 0; got {value}."
        )


def require_whole(name: str, value: object, least: int) -> None:
    """Refuse anything but an integer that is at least `least`."""
    if not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, at least {least}; got {value}.")


def require_risk(risk: object) -> None:
    """Refuse a risk that is no probability, or one too small to be shared out."""
    if not (isinstance(risk, numbers.Real) and 1e-100 <= float(risk) < 1):
        raise InputError(f"risk is a probability between 0 and 1, such as 0.05; got {risk}.")
