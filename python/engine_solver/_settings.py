"""The keywords that calls share, and the checks of their values."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any, Protocol, TypedDict

from . import _native
from ._data import filled_grid
from ._errors import SpecError
from ._meter import Meter
from ._values import day_of, encodable, file_of, items_of, kind_of, plain


@dataclass(frozen=True)
class Progress:
    """How far a case has got. `incumbent` is the best cost so far, and no solution can beat `bound`."""

    case: int
    incumbent: int | Decimal | None
    bound: int | Decimal | None
    text: str
    values: dict[str, Any] | None = None
    """The incumbent's variables, as an answer has them."""
    priority: int | None = None
    """Which of several costs those are, from 1. It is 0 for the number of changes."""

    def __str__(self) -> str:
        return self.text


class Stop(Protocol):
    """Such as a `threading.Event`."""

    def is_set(self) -> bool: ...


class Shared(TypedDict, total=False):
    """The keywords that every call takes. `Spec` describes them."""

    data: object
    log: object
    tables: Mapping[str, object] | None
    consts: Mapping[str, object] | None
    case: int | None
    time_limit: float | timedelta | None
    work_limit: int | None
    max_memory: int | str | None
    stop: Stop | None


class Settings:
    """What the native module reads. A keyword that was not given keeps the class's value."""

    witness = shares = strict = grid = hint = fewest_changes = False
    ask = search = time_limit = work_limit = max_memory = samples = seed = best = None
    case = shard = threads = portfolio = callback = stop = steps = filled = grade = start = gap = None
    symmetry = restarts = ahead = None
    keep: tuple[str, ...] = ()

    def __init__(self, keywords: Mapping[str, object]) -> None:
        for keyword, value in keywords.items():
            if value is not None:
                setattr(self, keyword, _CHECKS[keyword](keyword, value))


def _wrong_type(keyword: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"`{keyword}` must be {wanted}, not {kind_of(value)}")


def whole(keyword: str, value: object, least: int = 1) -> int:
    number = plain(value)
    if type(number) is not int:
        raise _wrong_type(keyword, "an int", value)
    if not least <= number < 2**64:
        raise SpecError(f"`{keyword}` must be from {least} to 2**64 - 1")
    return number


def flag(keyword: str, value: object) -> bool:
    if not isinstance(plain(value), bool):
        raise _wrong_type(keyword, "a bool", value)
    return bool(value)


def word(keyword: str, value: object) -> str:
    if not isinstance(value, str):
        raise _wrong_type(keyword, "a str", value)
    return encodable(value)


def words(keyword: str, value: object) -> tuple[str, ...]:
    return tuple(word(keyword, it) for it in (value if isinstance(value, list | tuple) else [value]))


def _seconds(keyword: str, value: object) -> float:
    seconds = plain(value)
    if isinstance(seconds, timedelta):
        seconds = seconds.total_seconds()
    if seconds is not None and (isinstance(seconds, bool) or not isinstance(seconds, int | float)):
        raise _wrong_type(keyword, "a number of seconds or a timedelta", value)
    if seconds is None or seconds <= 0:
        raise SpecError(f"`{keyword}` must be a positive number of seconds")
    return float(min(seconds, 1e300))


def _size(keyword: str, value: object) -> int:
    if not isinstance(value, str):
        return whole(keyword, value)
    size = re.fullmatch(r"(\d{1,20}(?:\.\d+)?) *(?:([KMGT])I?)?B?", value.strip().upper())
    if not size:
        raise SpecError(
            f"`{keyword}` cannot be {value!r}", "give a number of bytes, or a size such as '512M'"
        )
    return whole(keyword, int(float(size[1]) * 1024 ** " KMGT".index(size[2] or " ")))


def _shard(keyword: str, value: object) -> tuple[int, int]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise _wrong_type(keyword, "a pair (k, n)", value)
    return whole(keyword, value[0]), whole(keyword, value[1])


def _callback(keyword: str, value: object) -> Callable[..., object]:
    if not callable(value):
        raise _wrong_type(keyword, "a function", value)
    latest: dict[int, dict[str, Any]] = {}

    def hear(
        case: int, costs: tuple[int, int, int], text: str, priority: int | None, solution: str | None
    ) -> None:
        *units, places = costs
        incumbent, bound = (Decimal(it).scaleb(-places) if places and it is not None else it for it in units)
        if solution is not None:
            latest[case] = json.loads(solution)
        value(Progress(case, incumbent, bound, text, latest.get(case), priority))

    return hear


def _start(keyword: str, value: Any) -> tuple[str, str]:
    """A file, answers, a repair, or a dict like an answer's `values` or its `json`."""
    if file := file_of(value, "<start>", Meter()):
        return file[0], _native.text_of(*file)
    lines = [getattr(it, "json", it) for it in (value if isinstance(value, list) else [value])]
    if not all(isinstance(line, Mapping) for line in lines):
        raise _wrong_type(keyword, "an answer, a dict of values or a file", value)
    return "<start>", "\n".join(json.dumps(_as_json(line)) for line in lines)


def _as_json(given: Any) -> object:
    if hasattr(given, "to_dict"):
        given = given.to_dict("index") if given.ndim == 2 else given.to_dict()
    if isinstance(given, Mapping):
        return {str(day_of(key) or key): _as_json(item) for key, item in given.items()}
    if (items := items_of(given, Meter())) is not None:
        return [_as_json(item) for item in items]
    value = plain(given)
    return value if value is None or isinstance(value, int | float) else str(day_of(value) or value)


def _gap(keyword: str, value: object) -> str:
    share = plain(value)
    if isinstance(share, bool) or not isinstance(share, str | int | float):
        raise _wrong_type(keyword, "a fraction such as 0.01, or a str such as '1%'", value)
    return encodable(str(share))


def _stop(keyword: str, value: object) -> object:
    if not hasattr(value, "is_set"):
        raise _wrong_type(keyword, "a threading.Event", value)
    return value.is_set


_CHECKS: dict[str, Callable[[str, Any], object]] = {
    **dict.fromkeys(["ask", "search", "grade", "symmetry"], word),
    **dict.fromkeys(["witness", "shares", "strict", "grid", "hint", "fewest_changes"], flag),
    **dict.fromkeys(["work_limit", "samples", "best", "case", "threads", "portfolio", "steps"], whole),
    **dict.fromkeys(["seed", "restarts"], lambda keyword, value: whole(keyword, value, least=0)),
    "ahead": whole,
    "time_limit": _seconds,
    "max_memory": _size,
    "shard": _shard,
    "keep": words,
    "callback": _callback,
    "stop": _stop,
    "start": _start,
    "gap": _gap,
    "filled": lambda keyword, value: word(keyword, filled_grid(value)),
}
