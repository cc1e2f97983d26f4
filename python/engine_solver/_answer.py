"""The answer to a case."""

from __future__ import annotations

import json
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from . import _notebook
from ._errors import Error
from ._results import Picture
from ._settings import Settings
from ._values import exact

if TYPE_CHECKING:
    from ._call import Variant
    from ._native import _Answer

_T = TypeVar("_T")
Cost = int | Decimal | list[int | Decimal]
_MOST_SHOWN = 10
_SECONDS_TO_SHOW = 2


class _Field(Generic[_T]):
    """The field that has the attribute's name, of the JSON `answer` or, after a limit, of `best`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, answer: None, owner: type) -> _Field[_T]: ...
    @overload
    def __get__(self, answer: Answer, owner: type) -> _T | None: ...
    def __get__(self, answer: Answer | None, owner: type) -> Any:
        return self if answer is None else answer._field(self.name)


def _with_exact_cost(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: exact(value) if name == "cost" else value for name, value in fields.items()}


@dataclass
class _PickledPosterior:
    log_likelihood: float
    states: list[str]
    cells: bytearray
    looks: str
    words: str

    def text(self) -> str:
        return self.words

    def matrix(self) -> bytearray:
        return self.cells.copy()

    def looks_json(self) -> str:
        return self.looks


class Answer:
    """The answer to one case. An attribute that the question does not give is None."""

    values = _Field[dict[str, Any]]()
    """The variables' values by name. After a limit, those of the best solution so far."""
    solutions = _Field[str]()
    """`none`, `one` or `many`."""
    changes = _Field[int]()
    """Under `fewest_changes`, how many values differ from the start."""
    consts = _Field[dict[str, Any]]()
    """The fitted constants, which serve as `data` or as `consts`. After a limit, the likeliest so far."""
    errors = _Field[dict[str, Any]]()
    """Their standard errors. One is None unless the fit has converged and the log determines it."""
    converged = _Field[bool]()
    forecast = _Field[list[dict[str, Any]]]()
    samples = _Field[list[Any]]()
    listed = _Field[list[Any]]()
    complete = _Field[bool]()
    suspects = _Field[list[dict[str, Any]]]()
    states = _Field[list[str]]()
    """The likeliest run's state at each look."""
    log_probability = _Field[float]()

    def __init__(self, record: _Answer, variant: Variant) -> None:
        self._record = record
        self._variant = variant
        self.case = record["case"]
        self.name = record["name"]
        self.status = record["status"]
        """`solved`, `impossible`, `unknown` or `error`."""
        self.error = record["error"]
        """Why the status is `unknown` or `error`."""
        self.warnings = record["warnings"]

    @cached_property
    def text(self) -> str:
        """What `engine solve` prints."""
        posterior = self._record["posterior"]
        return self._record["text"] or (posterior.text() if posterior else "")

    @cached_property
    def json(self) -> dict[str, Any]:
        """What `engine solve --format json` prints."""
        if posterior := self._record["posterior"]:
            self._line["answer"]["looks"] = json.loads(posterior.looks_json())
        return self._line

    @cached_property
    def _line(self) -> dict[str, Any]:
        """The JSON, in which a posterior's `looks` may still be empty."""
        line: dict[str, Any] = json.loads(self._record["line"])
        return line

    def _field(self, name: str) -> Any:
        fields = self._line.get("answer", self.best)
        return fields.get(name) if isinstance(fields, dict) else None

    @property
    def looks(self) -> list[dict[str, Any]] | None:
        looks: list[dict[str, Any]] | None = self.json.get("answer", {}).get("looks")
        return looks

    @property
    def cost(self) -> Cost | None:
        """The proved optimum. For what a limit has left, see `best` and `bound`."""
        cost: Cost | None = exact(self._field("cost")) if self.best is None else None
        return cost

    @property
    def ranked(self) -> list[dict[str, Any]] | None:
        """The best solutions in order, if `best` asked for several."""
        ranks = self._field("ranked")
        return None if ranks is None else [_with_exact_cost(rank) for rank in ranks]

    @property
    def count(self) -> int | None:
        """The number of solutions."""
        digits = self._field("count")
        # `int` refuses a str of over 4,300 digits.
        return None if digits is None else int(Decimal(digits))

    @property
    def witness(self) -> Any:
        """A solution, if `witness=True` asked for one."""
        return (self.best or self.json).get("witness")

    @property
    def best(self) -> dict[str, Any] | None:
        """After a limit, what was found until then, with the fields of a full answer."""
        return _with_exact_cost(self._line["best"]) if "best" in self._line else None

    @property
    def bound(self) -> Cost | None:
        """A cost that no solution can beat."""
        bound: Cost | None = exact(self.json.get("bound", self.cost))
        return bound

    @property
    def log_likelihood(self) -> float | None:
        """The natural logarithm of the probability, or the density, of all that was seen."""
        posterior = self._record["posterior"]
        ln: float | None = self._field("log_likelihood") if posterior is None else posterior.log_likelihood
        return ln

    @cached_property
    def probabilities(self) -> dict[str, list[float]] | None:
        """For each state, its probability at each look. `pandas.DataFrame` makes a row for each look of it."""
        posterior = self._record["posterior"]
        if posterior is None:
            return None
        cells: Any = memoryview(posterior.matrix()).cast("d")
        looks = len(cells) // len(posterior.states)
        columns = (cells[start : start + looks].tolist() for start in range(0, len(cells), looks))
        return dict(zip(posterior.states, columns, strict=True))

    def to_frame(self) -> Any:
        """The `probabilities` as a pandas frame, with a row for each look. It is much the faster for a long log."""
        import numpy
        import pandas

        posterior = self._record["posterior"]
        if posterior is None:
            raise TypeError("only the answer to `Probabilities` makes a frame")
        cells = numpy.frombuffer(posterior.matrix()).reshape(len(posterior.states), -1)
        return pandas.DataFrame(cells.T, columns=posterior.states, copy=False)

    def picture(self) -> Picture:
        """The case with this answer's solution, or blank if it has none. Nothing is solved again."""
        return self._draw(None)

    def _draw(self, time_limit: float | None) -> Picture:
        settings = Settings({"case": self.case, "time_limit": time_limit})
        return Picture(self._variant.whole(self.case).picture(settings, self._record["solution"]))

    def __reduce__(self) -> tuple[type[Answer], tuple[object, ...]]:
        own = self._record["posterior"]
        kept = own and _PickledPosterior(
            own.log_likelihood, own.states, own.matrix(), own.looks_json(), own.text()
        )
        return Answer, ({**self._record, "posterior": kept}, self._variant)

    def __eq__(self, other: object) -> bool:
        return self.json == other.json if isinstance(other, Answer) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._record["line"])

    def __str__(self) -> str:
        return self.text.rstrip("\n")

    def _title(self) -> str:
        return f"case {self.case}{'' if self.name is None else f' {self.name!r}'}: {self.status}"

    def _headline(self) -> str:
        first = self.text[:200].partition("\n")[0]
        return f"{self._title()}, {first[:60] + '…' * (len(first) > 60)!r}"

    def __repr__(self) -> str:
        return f"<Answer to {self._headline()}>"

    @cached_property
    def _shown_picture(self) -> Picture | None:
        try:
            return self._draw(_SECONDS_TO_SHOW)
        except Error:
            return None

    def _repr_svg_(self) -> str | None:
        return self._shown_picture and str(self._shown_picture)

    def _repr_html_(self) -> str:
        picture, words = self._shown_picture, f"{self.text}{self.error or ''}"
        if picture and self._record["solution"] and not self.error:
            return _notebook.image(picture) + _notebook.folded(self._headline(), words)
        return (_notebook.image(picture) if picture else "") + _notebook.text(f"{self._title()}\n{words}")


class Answers(list[Answer]):
    """A list with an answer for each case, which a notebook shows as its answers."""

    def _repr_html_(self) -> str:
        rest = _notebook.text(f"… and {len(self) - _MOST_SHOWN} more") if len(self) > _MOST_SHOWN else ""
        return "".join(answer._repr_html_() for answer in self[:_MOST_SHOWN]) + rest
