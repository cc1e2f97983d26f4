"""CPMpy's solver interface."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from cpmpy import SolverLookup
from cpmpy.exceptions import NotSupportedError
from cpmpy.expressions.core import Operator
from cpmpy.expressions.globalfunctions import FloatSum
from cpmpy.expressions.utils import argval, flatlist
from cpmpy.solvers.solver_interface import ExitStatus, SolverInterface, SolverStatus

from .. import _native
from .._errors import LimitError
from .._settings import Progress, Settings, whole
from ._expressions import FUNCTIONS, Translator
from ._globals import GLOBALS

_NAME = "engine"
_LIMITS = frozenset({"time_limit", "work_limit", "max_memory", "stop"})


class _Stopped(Exception):
    """Ends a search from its `display`."""


class CPM_engine(SolverInterface):  # type: ignore[misc]
    """Solves a CPMpy model, and keeps what it has learnt from one `solve` to the next.

    Every question takes `assumptions`, and the limits of a spec: `time_limit`, `work_limit`, `max_memory` and `stop`.
    """

    supported_global_constraints = frozenset(GLOBALS) | FUNCTIONS | {"xor", "ite"}
    supported_reified_global_constraints = frozenset({"xor", "ite", "indomain"})

    @staticmethod
    def supported() -> bool:
        return True

    @classmethod
    def version(cls) -> str:
        return _native.VERSION

    def __init__(self, cpm_model: Any = None, subsolver: None = None) -> None:
        if subsolver is not None:
            raise NotSupportedError(f"the engine has no subsolver `{subsolver}`")
        self._translator = Translator()
        self._model = self._translator.model
        self._booleans: list[Any] = []
        self._known = 0
        self._core: list[Any] | None = None
        self.objective_: Any = None
        self._cost: Any = None
        """The objective in whole numbers, with what it has been multiplied by and the constant that it lacks."""
        self._scale, self._constant = 1, 0
        self._refusal: str | None = None
        super().__init__(name=_NAME, cpm_model=cpm_model)

    @property
    def native_model(self) -> _native.Model:
        return self._model

    def solver_var(self, cpm_var: Any) -> _native.Var:
        with self._translating():
            return self._translator.integer(cpm_var)

    def add(self, cpm_expr: Any) -> CPM_engine:
        with self._translating():
            self._translator.post(cpm_expr)
        return self

    __add__ = add

    @contextmanager
    def _translating(self) -> Iterator[None]:
        """What has been posted cannot be taken back, so a failure would leave a model that nobody wrote."""
        if self._refusal:
            raise RuntimeError(self._refusal)
        self._refusal = "this solver has only a part of an expression that it refused: make a new one"
        yield
        self._refusal = None
        new = self._translator.variables[self._known :]
        self._known += len(new)
        self.user_vars.update(new)
        self._booleans += (variable for variable in new if variable.is_bool())

    def objective(self, expr: Any, minimize: bool) -> None:
        if isinstance(expr, FloatSum):
            weights, variables, constant = expr.components()
            scale, factors = _in_proportion(weights)
            cost = Operator("wsum", [factors, list(variables)])
        else:
            cost, scale, constant = expr, 1, 0
        var = self.solver_var(cost)
        self._model.aim(var, minimize)
        self.objective_, self._cost, self._scale, self._constant = expr, cost, scale, constant

    def has_objective(self) -> bool:
        return self.objective_ is not None

    def solution_hint(self, cpm_vars: Any, vals: Any) -> None:
        """Values for `solve` to try first, in place of any earlier ones. They need not be a solution."""
        variables, values = flatlist([cpm_vars]), flatlist([vals])
        if len(variables) != len(values):
            raise ValueError(f"there are {len(values)} values for {len(variables)} variables")
        pairs = zip(variables, values, strict=True)
        self._model.hint([(self.solver_var(variable), int(it)) for variable, it in pairs if it is not None])

    def solve(
        self,
        time_limit: float | timedelta | None = None,
        assumptions: Iterable[Any] | None = None,
        display: Any = None,
        **keywords: Any,
    ) -> bool:
        """Whether a solution was found. At a limit or at Ctrl-C, the variables have the best one so far.

        `display` is shown each better solution. It also takes `threads`, `seed`, `gap` and `callback`, as a spec does.
        """
        assumed = _listed(assumptions)
        keywords["time_limit"] = time_limit
        callback, best, bound, values = keywords.get("callback"), None, None, None

        def report() -> None:
            costs = [it if it is None else self._unscaled(it) for it in (best, bound)]
            words = [
                f"{word} {it}" for word, it in zip(("best", "bound"), costs, strict=True) if it is not None
            ]
            if callback:
                callback(Progress(1, costs[0], costs[1], ", ".join(words), values))

        def hear_solution() -> None:
            nonlocal best, values
            self.print_display(display)
            if callback and self.has_objective():
                best, values = (
                    int(argval(self._cost)),
                    {it.name: it._value for it in self._translator.variables},
                )
                report()

        def hear_bound(progress: Progress) -> None:
            nonlocal bound
            if progress.bound not in (None, bound):
                bound = progress.bound
                report()

        if callable(callback):
            keywords["callback"] = hear_bound
        settings, literals = self._question(assumed, keywords, "threads", "seed", "gap", "callback")

        def search(show: Any) -> bool:
            core = self._model.solve(settings, literals, show)
            self._core = None if core is None else [assumed[position] for position in core]
            return self.has_objective()

        is_heard = callback is not None or display is not None
        found = self._run(search, hear_solution if is_heard else None, keywords.get("stop"))
        if self.cpm_status.exitstatus == ExitStatus.OPTIMAL and bound != best:
            bound = best
            report()
        return found > 0

    def _unscaled(self, cost: Any) -> Any:
        return (
            cost + self._constant if self._scale == 1 else float(Fraction(cost, self._scale)) + self._constant
        )

    def solveAll(
        self,
        display: Any = None,
        time_limit: float | timedelta | None = None,
        solution_limit: int | None = None,
        call_from_model: bool = False,
        assumptions: Iterable[Any] | None = None,
        **keywords: Any,
    ) -> int:
        """Shows `display` each solution or, with an objective, each best one, and returns how many there were.

        It adds no constraint.
        """
        most = None if solution_limit is None else whole("solution_limit", solution_limit)
        assumed, began = _listed(assumptions), time.perf_counter()
        settings, literals = self._question(assumed, {**keywords, "time_limit": time_limit})
        if self.has_objective():
            self.solve(time_limit, assumed, **keywords)
            if self.cpm_status.exitstatus != ExitStatus.OPTIMAL:
                return 0
            literals.append(self._translator.literal(self._cost == argval(self._cost)))
            if time_limit is not None:
                seconds = time_limit.total_seconds() if isinstance(time_limit, timedelta) else time_limit
                left = max(seconds - (time.perf_counter() - began), 1e-3)
                settings = Settings({**keywords, "time_limit": left})

        def search(show: Any) -> bool:
            self._model.each_solution(settings, literals, show, most)
            return self._model.found != most

        return self._run(search, display, keywords.get("stop"))

    def get_core(self) -> list[Any]:
        """Assumptions of the last `solve` that cannot all hold."""
        if self._core is None:
            raise ValueError("there is a core only after `solve` has shown that there is no solution")
        return list(self._core)

    def count(self, assumptions: Iterable[Any] | None = None, **limits: Any) -> int:
        """The exact number of solutions, found without listing them."""
        # `int` refuses a text of very many digits.
        return int(Decimal(self._model.count(*self._question(_listed(assumptions), limits))))

    def sample(
        self, n: int = 1, seed: int = 1, assumptions: Iterable[Any] | None = None, **limits: Any
    ) -> list[dict[Any, int]]:
        """Solutions drawn uniformly and independently, each a dict by variable. The variables are left at the last."""
        settings, literals = self._question(_listed(assumptions), limits)
        vars(settings).update(samples=whole("n", n), seed=whole("seed", seed, least=0))
        samples = []
        self._assign(None)
        for values in self._model.sample(settings, literals):
            self._assign(values)
            samples.append({variable: variable._value for variable in self._translator.variables})
        return samples

    def candidates(self, assumptions: Iterable[Any] | None = None, **limits: Any) -> dict[Any, list[int]]:
        """For each variable, the values that it has in some solution."""
        found = self._model.candidates(*self._question(_listed(assumptions), limits))
        pairs = zip(self._translator.variables, found, strict=True)
        return {
            variable: [*map(bool, values)] if variable.is_bool() else values for variable, values in pairs
        }

    def _question(
        self, assumed: list[Any], keywords: dict[str, Any], *more: str
    ) -> tuple[Settings, list[_native.Literal]]:
        if unknown := sorted(keywords.keys() - _LIMITS - set(more)):
            raise TypeError(
                f"there is no keyword `{unknown[0]}`, only its own parameters and {', '.join(sorted({*_LIMITS, *more}))}"
            )
        with self._translating():
            # CPMpy's tools put variables that no constraint has straight into `user_vars`.
            if len(self.user_vars) > self._known:
                for variable in sorted(self.user_vars, key=str):
                    self._translator.integer(variable)
            literals = [self._translator.literal(assumption) for assumption in assumed]
        return Settings(keywords), literals

    def _run(self, search: Callable[[Any], bool], display: Any, stop: Any) -> int:
        """The number of solutions that a search finds. It tells whether they are proved to be the best, or all."""

        shown: list[int] | None = None
        count = 0

        def show(values: list[int]) -> None:
            nonlocal shown, count
            count += 1
            self._assign(values)
            self.print_display(display)
            # The search runs ahead of its display, so it would hear of this late.
            if stop is not None and stop.is_set():
                shown = values
                raise _Stopped

        self.cpm_status, self._core, began = SolverStatus(self.name), None, time.perf_counter()
        statuses = (ExitStatus.UNKNOWN, ExitStatus.FEASIBLE)
        self._refusal = "a solver cannot be changed or asked from its own `display` or `callback`"
        try:
            is_proved = search(None if display is None else show)
            statuses = (ExitStatus.UNSATISFIABLE, ExitStatus.OPTIMAL if is_proved else ExitStatus.FEASIBLE)
        except (LimitError, _Stopped):
            pass
        finally:
            self._refusal = None
            self._assign(self._model.solution if shown is None else shown)
            self.cpm_status.exitstatus = statuses[self._model.found > 0]
            self.cpm_status.solve_time = time.perf_counter() - began
        return self._model.found if shown is None else count

    def _assign(self, values: list[int] | None) -> None:
        self.objective_value_ = None
        if values is None:
            for variable in self._translator.variables:
                variable._value = None
            return
        for variable, value in zip(self._translator.variables, values, strict=True):
            variable._value = value
        for variable in self._booleans:
            variable._value = variable._value == 1
        if self.has_objective():
            cost = self.objective_.value() if hasattr(self.objective_, "value") else self.objective_
            self.objective_value_ = int(cost) if cost == int(cost) else None


def _listed(assumptions: Iterable[Any] | None) -> list[Any]:
    return [] if assumptions is None else list(flatlist(list(assumptions)))


def _in_proportion(weights: Iterable[float]) -> tuple[int, list[int]]:
    """The common denominator of the simple fractions or the decimals that the weights stand for, and the numerators."""
    fractions = []
    for weight in map(float, weights):
        simple = Fraction(weight).limit_denominator(1000)
        fractions.append(simple if float(simple) == weight else Fraction(repr(weight)))
    scale = math.lcm(*(fraction.denominator for fraction in fractions))
    if any(abs(fraction * scale) >= 2**63 for fraction in fractions):
        raise OverflowError("the objective's weights have too many digits to be added exactly: round them")
    return scale, [int(fraction * scale) for fraction in fractions]


def register() -> None:
    """Makes `"engine"` the name of a solver wherever CPMpy takes one. CPMpy's default solver stays the default."""
    others = [entry for entry in SolverLookup.base_solvers() if entry[0] != _NAME]
    SolverLookup.base_solvers = classmethod(lambda _: [*others, (_NAME, CPM_engine)])
