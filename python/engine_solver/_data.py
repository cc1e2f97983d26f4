"""`data` as a data file, `consts` as expressions, and `filled` as a grid."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _native
from ._arrays import packed
from ._errors import SpecError
from ._labels import Orders, check_labels
from ._meter import Cut, Meter, Spent
from ._tables import records
from ._values import check_key, columns_of, day_of, encodable, file_of, is_a, items_of, kind_of, plain

if TYPE_CHECKING:
    from ._native import _Data, _Packed

_MOST_NESTING = 60
_PARSED_SIZE = 200
"""The bytes that a value takes, here and in the engine, if it goes as text."""


@dataclass
class Conversion:
    """What the values of one case share."""

    meter: Meter = field(default_factory=Meter)
    orders: Orders = field(default_factory=dict)
    arrays: dict[str, _Packed] | None = None
    """The constants that go as buffers, if the problem takes any so."""
    tables: Sequence[str] = ()
    """The names of the spec's tables."""


class _Day(str):
    """A date as data has it, which an expression writes otherwise."""


def data_file(data: object, shared: Conversion, takes_arrays: bool) -> tuple[_Data, list[Spent]]:
    """Python's values become JSON Lines, so an error's line is its case. Their arrays go beside the text."""
    # The limits are for each case, and a file or a list may hold any number of those.
    spent = shared.meter.spent()
    if file := file_of(data, "<data>", Meter()):
        return (*file, []), [spent]
    if _entries(data) is not None:
        cases: list[tuple[str, object]] = [("data", data)]
    elif (listed := items_of(data, Meter())) is not None:
        cases = [(f"data[{at}]", case) for at, case in enumerate(listed)]
    else:
        raise TypeError(f"`data` must be a dict, a frame, a list of those or a file, not {kind_of(data)}")
    if not cases:
        raise SpecError("`data` has no cases")
    lines, arrays, costs = [], [], []
    for line, (where, case) in enumerate(cases, 1):
        if (entries := _entries(case)) is None:
            help = "name each constant, as in data={'weight': [3, 5]}"
            raise SpecError(f"{where} is {kind_of(case)}, but a case is a dict", help)
        own = Conversion(
            shared.meter.after(spent), dict(shared.orders), {} if takes_arrays else None, shared.tables
        )
        text = json.dumps(
            {key: encodable(it) for key, it in entries if key == "name" and isinstance(it, str)}
        )
        with suppress(Cut):
            own.meter.spend()
            text = json.dumps(_case(entries, where, own))
            arrays += [(line, key, array) for key, array in (own.arrays or {}).items()]
        lines.append(text)
        costs.append(own.meter.spent())
    return ("<data>", "\n".join(lines).encode(), arrays), costs


def expressions(consts: object, shared: Conversion) -> list[tuple[str, str]]:
    """A str is an expression, and so a symbol as well."""
    if not isinstance(consts, Mapping):
        raise TypeError(f"`consts` must be a dict, not {kind_of(consts)}")
    return [
        (check_key(name, "consts"), _expression(_value(value, f"consts[{name!r}]", shared)))
        for name, value in consts.items()
    ]


def filled_grid(filled: object) -> str:
    """A str is the grid itself. A dict becomes a JSON object, and an array a line of text for each row."""
    if isinstance(filled, str):
        return filled
    if file := file_of(filled, "<filled>", Meter()):
        return _native.text_of(*file)
    if isinstance(filled, Mapping):
        return json.dumps(_case(list(filled.items()), "filled", Conversion(), are_clues=True))
    rows = _value(filled, "filled", Conversion(), is_clue=True)
    if not isinstance(rows, list):
        raise TypeError(f"`filled` must be a str, an array, a dict or a file, not {kind_of(filled)}")
    return "\n".join(map(_words, rows))


def _words(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_words, value))
    if isinstance(value, bool):
        return "#" if value else "."
    return "_" if value is None else _expression(value)


def _expression(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_expression, value))}]"
    if isinstance(value, _Day):
        return "date({}, {}, {})".format(*map(int, value.split("-")))
    return value if isinstance(value, str) else json.dumps(value)


def _entries(case: Any) -> list[tuple[Any, Any]] | None:
    return list(case.items()) if is_a(case, "pandas", "Series") else columns_of(case)


def _case(
    entries: list[tuple[Any, Any]], where: str, own: Conversion, are_clues: bool = False
) -> dict[str, object]:
    case: dict[str, object] = {}
    for key, value in entries:
        inner = f"{where}[{check_key(key, where)!r}]"
        if key in case:
            raise SpecError(f"{inner} is given twice")
        if key in ("name", "clues") and not are_clues and plain(value) is None:
            continue
        if key == "clues" and isinstance(value, Mapping) and not are_clues:
            case[key] = _case(list(value.items()), inner, own, are_clues=True)
        elif key in own.tables and not are_clues:
            case[key] = records(value, inner, own.meter)
        elif (
            own.arrays is not None
            and not are_clues
            and key not in ("name", "clues")
            and (array := packed(value, own.meter))
        ):
            if is_a(value, "pandas", "DataFrame", "Series"):
                check_labels(value, inner, own.orders, own.meter)
            case[key], own.arrays[key] = [], array
        else:
            case[key] = _value(value, inner, own, are_clues)
    return case


def _value(given: Any, where: str, own: Conversion, is_clue: bool = False, depth: int = 0) -> object:
    own.meter.spend()
    value = plain(given)
    if value is None and not is_clue:
        raise SpecError(f"{where} is missing: it is {given!r}", "only an entry of `clues` may be hidden")
    if isinstance(value, float) and math.isinf(value):
        raise SpecError(f"{where} is infinite", "use a large number")
    # NaN for the hidden entries makes floats of all the others.
    if isinstance(value, float) and is_clue and value.is_integer():
        value = int(value)
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise SpecError(f"{where} is outside the limit of 64 bits")
    if isinstance(value, str):
        return encodable(value)
    if value is None or isinstance(value, int | float):
        return value
    if day := day_of(value):
        return _Day(day.isoformat())
    if depth == _MOST_NESTING:
        raise SpecError(f"{where} nests past the limit of {_MOST_NESTING}")
    return [
        _value(item, f"{where}[{at}]", own, is_clue, depth + 1)
        for at, item in enumerate(_array(value, where, own))
    ]


def _array(value: Any, where: str, own: Conversion) -> Any:
    is_frame = is_a(value, "pandas", "DataFrame")
    if is_frame or is_a(value, "pandas", "Series"):
        check_labels(value, where, own.orders, own.meter)
    if hasattr(value, "__len__"):
        own.meter.spend(_PARSED_SIZE * len(value))
    if is_frame:
        # Unlike `to_numpy`, this keeps each column's type.
        return value.itertuples(index=False, name=None)
    if isinstance(value, set | frozenset):
        try:
            return sorted(value)
        except TypeError:
            raise SpecError(f"{where} is a set whose members have no order", "give a list") from None
    if (items := items_of(value, own.meter)) is None:
        help = "data is numbers, bools, dates, symbols as strings, and arrays of them"
        raise SpecError(f"{where} is {kind_of(value)}", help)
    return items
