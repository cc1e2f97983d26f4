"""A loaded spec, and the calls on it."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._answer import Answer, Answers
from ._call import Call, calling
from ._errors import Error, SpecError, SpecWarning
from ._follower import Follower
from ._log import AWAITED
from ._results import Event, Picture, Reason, Repair, Report, Verification, Walkthrough
from ._settings import Progress, Shared, whole, word, words
from ._values import kind_of, plain

if TYPE_CHECKING:
    from typing_extensions import Unpack


def load(path: str | os.PathLike[str]) -> Spec:
    """Reads a spec or a FlatZinc file, and the `input`, the logs and the tables that it names."""
    name = os.fsdecode(path)
    return Spec(_native.Spec(name, {name: Path(name).read_bytes()}))


def loads(text: str | bytes) -> Spec:
    """Reads a spec from its text. The files that it names are relative to the working directory."""
    content = text if isinstance(text, bytes) else word("text", text).encode()
    return Spec(_native.Spec("<spec>", {"<spec>": content}))


class Spec:
    """A problem with its rules and its cases, from `load` or `loads`. It never changes, so threads may share it.

    Every call takes these keywords:

    - `data`: cases in place of the spec's. A dict or a frame of constants, a list of those, or a file.
    - `log`: the timeline of each case. Rows, a dict of columns, an array, a frame, or a file. A list of
      frames or of paths is a list of independent sequences.
    - `tables`: the spec's tables by name, each a frame, a list of dicts, a dict of columns, or a file.
    - `consts`: constants to override in every case. A str is an expression.
    - `case`: only this case, from 1. Calls that look at one case take the first by default.
    - `time_limit`, `work_limit`, `max_memory`: for each case; in seconds, in steps, and in bytes or as "512M".
    - `stop`: a `threading.Event` that stops the call as a limit would.
    """

    def __init__(self, native: _native.Spec) -> None:
        self._native = native

    @property
    def name(self) -> str:
        """The path that it was loaded by, or `<spec>`."""
        return self._native.name

    @property
    def problem(self) -> str:
        """Such as `constraints` or `model`."""
        return self._native.problem

    def __repr__(self) -> str:
        return f"<Spec {self.name!r}: {self.problem}>"

    def solve(
        self,
        *,
        ask: str | None = None,
        witness: bool = False,
        shares: bool = False,
        grid: bool = False,
        best: int | None = None,
        samples: int | None = None,
        seed: int | None = None,
        restarts: int | None = None,
        ahead: int | None = None,
        shard: tuple[int, int] | None = None,
        threads: int | None = None,
        portfolio: int | None = None,
        search: str | None = None,
        start: object = None,
        fewest_changes: bool = False,
        gap: float | str | None = None,
        callback: Callable[[Progress], object] | None = None,
        **shared: Unpack[Shared],
    ) -> Answers:
        """Answers the cases, in order. The keywords are those of `Spec`, and the options of `engine solve`.

        A case that reaches a limit is `unknown`. `callback` hears each new incumbent, and the progress of
        a long case. A `SpecError` or a `KeyboardInterrupt` has the answers so far in its `answers`.
        """
        with calling(
            self._native,
            shared,
            ask=ask,
            witness=witness,
            shares=shares,
            grid=grid,
            best=best,
            samples=samples,
            seed=seed,
            restarts=restarts,
            ahead=ahead,
            shard=shard,
            threads=threads,
            portfolio=portfolio,
            search=search,
            start=start,
            fewest_changes=fewest_changes,
            gap=gap,
            callback=callback,
        ) as call:
            return _solve(call, is_traced=False)[0]

    def follow(self, *, ahead: int | None = None, **shared: Unpack[Shared]) -> Follower:
        """An object that takes a log a row at a time, and forecasts so many moves `ahead` at each."""
        if shared.get("log") is not None:
            raise TypeError("`follow` takes no `log`; give its rows to the follower's `push`")
        with calling(self._native, {**shared, "log": AWAITED}, ahead=ahead) as call:
            return Follower(call.spec.follow(call.settings))

    def trace(self, *, ask: str | None = None, **shared: Unpack[Shared]) -> list[Event]:
        """Solves the cases, and returns a dict for each step that a pass narrowed."""
        with calling(self._native, shared, ask=ask) as call:
            answers, events = _solve(call, is_traced=True)
            for limit in filter(None, (answer.error for answer in answers)):
                call.warnings.append(SpecWarning(f"the trace is partial: {limit.message}", *limit.args[1:]))
            return events

    def why(
        self,
        *,
        step: int | None = None,
        var: str | None = None,
        state: str | int | bool | None = None,
        ask: str | None = None,
        **shared: Unpack[Shared],
    ) -> Reason:
        """Why `state` is or is not possible at the look `step`, from 1, or for the variable named `var`.

        Without them, why the case is impossible.
        """
        if (step is not None) + (var is not None) != (state is not None):
            raise TypeError("`state` goes with either `step` or `var`")
        index = None if step is None else whole("step", step) - 1
        name = None if var is None else word("var", var)
        with calling(self._native, shared, ask=ask) as call:
            return Reason(
                *call.spec.why(call.settings, index, name, None if state is None else _named(state))
            )

    def repair(
        self, *, only: str | Sequence[str] = (), threads: int | None = None, **shared: Unpack[Shared]
    ) -> Repair:
        """The fewest instances and clues without which one case has a solution, of the families in `only` if any.

        A limit keeps the fewest so far.
        """
        with calling(self._native, shared, threads=threads) as call:
            return Repair(*call.spec.repair(call.settings, list(words("only", only))))

    def explain(
        self, *, steps: int | None = None, hint: bool = False, filled: object = None, **shared: Unpack[Shared]
    ) -> Walkthrough:
        """Solves a puzzle as a person would, and grades it. A limit keeps the steps found until then.

        `steps` stops after so many, and `hint` at the next cell that is settled. `filled` is a player's
        grid to start from: an array or a dict like `values`, with None for an open cell, or its text.
        """
        if hint and steps is not None:
            raise TypeError("give either `steps` or `hint`")
        with calling(self._native, shared, steps=steps, hint=hint, filled=filled) as call:
            text, line, limit, call.warnings = call.spec.explain(call.settings)
            return Walkthrough(text, line, limit)

    def picture(self, *, witness: bool = False, ask: str | None = None, **shared: Unpack[Shared]) -> Picture:
        """One case as an SVG file: the blank puzzle or, with `witness`, a solution."""
        with calling(self._native, shared, witness=witness, ask=ask) as call:
            text, call.warnings = call.spec.report(call.settings, True)
            if ask is not None and not witness:
                call.warnings.append(SpecWarning("`ask` has no effect", "it is for `witness=True`"))
            return Picture(text)

    def report(
        self,
        *,
        ask: str | None = None,
        ahead: int | None = None,
        start: object = None,
        fewest_changes: bool = False,
        gap: float | str | None = None,
        **shared: Unpack[Shared],
    ) -> Report:
        """One case as a self-contained HTML page. At a limit it has the best solution so far, with a warning."""
        with calling(
            self._native, shared, ask=ask, ahead=ahead, start=start, fewest_changes=fewest_changes, gap=gap
        ) as call:
            text, call.warnings = call.spec.report(call.settings, False)
            return Report(text)

    def book(self, **shared: Unpack[Shared]) -> Report:
        """Every case on HTML pages for print, with its number and grade, and the solutions at the back."""
        with calling(self._native, shared) as call:
            text, call.warnings = call.spec.book(call.settings)
            return Report(text)

    def generate(
        self,
        *,
        seed: int = 1,
        grade: str | None = None,
        symmetry: str | None = None,
        keep: str | Sequence[str] = (),
        **shared: Unpack[Shared],
    ) -> str:
        """The text of a spec with the same rules and one new puzzle, for `loads` or for a file.

        `grade` is `easy`, `medium` or `hard`. Without it, no clue is spare, except those named in `keep`.
        `symmetry` is `turn`, `mirror` or `diagonal`.
        """
        with calling(self._native, shared, seed=seed, grade=grade, symmetry=symmetry, keep=keep) as call:
            text, call.warnings = call.spec.generate(call.settings)
            return text

    def check(self, *, strict: bool = False, ask: str | None = None, **shared: Unpack[Shared]) -> int:
        """Validates the cases without solving them, and returns their number.

        It warns of likely mistakes, and raises the first fault. `strict` adds a contest's bounds.
        """
        with calling(self._native, shared, strict=strict, ask=ask) as call:
            cases, call.warnings, errors = call.spec.check(call.settings)
            if errors:
                raise errors[0]
            return cases

    def verify(
        self, answers: Answer | dict[str, Any] | Iterable[Answer | dict[str, Any]], **shared: Unpack[Shared]
    ) -> Verification:
        """Checks the witnesses of answers, or of their `json`, without using the solver."""
        listed = [answers] if isinstance(answers, Answer | dict) else answers
        lines = "\n".join(json.dumps(it.json if isinstance(it, Answer) else it) for it in listed)
        with calling(self._native, shared) as call:
            valid, skipped, broken, errors = call.spec.verify(call.settings, lines)
            if errors:
                raise errors[0]
            return Verification(valid, skipped, broken)


def _solve(call: Call, is_traced: bool) -> tuple[Answers, list[Event]]:
    solved = call.variant.native.solve(call.settings, is_traced)
    answers = Answers(Answer(record, call.variant) for record in solved["answers"])
    call.warnings += [warning for answer in answers for warning in answer.warnings] + solved["idle"]
    failure = solved["failure"]
    if failure is None and (bad := next((it.error for it in answers if it.status == "error"), None)):
        # A copy, since an error that held the answers that hold it would not pickle.
        failure = SpecError(*bad.args)
    if isinstance(failure, Error | KeyboardInterrupt):
        vars(failure)["answers"] = answers
    if failure is not None:
        raise failure
    return answers, solved["events"]


def _named(state: object) -> str:
    value = plain(state)
    if not isinstance(value, str | int):
        raise TypeError(f"`state` must be a str, an int or a bool, not {kind_of(state)}")
    return word("state", value) if isinstance(value, str) else json.dumps(value)
