"""A log that is given a row at a time."""

from __future__ import annotations

import json
from collections.abc import Mapping
from datetime import date, time, timedelta
from typing import TYPE_CHECKING, Any

from ._values import check_key, kind_of, plain

if TYPE_CHECKING:
    from ._native import _Follower


class Follower:
    """From `Spec.follow`. Its memory does not grow with the rows."""

    def __init__(self, native: _Follower) -> None:
        self._native = native

    def push(self, row: Any) -> dict[str, Any]:
        """Takes the next row: a dict, a named tuple or a row of a frame.

        Returns its `look`, its `surprise`, and the `states` with their `probabilities` given the rows so far.
        A row that cannot be read raises `SpecError`, and is left out. One that is impossible ends the log.
        """
        for method in ("_asdict", "to_dict"):
            row = getattr(row, method)() if hasattr(row, method) else row
        if not isinstance(row, Mapping):
            raise TypeError(f"a row must be a dict, a named tuple or a row of a frame, not {kind_of(row)}")
        line = json.dumps({check_key(name, "row"): _cell(value) for name, value in row.items()})
        known: dict[str, Any] = json.loads(self._native.push(line + "\n"))
        return known


def _cell(given: object) -> object:
    value = plain(given)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    is_plain = (
        value is None
        or isinstance(value, int | str)
        or isinstance(value, float)
        and abs(value) < float("inf")
    )
    return value if is_plain else str(value)
