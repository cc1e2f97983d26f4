"""An array goes by position, so pandas's labels must not suggest another order."""

from __future__ import annotations

from typing import Any

from ._errors import SpecError
from ._meter import Meter
from ._values import is_a

Orders = dict[frozenset[Any], tuple[list[Any], str]]
"""For each set of labels that a case has met: their order, and where that was."""


def check_labels(table: Any, where: str, orders: Orders, meter: Meter) -> None:
    for axis, kind in zip(table.axes, ("index", "columns"), strict=False):
        if is_a(axis, "pandas", "RangeIndex") and (axis.start, axis.step) == (0, 1):
            continue
        meter.spend(100 * len(axis))
        labels, place = list(axis), f"the {kind} of {where}"
        members, positions = frozenset(labels), list(range(len(labels)))
        if members == set(positions) and labels != positions:
            help = "use .sort_index() to go by the labels, or .to_numpy() to go by position"
            raise SpecError(f"the labels in {place} are out of order", help)
        # Labels that repeat, as a long table's do, name no positions.
        if len(members) == len(labels):
            order, first = orders.setdefault(members, (labels, place))
            if order != labels:
                help = "use .reindex(…) to align them, or .to_numpy() to go by position"
                raise SpecError(f"{first} and {place} have the same labels in different orders", help)
