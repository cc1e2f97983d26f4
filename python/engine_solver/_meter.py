"""Keeps the conversion of a case's data within its limits. The engine counts what it took against them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import NamedTuple

BATCH = 8192
"""The values converted between two looks at the limits. Python also runs signal handlers between batches."""


class Cut(Exception):
    """A limit stopped the conversion."""


class Spent(NamedTuple):
    seconds: float
    size: int
    is_cut: bool


@dataclass
class Meter:
    time_limit: float | None = None
    max_memory: int | None = None
    is_stopped: Callable[[], object] | None = None
    began: float = field(default_factory=monotonic)
    size: int = 0
    is_cut: bool = False

    def spend(self, size: int = 0) -> None:
        """Call it before taking so many more bytes."""
        self.size += size
        self.is_cut = (
            self.is_cut
            or (self.time_limit is not None and monotonic() - self.began >= self.time_limit)
            or (self.max_memory is not None and self.size > self.max_memory)
            or (self.is_stopped is not None and bool(self.is_stopped()))
        )
        if self.is_cut:
            raise Cut

    def spent(self) -> Spent:
        return Spent(monotonic() - self.began, min(self.size, 2**62), self.is_cut)

    def after(self, shared: Spent) -> Meter:
        """For one case, which also bears what all the cases share."""
        return replace(self, began=monotonic() - shared.seconds, size=shared.size, is_cut=shared.is_cut)
