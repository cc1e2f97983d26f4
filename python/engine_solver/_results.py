"""What the calls other than `solve` return."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from . import _notebook
from ._errors import Error

Event = TypedDict(
    "Event",
    {
        "case": int,
        "step": int,
        "name": str,
        "pass": str,
        "before": int,
        "after": int,
        "removed": list[str],
        "cause": str,
    },
)


class _Told:
    """What a command prints, as `text` and as `json`."""

    def __init__(self, text: str, line: str) -> None:
        self.text = text
        self.json: dict[str, Any] = json.loads(line)

    def __str__(self) -> str:
        return self.text.rstrip("\n")

    def _repr_html_(self) -> str:
        return _notebook.text(self.text)


class Reason(_Told):
    """Why a state, or a whole case, is or is not possible."""

    def __init__(self, text: str, line: str) -> None:
        super().__init__(text, line)
        self.possible: bool = self.json["possible"]
        self.because: list[int | str] = self.json.get("because", [])
        """The looks, from 1, or the names of the constraints that cannot all hold."""
        self.minimal: bool | None = self.json.get("minimal")
        """Whether it is proved that none of those can be dropped."""
        self.distrust: list[int] | None = self.json.get("distrust")
        """The fewest looks without which the case is possible."""
        self.story: list[str] = [sentence["text"] for sentence in self.json.get("story", [])]
        self.witness: Any = self.json.get("witness")

    def __repr__(self) -> str:
        return "<Reason: possible>" if self.possible else f"<Reason: impossible because of {self.because}>"


class Repair(_Told):
    """The fewest constraints without which a case has a solution."""

    def __init__(self, text: str, line: str, limit: Error | None) -> None:
        super().__init__(text, line)
        self.drop: list[str] | None = self.json["drop"]
        """The names of those instances and clues. None if no such set was found."""
        self.least: bool = self.json["least"]
        """Whether it is proved that no fewer will do or, without any, that nothing will."""
        self.values: dict[str, Any] | None = self.json["values"]
        """A solution of all the other constraints."""
        self.limit = limit
        """The limit that left it unproved, if one did."""

    def __repr__(self) -> str:
        return f"<Repair: drop {self.drop}>"


class Walkthrough(_Told):
    """A puzzle solved one deduction after another."""

    def __init__(self, text: str, line: str, limit: Error | None) -> None:
        super().__init__(text, line)
        self.steps: list[dict[str, Any]] = self.json["steps"]
        """Each has `uses`, `given`, `removes`, `score`, `technique` and `text`."""
        self.complete: bool = self.json["complete"]
        """Whether the steps remove every value that is in no solution."""
        self.score: float | None = self.json["score"]
        """It rises with how hard a person finds the puzzle. None unless the steps end in a single solution."""
        self.grade: str | None = self.json["grade"]
        """`easy`, `medium` or `hard`: the band in which the score lies."""
        self.mistakes: list[str] = self.json.get("mistakes", [])
        """What is wrong in `filled`."""
        self.limit = limit
        """The limit that cut the steps short, if one did."""

    def __repr__(self) -> str:
        return f"<Walkthrough: {self.text.splitlines()[-1]}>"


@dataclass(frozen=True)
class Verification:
    """How many witnesses hold, how many answers have none, and the rule that each wrong answer breaks."""

    valid: int
    skipped: int
    broken: list[Error]

    def __bool__(self) -> bool:
        """Whether something was checked, and nothing is wrong."""
        return self.valid > 0 and not self.broken


class _Document(str):
    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} characters>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it to a file, in UTF-8."""
        Path(path).write_text(self, encoding="utf-8")


class Picture(_Document):
    """An SVG file that is fit to print."""

    def _repr_svg_(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return _notebook.image(self)


class Report(_Document):
    """A self-contained HTML page."""

    def _repr_html_(self) -> str:
        return _notebook.frame(self)
