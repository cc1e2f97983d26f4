"""A column of a log as the chunks that the engine reads: buffers of numbers, of times, or of text."""

from __future__ import annotations

import sys
from array import array
from collections import deque
from collections.abc import Sequence
from datetime import date, time, timedelta
from typing import TYPE_CHECKING, Any

from ._meter import BATCH, Meter
from ._values import encodable, is_a, is_array, items_of, plain

if TYPE_CHECKING:
    from ._native import _Chunk

_MISSING = -(2**63)
"""Among integers and times, as NumPy has it for NaT."""
_TICKS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def chunks_of(cells: Any, meter: Meter) -> list[_Chunk]:
    if is_a(cells, "pandas", "Series", "Index") and not is_a(cells, "pandas", "MultiIndex", "RangeIndex"):
        is_plain = is_a(cells.dtype, "numpy", "dtype") and cells.dtype.kind in "biuf"
        cells = cells.to_numpy() if is_plain else cells.array
    elif isinstance(cells, deque):
        cells = list(cells)
    is_bulk = is_array(cells) and cells.ndim == 1 and cells.dtype.kind in "biufM"
    chunks, step = [], 16 * BATCH if is_bulk else BATCH
    for start in range(0, len(cells), step):
        part = cells[start : start + step]
        chunk = _of_array(part) if is_array(part) and part.ndim == 1 else None
        chunks.append(chunk := chunk or _of_values(items_of(part, meter) or []))
        meter.spend(len(chunk[1]) + len(chunk[2] or b""))
    return chunks


def _of_array(part: Any) -> _Chunk | None:
    numpy, kind = sys.modules["numpy"], part.dtype.kind
    if is_a(part.dtype, "pandas", "PeriodDtype"):
        return _times(part.to_timestamp())
    if kind == "M":
        return _times(part)
    if kind not in "biuf":
        return None
    if type(part) is numpy.ndarray and kind == "f":
        return "reals", part.astype("float64", copy=False).tobytes(), None, 0
    dtype, missing = ("float64", numpy.nan) if kind == "f" else ("int64", _MISSING)
    if is_a(part, "numpy", "ndarray"):
        is_missing, values = numpy.ma.getmaskarray(part), numpy.array(part, dtype)
    else:
        is_missing = numpy.asarray(part.isna())
        values = numpy.zeros(len(part), dtype)
        values[~is_missing] = numpy.asarray(part[~is_missing]).astype(dtype)
    if kind != "f" and ((values < 0 if kind == "u" else values == _MISSING) & ~is_missing).any():
        return None
    values[is_missing] = missing
    return "reals" if kind == "f" else "ints", values.tobytes(), None, 0


def _times(part: Any) -> _Chunk:
    numpy, offsets = sys.modules["numpy"], None
    if is_a(part, "numpy", "ndarray"):
        wall = numpy.ma.filled(part, numpy.datetime64("NaT", "s"))
    else:
        times = sys.modules["pandas"].DatetimeIndex(part)
        wall = times.tz_localize(None).to_numpy()
        if times.tz is not None:
            ahead = wall - times.tz_convert(None).to_numpy()
            offsets = ahead.astype("timedelta64[s]").tobytes()
    unit, count = numpy.datetime_data(wall.dtype)
    unit = unit if unit in _TICKS and count == 1 else "ns" if unit in (*_TICKS, "ps", "fs", "as") else "s"
    return "times", wall.astype(f"datetime64[{unit}]").tobytes(), offsets, _TICKS[unit]


def _of_values(values: Sequence[Any]) -> _Chunk:
    kinds = set(map(type, values))
    if kinds == {float}:
        return "reals", array("d", values).tobytes(), None, 0
    if kinds == {int} and _MISSING < min(values) <= max(values) < 2**63:
        return "ints", array("q", values).tobytes(), None, 0
    letters, texts = ("x" * len(values), values) if kinds == {str} else zip(*map(_cell, values), strict=True)
    text = "\0".join(texts)
    if text.count("\0") >= len(values):
        text = "\0".join(it.rstrip("\0").replace("\0", "␀") for it in texts)
    return "texts", encodable(text).encode(), "".join(letters).encode(), 0


def _cell(given: Any) -> tuple[str, str]:
    """The letter for its kind, and its text."""
    value = plain(given)
    if value is None or isinstance(value, str | bool):
        return "x", "" if value is None else str(value)
    if isinstance(value, float):
        # With a point, 1e16 would not pass for a whole number.
        return "n", f"{value:.0f}" if value.is_integer() else repr(value)
    if isinstance(value, int):
        return (
            ("n", str(value))
            if value.bit_length() <= 1024
            else ("x", f"<an int of {value.bit_length()} bits>")
        )
    if is_a(value, "pandas", "Period"):
        value = value.to_timestamp()
    if isinstance(value, date | time) or is_a(value, "numpy", "datetime64"):
        return "t", str(value)
    if isinstance(value, timedelta):
        return "s", repr(value / timedelta(seconds=1))
    if is_a(value, "numpy", "timedelta64") and value.dtype.str[-3:] not in ("[Y]", "[M]"):
        return "s", repr(float(value / type(value)(1, "s")))
    # The engine refuses this with its row and column.
    return "x", f"<{type(value).__name__}>"
