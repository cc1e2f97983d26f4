"""`log` as columns of text, which the engine reads as it does the cells of a file."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from datetime import date, time, timedelta
from typing import TYPE_CHECKING, Any

from ._errors import SpecError
from ._values import check_key, columns_of, encodable, file_of, is_a, items_of, kind_of, plain

if TYPE_CHECKING:
    from ._native import _Columns, _File


def log_table(log: Any) -> _File | _Columns:
    if file := file_of(log, "<log>"):
        return file
    if is_a(log, "pandas", "Series"):
        log = log.to_frame()
    columns = columns_of(log)
    if columns is None:
        columns = _columns_of_rows(log)
    elif is_a(log, "pandas", "DataFrame"):
        return _frame(log, columns)
    else:
        _check_aligned(columns)
        columns = [(check_key(name, "log"), column) for name, column in columns]
    return [(name, _cells(name, column)) for name, column in columns], None


def _frame(frame: Any, columns: list[tuple[Any, Any]]) -> _Columns:
    index = frame.index
    if list(frame.columns) == list(range(frame.shape[1])):
        unnamed: list[tuple[str | None, list[str]]] = [(None, _cells(*column)) for column in frame.items()]
        has_times = index.nlevels == 1 and (index.name is not None or index.dtype.kind in "mM")
        return unnamed, _cells(index.name, index) if has_times else None
    has_times = index.name is None and index.dtype.kind in "mM"
    times = _cells(None, index) if has_times else None
    return [(check_key(name, "log"), _cells(name, column)) for name, column in columns], times


def _check_aligned(columns: list[tuple[Any, Any]]) -> None:
    series = [(name, column) for name, column in columns if is_a(column, "pandas", "Series")]
    for name, column in series[1:]:
        if not column.index.equals(series[0][1].index):
            help = "align them with pandas.DataFrame(log)"
            raise SpecError(f"log[{name!r}] and log[{series[0][0]!r}] have different indexes", help)


def _columns_of_rows(log: Any) -> list[tuple[Any, Any]]:
    if is_a(log, "numpy", "ndarray") and log.ndim in (1, 2) and log.dtype.kind != "O":
        array = log.view(sys.modules["numpy"].ndarray) if is_a(log, "numpy", "matrix") else log
        return [(None, column) for column in (array.T if log.ndim == 2 else [array])]
    rows = items_of(log)
    if rows is None:
        raise TypeError(
            f"`log` must be rows, a dict of columns, an array, a frame or a file, not {kind_of(log)}"
        )
    rows = [_row(row) for row in rows]
    is_named = bool(rows) and isinstance(rows[0], Mapping)
    for at, row in enumerate(rows):
        if isinstance(row, Mapping) != is_named:
            raise SpecError("some rows are dicts, and some are not", None, "<log>", at + 1, 1)
        if not is_named and len(row) != len(rows[0]):
            message = f"row {at + 1} has length {len(row)}, but the first has length {len(rows[0])}"
            raise SpecError(message, None, "<log>", at + 1, 1)
    if not is_named:
        return [(None, column) for column in zip(*rows, strict=True)]
    names = dict.fromkeys(name for row in rows for name in row)
    return [(check_key(name, "log"), [row.get(name) for row in rows]) for name in names]


def _row(row: Any) -> Any:
    if isinstance(row, Mapping):
        return row
    if isinstance(row, tuple) and hasattr(row, "_asdict"):
        return row._asdict()
    if is_a(row, "pandas", "DataFrame"):
        raise SpecError("`log` is a list of frames, but it takes one log", "make a call for each frame")
    if is_a(row, "pandas", "Series"):
        return row.to_dict()
    items = items_of(row)
    return [row] if items is None else items


def _cells(name: object, column: Any) -> list[str]:
    # Times are slow to write one by one.
    if is_a(column, "pandas", "Series", "Index") and column.dtype.kind == "M":
        return list(sys.modules["numpy"].where(column.isna(), "", column.astype(str).to_numpy(object)))
    items: Sequence[Any] | None = items_of(column)
    if items is None:
        help = "give a list of rows, or a dict with a list for each column"
        raise SpecError(f"log[{name!r}] is {kind_of(column)}, not a column", help)
    return [_cell(item) for item in items]


def _cell(given: Any) -> str:
    value = plain(given)
    if value is None:
        return ""
    if isinstance(value, str):
        return encodable(value)
    if isinstance(value, float):
        # With a point, 1e16 would not pass for a whole number.
        return f"{value:.0f}" if value.is_integer() else repr(value)
    if isinstance(value, int) and value.bit_length() > 1024:
        return f"<an int of {value.bit_length()} bits>"
    if isinstance(value, int | date | time) or is_a(value, "numpy", "datetime64"):
        return str(value)
    if isinstance(value, timedelta):
        return repr(value / timedelta(seconds=1))
    if is_a(value, "numpy", "timedelta64") and value.dtype.str[-3:] not in ("[Y]", "[M]"):
        return repr(float(value / type(value)(1, "s")))
    # The engine refuses this with its row and column, unless the rules do not read the column.
    return f"<{type(value).__name__}>"
