"""Frames and records as the rows of a spec's `tables`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from ._errors import SpecError
from ._meter import Meter
from ._values import check_key, columns_of, day_of, encodable, file_of, is_a, items_of, kind_of, plain

if TYPE_CHECKING:
    from ._native import _File

_CELL_SIZE = 100


def table_files(tables: object, meter: Meter) -> list[tuple[str, _File]]:
    """Rows become JSON Lines, so an error's line is its row."""
    if not isinstance(tables, Mapping):
        raise TypeError(f"`tables` must be a dict, not {kind_of(tables)}")
    files = []
    for name, table in tables.items():
        label = f"<{check_key(name, 'tables')}>"
        if (file := file_of(table, label, meter)) is None:
            lines = "\n".join(map(json.dumps, records(table, f"tables[{name!r}]", meter)))
            file = label, (lines or "[]").encode()
        files.append((encodable(name), file))
    return files


def records(table: Any, where: str, meter: Meter) -> list[dict[str, object]]:
    """A dict for each row. Under the key "" it has its label, by which a grid knows it."""
    rows = []
    for label, cells in _labelled_rows(table, where, meter):
        meter.spend(_CELL_SIZE * len(cells))
        row = {str(_cell(heading)): _cell(cell) for heading, cell in cells}
        rows.append({"": next(iter(row.values()), None) if label is None else _cell(label), **row})
    return rows


def _labelled_rows(table: Any, where: str, meter: Meter) -> list[tuple[Any, list[tuple[Any, Any]]]]:
    if isinstance(table, Mapping) and table and all(isinstance(row, Mapping) for row in table.values()):
        return [(label, list(row.items())) for label, row in table.items()]
    if (columns := columns_of(table)) is not None:
        headings, cells = [heading for heading, _ in columns], [items_of(it, meter) for _, it in columns]
        lengths = {-1 if it is None else len(it) for it in cells}
        if len(lengths) > 1 or -1 in lengths:
            raise SpecError(f"{where} needs a list for each column, and all of one length")
        # A frame's default index only counts its rows.
        has_labels = is_a(table, "pandas", "DataFrame") and not is_a(table.index, "pandas", "RangeIndex")
        labels = table.index if has_labels else [None] * max(lengths, default=0)
        rows = zip(labels, *(it or [] for it in cells), strict=True)
        return [(label, list(zip(headings, row, strict=True))) for label, *row in rows]
    items = items_of(table, meter)
    listed = [row._asdict() if hasattr(row, "_asdict") else row for row in items or []]
    if items is None or not all(isinstance(row, Mapping) for row in listed):
        help = "a table is a frame, a list of dicts, or a dict of columns"
        raise SpecError(f"{where} is {kind_of(table)} that has no named columns", help)
    return [(None, list(row.items())) for row in listed]


def _cell(given: Any) -> object:
    if isinstance(given, Decimal) and given.is_finite():
        return f"{given:f}"
    value = plain(given)
    if isinstance(value, float):
        # A missing cell makes floats of a column of integers.
        return int(value) if value.is_integer() else value if abs(value) != float("inf") else str(value)
    if value is None or isinstance(value, int):
        return value
    # The engine refuses what does not fit, with its row and column.
    return encodable(str(day_of(value) or value))
