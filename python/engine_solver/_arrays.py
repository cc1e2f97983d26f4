"""Rectangular arrays of numbers as buffers, which the engine reads without parsing."""

from __future__ import annotations

import math
import sys
from array import array
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from ._meter import BATCH, Meter
from ._native import MOST_VALUES
from ._values import is_a

if TYPE_CHECKING:
    from ._native import _Packed

_SCALARS = {"b": "bool", "i": "int", "u": "int", "f": "real"}
_MOST_DIMENSIONS = 16


def packed(value: Any, meter: Meter) -> _Packed | None:
    """None for any other value, and for an array with a fault, whose place is then looked for value by value."""
    if is_a(value, "pandas", "DataFrame", "Series", "Index") or is_a(value, "numpy", "ndarray"):
        return _of_array(value, meter)
    return _of_lists(value, meter) if type(value) in (list, tuple) else None


def _of_array(value: Any, meter: Meter) -> _Packed | None:
    numpy = sys.modules["numpy"]
    dtypes = value.dtypes if is_a(value, "pandas", "DataFrame") else [value.dtype]
    scalars = {_SCALARS.get(dtype.kind) for dtype in dtypes}
    scalar = "real" if scalars == {"int", "real"} else scalars.pop() if len(scalars) == 1 else None
    if scalar is None or value.size == 0 or value.ndim == 0:
        return None
    meter.spend(8 * value.size)
    if value.size > MOST_VALUES:
        # The engine refuses it by its shape.
        return list(value.shape), scalar, b""
    if numpy.ma.is_masked(value) if is_a(value, "numpy", "ndarray") else numpy.asarray(value.isna()).any():
        return None
    values = numpy.asarray(value, "float64" if scalar == "real" else "int64")
    has_wrapped = any(dtype.kind == "u" for dtype in dtypes) and scalar == "int" and (values < 0).any()
    if has_wrapped or not numpy.isfinite(values).all():
        return None
    return list(value.shape), scalar, values.tobytes()


def _of_lists(value: Any, meter: Meter) -> _Packed | None:
    rows, shape = [value], [len(value)]
    while shape[-1] and type(rows[0][0]) in (list, tuple) and len(shape) < _MOST_DIMENSIONS:
        shape.append(len(rows[0][0]))
        outer, rows = rows, []
        for part in _batches(outer, meter):
            if not set(map(type, part)) <= {list, tuple} or set(map(len, part)) != {shape[-1]}:
                return None
            meter.spend(8 * len(part))
            rows += part
    kinds: set[type] = set()
    for part in _batches(rows, meter):
        kinds.update(map(type, part))
    if not kinds or not (kinds == {bool} or kinds <= {int, float}):
        return None
    scalar = "bool" if bool in kinds else "real" if float in kinds else "int"
    meter.spend(8 * math.prod(shape))
    values: Any = array("d" if scalar == "real" else "q")
    for part in _batches(rows, meter):
        # NaN fails this too.
        if not -(2**63) <= min(part) <= max(part) < 2**63 or math.isnan(sum(part)):
            return None
        values.extend(part)
    return shape, scalar, values.tobytes()


def _batches(rows: list[Any], meter: Meter) -> Iterator[list[Any]]:
    """The items of all the rows."""
    items = chain.from_iterable(rows)
    while part := list(islice(items, BATCH)):
        meter.spend()
        yield part
