"""`data` as a data file, `consts` as expressions, and `filled` as a grid."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from typing import Any

from ._errors import SpecError
from ._labels import Orders, check_labels
from ._values import check_key, columns_of, encodable, file_of, is_a, items_of, kind_of, plain

_MOST_NESTING = 60


def data_file(data: object, orders: Orders) -> tuple[str, bytes]:
    """A name and a content. Python's values become JSON Lines, so an error's line is its case."""
    if file := file_of(data, "<data>"):
        return file
    if (entries := _entries(data)) is not None:
        cases = [_case(entries, "data", orders)]
    elif (listed := items_of(data)) is not None:
        cases = [_listed_case(case, f"data[{at}]", dict(orders)) for at, case in enumerate(listed)]
    else:
        raise TypeError(f"`data` must be a dict, a frame, a list of those or a file, not {kind_of(data)}")
    if not cases:
        raise SpecError("`data` has no cases")
    return "<data>", "\n".join(map(json.dumps, cases)).encode()


def expressions(consts: object, orders: Orders) -> list[tuple[str, str]]:
    """A str is an expression, and so a symbol as well."""
    if not isinstance(consts, Mapping):
        raise TypeError(f"`consts` must be a dict, not {kind_of(consts)}")
    return [
        (check_key(name, "consts"), _expression(_value(value, f"consts[{name!r}]", orders)))
        for name, value in consts.items()
    ]


def filled_grid(filled: object) -> str:
    """A str is the grid itself. A dict becomes a JSON object, and an array a line of text for each row."""
    if isinstance(filled, str):
        return filled
    if file := file_of(filled, "<filled>"):
        return file[1].decode("utf-8-sig", errors="replace")
    if isinstance(filled, Mapping):
        return json.dumps(_case(list(filled.items()), "filled", {}, are_clues=True))
    rows = _value(filled, "filled", {}, is_clue=True)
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
    return value if isinstance(value, str) else json.dumps(value)


def _entries(case: Any) -> list[tuple[Any, Any]] | None:
    return list(case.items()) if is_a(case, "pandas", "Series") else columns_of(case)


def _listed_case(case: object, where: str, orders: Orders) -> dict[str, object]:
    if (entries := _entries(case)) is None:
        help = "name each constant, as in data={'weight': [3, 5]}"
        raise SpecError(f"{where} is {kind_of(case)}, but a case is a dict", help)
    return _case(entries, where, orders)


def _case(
    entries: list[tuple[Any, Any]], where: str, orders: Orders, are_clues: bool = False
) -> dict[str, object]:
    case: dict[str, object] = {}
    for key, value in entries:
        inner = f"{where}[{check_key(key, where)!r}]"
        if key in case:
            raise SpecError(f"{inner} is given twice")
        if key in ("name", "clues") and not are_clues and plain(value) is None:
            continue
        if key == "clues" and isinstance(value, Mapping) and not are_clues:
            case[key] = _case(list(value.items()), inner, orders, are_clues=True)
        else:
            case[key] = _value(value, inner, orders, are_clues)
    return case


def _value(given: Any, where: str, orders: Orders, is_clue: bool = False, depth: int = 0) -> object:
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
    if depth == _MOST_NESTING:
        raise SpecError(f"{where} nests past the limit of {_MOST_NESTING}")
    return [
        _value(item, f"{where}[{at}]", orders, is_clue, depth + 1)
        for at, item in enumerate(_array(value, where, orders))
    ]


def _array(value: Any, where: str, orders: Orders) -> Any:
    if is_a(value, "pandas", "DataFrame", "Series"):
        check_labels(value, where, orders)
    if is_a(value, "pandas", "DataFrame"):
        # Unlike `to_numpy`, this keeps each column's type.
        return value.itertuples(index=False, name=None)
    if isinstance(value, set | frozenset):
        try:
            return sorted(value)
        except TypeError:
            raise SpecError(f"{where} is a set whose members have no order", "give a list") from None
    if (items := items_of(value)) is None:
        help = "data is numbers, bools, symbols as strings, and arrays of them"
        raise SpecError(f"{where} is {kind_of(value)}", help)
    return items
