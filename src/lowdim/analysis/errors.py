"""The error for a user's mistake. It imports nothing, so the command can catch it cheaply."""

from collections.abc import Sequence

_LISTED = 8


class InputError(ValueError):
    """The data or an option cannot be used. The message is one line: cause, then remedy."""


class TooFewPointsError(InputError):
    """The data are in order, but there are not enough of them."""


def listing(items: Sequence[object]) -> str:
    """The first few items, separated by commas, and how many more there are."""
    shown = ", ".join(str(item) for item in items[:_LISTED])
    return shown if len(items) <= _LISTED else f"{shown} and {len(items) - _LISTED:,} more"
