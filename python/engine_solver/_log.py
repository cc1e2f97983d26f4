"""`log` as columns. Numbers and times go as buffers, and only the columns that the rules read are converted."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._chunks import chunks_of
from ._errors import SpecError
from ._meter import BATCH, Meter
from ._values import check_key, columns_of, file_of, is_a, is_array, items_of, kind_of

if TYPE_CHECKING:
    from ._native import _Column, _File, _Frame


AWAITED = object()
"""The log of a spec that is to follow one."""


def log_tables(log: Any, is_read: Callable[[str], bool], meter: Meter) -> list[_File | _Frame]:
    """A list of frames or of paths is a list of sequences."""
    if log is AWAITED:
        return []
    if isinstance(log, list | tuple) and log and all(map(_is_whole_log, log)):
        return [_table(str(number), it, is_read, meter) for number, it in enumerate(log, 1)]
    return [_table("<log>", log, is_read, meter)]


def _is_whole_log(item: object) -> bool:
    return isinstance(item, os.PathLike) or is_a(item, "pandas", "DataFrame")


def _table(name: str, log: Any, is_read: Callable[[str], bool], meter: Meter) -> _File | _Frame:
    return file_of(log, name, meter) or (name, *_frame(log, is_read, meter))


def _frame(log: Any, is_read: Callable[[str], bool], meter: Meter) -> tuple[list[_Column], _Column | None]:

    def column(name: str | None, cells: Any) -> _Column:
        cells = cells if is_array(cells) or isinstance(cells, _Across) else items_of(cells, meter)
        if cells is None:
            help = "give a list of rows, or a dict with a list for each column"
            raise SpecError(f"log[{name!r}] is {kind_of(log[name])}, not a column", help)
        return name, len(cells), chunks_of(cells, meter) if name is None or is_read(name) else []

    if is_a(log, "pandas", "Series"):
        log = log.to_frame()
    index = None
    if is_a(log, "pandas", "DataFrame"):
        is_unnamed = list(log.columns) == list(range(log.shape[1]))
        is_named_index = log.index.name is not None
        if log.index.nlevels == 1 and (is_unnamed if is_named_index else _holds_times(log.index)):
            index = column(None, log.index)
        if is_unnamed:
            return [column(None, cells) for _, cells in log.items()], index
    if (named := columns_of(log)) is None:
        return [column(*it) for it in _columns_of_rows(log, meter)], None
    if isinstance(log, Mapping):
        _check_aligned(named)
    return [column(check_key(name, "log"), cells) for name, cells in named], index


def _holds_times(index: Any) -> bool:
    return (
        is_a(index, "pandas", "PeriodIndex")
        or index.dtype.kind in "mM"
        or index.inferred_type in ("date", "datetime", "time")
    )


def _check_aligned(columns: list[tuple[Any, Any]]) -> None:
    series = [(name, column) for name, column in columns if is_a(column, "pandas", "Series")]
    for name, column in series[1:]:
        if not column.index.equals(series[0][1].index):
            help = "align them with pandas.DataFrame(log)"
            raise SpecError(f"log[{name!r}] and log[{series[0][0]!r}] have different indexes", help)


class _Across:
    """A column of a list of rows, which is only gathered a slice at a time."""

    def __init__(self, rows: Sequence[Any], key: str | int) -> None:
        self.rows, self.key = rows, key

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, part: slice) -> list[Any]:
        key = self.key
        return [row.get(key) if isinstance(key, str) else row[key] for row in self.rows[part]]


def _columns_of_rows(log: Any, meter: Meter) -> list[tuple[str | None, Any]]:
    if is_a(log, "numpy", "ndarray") and (log.ndim == 2 or (log.ndim == 1 and log.dtype.kind != "O")):
        array = log.view(sys.modules["numpy"].ndarray) if is_a(log, "numpy", "matrix") else log
        return [(None, column) for column in (array.T if log.ndim == 2 else [array])]
    given = items_of(log, meter)
    if given is None:
        raise TypeError(
            f"`log` must be rows, a dict of columns, an array, a frame or a file, not {kind_of(log)}"
        )
    rows: list[Any] = []
    names: dict[Any, Any] = {}
    for at, item in enumerate(given):
        if at % (BATCH // 64) == 0:
            meter.spend()
        rows.append(row := _row(item, meter))
        meter.size += 8 if row is item else sys.getsizeof(row)
        if isinstance(row, Mapping) != isinstance(rows[0], Mapping):
            raise SpecError("some rows are dicts, and some are not", None, "<log>", at + 1, 1)
        if isinstance(row, Mapping):
            names.update(row)
        elif len(row) != len(rows[0]):
            message = f"row {at + 1} has length {len(row)}, but the first has length {len(rows[0])}"
            raise SpecError(message, None, "<log>", at + 1, 1)
    if rows and not isinstance(rows[0], Mapping):
        return [(None, _Across(rows, place)) for place in range(len(rows[0]))]
    return [(check_key(name, "log"), _Across(rows, name)) for name in names]


def _row(row: Any, meter: Meter) -> Any:
    if type(row) in (dict, list, tuple) or isinstance(row, Mapping):
        return row
    if row is None or type(row) in (int, float, str, bool):
        return (row,)
    if isinstance(row, tuple) and hasattr(row, "_asdict"):
        return row._asdict()
    if is_a(row, "pandas", "DataFrame"):
        raise SpecError("`log` is a list of frames and of other things", "give a frame for each sequence")
    if is_a(row, "pandas", "Series"):
        return row.to_dict()
    items = items_of(row, meter)
    return (row,) if items is None else items
