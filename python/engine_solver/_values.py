"""Python's, NumPy's and pandas's values in plain forms. Neither library is ever imported here."""

from __future__ import annotations

import io
import math
import os
import sys
from collections.abc import Iterator, KeysView, Mapping, Sequence, ValuesView
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from itertools import islice
from numbers import Integral, Real
from typing import Any

from ._errors import SpecError
from ._meter import BATCH, Meter

_BLOCK = 1 << 22


def is_a(value: object, library: str, *classes: str) -> bool:
    """A library that nobody has imported can have made no value."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in classes))


def kind_of(value: object) -> str:
    return f"a value of type {type(value).__name__}"


def plain(value: Any) -> Any:
    """A scalar as a bool, an int, a float or a str, or None if it is missing. Anything else is left alone."""
    if type(value) in (int, bool, str) or value is None:
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if isinstance(value, Enum):
        return plain(value.value) if isinstance(value, int | str) else value.name
    if isinstance(value, str):
        return str(value)
    if is_a(value, "numpy", "datetime64", "timedelta64"):
        return None if sys.modules["numpy"].isnat(value) else value
    if is_a(value, "numpy", "bool_"):
        return bool(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Decimal) and value.is_nan():
        return None
    if isinstance(value, Real | Decimal):
        return plain(float(value))
    if is_a(value, "numpy", "ndarray") and value.ndim == 0:
        return None if value is sys.modules["numpy"].ma.masked else plain(value[()])
    pandas = sys.modules.get("pandas")
    return None if pandas and (value is pandas.NA or value is pandas.NaT) else value


def day_of(value: Any) -> date | None:
    """A date, or a moment at midnight, as a date."""
    if is_a(value, "numpy", "datetime64"):
        value = value.astype("datetime64[us]").item()
    if isinstance(value, datetime):
        return value.date() if value.time() == time() else None
    return value if isinstance(value, date) else None


def exact(cost: Any) -> Any:
    """A cost of the JSON, with a `Decimal` for each number that has a point."""
    if isinstance(cost, list):
        return [exact(part) for part in cost]
    return Decimal(str(cost)) if isinstance(cost, float | str) else cost


def is_array(value: object) -> bool:
    """One of NumPy's or pandas's, with at least one dimension. A frame is none."""
    if is_a(value, "numpy", "ndarray"):
        return bool(getattr(value, "ndim", 0))
    return is_a(value, "pandas", "Series", "Index") or is_a(value, "pandas.api.extensions", "ExtensionArray")


def items_of(value: Any, meter: Meter) -> Sequence[Any] | None:
    """The items of a sequence, an iterator or an array, or None if it is not one."""
    if is_a(value, "numpy", "matrix"):
        value = value.view(sys.modules["numpy"].ndarray)
    if is_a(value, "numpy", "ndarray") and value.ndim and (value.ndim > 1 or value.dtype.kind in "mMV"):
        # `tolist` would turn nanoseconds into bare ints, and would convert all the rows at once.
        value = iter(value)
    elif is_array(value):
        return list(value.tolist())
    if isinstance(value, Iterator | KeysView | ValuesView):
        source, items = iter(value), list[Any]()
        while batch := list(islice(source, BATCH)):
            items += batch
            meter.spend(8 * len(batch))
        return items
    return value if isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray) else None


def columns_of(table: Any) -> list[tuple[Any, Any]] | None:
    """The labelled columns of a dict, a structured array or a frame, whose named index is among them."""
    if is_a(table, "pandas", "DataFrame"):
        index = table.index
        levels = [(at, name) for at, name in enumerate(index.names) if isinstance(name, str)]
        columns = [(name, index.get_level_values(at)) for at, name in levels if name not in table.columns]
        return [*table.items(), *columns]
    if is_a(table, "numpy", "ndarray") and table.dtype.names:
        return [(name, table[name]) for name in table.dtype.names]
    if not isinstance(table, Mapping):
        return None
    return list(table.items())


def check_key(key: object, where: str) -> str:
    if not isinstance(key, str):
        raise SpecError(f"{where} has the key {key!r}, which is no string", "name it with a str")
    return encodable(key)


def encodable(text: str) -> str:
    """Spells out half of a surrogate pair, which Rust's strings cannot hold."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def file_of(value: Any, name: str, meter: Meter) -> tuple[str, bytes] | None:
    """The name and the content of a path, of an open file or of bytes. None for anything else."""
    if isinstance(value, str | os.PathLike):
        with open(value, "rb") as file:
            return os.fsdecode(value), _content(file, meter)
    if isinstance(value, bytes | bytearray | memoryview):
        return name, bytes(value)
    # A temporary file is no `io.IOBase`, but passes its methods on to one.
    if not callable(getattr(value, "read", None)):
        return None
    content = _content(value, meter)
    if not content and hasattr(value, "seekable") and value.seekable():
        # It was just written, or an earlier call has read it.
        value.seek(0)
        content = _content(value, meter)
    return name, content


def _content(file: Any, meter: Meter) -> bytes:
    content = io.BytesIO()
    while block := file.read(_BLOCK):
        meter.spend(len(block))
        content.write(encodable(block).encode() if isinstance(block, str) else block)
    return content.getvalue()
