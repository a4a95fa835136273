"""The callback through which long work reports its progress to the command line."""

from collections.abc import Callable, Iterable
from typing import Any

Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]
"""Takes the items, their number and a label, and gives the items back."""


def no_progress(items: Iterable[Any], length: int, label: str) -> Iterable[Any]:
    """Give the items back, and show nothing."""
    return items
