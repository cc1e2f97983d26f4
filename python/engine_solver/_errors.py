"""Errors and warnings, each with its place, its cause and its fix."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._answer import Answer

# The engine words its advice for the command line. What it quotes, such as a user's name, is left alone.
_QUOTE_OR_FLAG = re.compile(
    r'`[^`]*`|"[^"]*"|(?<!\S)--(time-limit|work-limit|max-memory|input|log|const|ask|case|shard|witness|shares'
    r"|samples|seed|best|threads|portfolio|search|strict|steps|restarts|ahead|grade|symmetry|grid|var)\b(?: FILE)?"
)
_RENAMED = {
    "input": "data",
    "const": "consts",
    "`engine why`": "`why()`",
    "`engine explain`": "`explain()`",
    "`engine solve -v`": "`trace()`",
}


def _with_keywords(text: str) -> str:
    def reworded(found: re.Match[str]) -> str:
        if flag := found[1]:
            return f"`{_RENAMED.get(flag, flag.replace('-', '_'))}`"
        return _RENAMED.get(found[0], found[0])

    return _QUOTE_OR_FLAG.sub(reworded, text)


class _Placed(Exception):
    def __init__(
        self,
        message: str,
        help: str | None = None,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(message, help, file, line, column)
        self.message = _with_keywords(message)
        self.help = help and _with_keywords(help)
        self.file = file
        self.line = line
        self.column = column

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}: " if self.file else ""
        return place + self.message + (f"\n  help: {self.help}" if self.help else "")


class Error(_Placed):
    """The base of the engine's errors. `file`, `line` and `column` are None where there is no place."""

    __module__ = "engine_solver"
    answers: Sequence[Answer] = ()
    """What `solve` had answered all the same."""


class SpecError(Error, ValueError):
    """Bad input: a spec, its data or log, or the value of a keyword."""

    __module__ = "engine_solver"


class LimitError(Error):
    """A limit stopped a call that has no `unknown` to answer with. The input may be fine."""

    __module__ = "engine_solver"


class SpecWarning(_Placed, UserWarning):
    """What is legal but probably a mistake, such as a keyword that has no effect."""

    __module__ = "engine_solver"
