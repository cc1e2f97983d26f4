"""CPMpy's expressions as a network's terms and rules.

A partial function, such as a division, makes the nearest comparison or global constraint around it false where it is
not defined. `Conditions` gathers what that needs. It is None where the constraint must hold anyway.
"""

from __future__ import annotations

from copy import copy
from operator import index
from typing import Any, TypeAlias

import cpmpy as cp
import numpy as np
from cpmpy.exceptions import NotSupportedError
from cpmpy.expressions.core import BoolVal, Comparison, Expression
from cpmpy.expressions.globalconstraints import GlobalConstraint
from cpmpy.expressions.variables import NegBoolView, _BoolVarImpl, _NumVarImpl
from cpmpy.transformations.get_variables import get_variables

from .._native import Literal, Var
from ._globals import GLOBALS, Operands
from ._terms import FALSE, TRUE, Sum, Terms, intervals

Conditions: TypeAlias = list[Literal] | None
FUNCTIONS = frozenset(
    {"min", "max", "abs", "mul", "div", "mod", "pow", "element", "nd_element", "count", "among"}
)
_SEQUENCES = (list, tuple, np.ndarray)


class Translator(Terms):
    def __init__(self) -> None:
        super().__init__()
        self.variables: list[Any] = []
        """The user's, in the order of a solution's values."""
        self.by_name: dict[str, Var] = {}
        self._booleans: dict[str, Literal] = {}
        self._decompositions = 0

    def variable(self, variable: Any) -> Var:
        if (known := self.by_name.get(variable.name)) is not None:
            return known
        if self._decompositions:
            made = self.model.auxiliary(variable.lb, variable.ub)
        else:
            made = self.model.integer(variable.name, variable.lb, variable.ub)
            self.variables.append(variable)
        self.by_name[variable.name] = made
        return made

    def post(self, constraint: Any, guard: Literal = TRUE) -> None:
        """Requires a constraint, or nested lists of them, where the guard holds."""
        if isinstance(constraint, Comparison):
            self._compare(constraint, guard)
        elif isinstance(constraint, _SEQUENCES):
            for part in constraint.flat if isinstance(constraint, np.ndarray) else constraint:
                self.post(part, guard)
        elif isinstance(constraint, _NumVarImpl) or not isinstance(constraint, Expression):
            self.model.clause(guard, [self.literal(constraint)])
        elif constraint.name == "and":
            self.post(constraint.args, guard)
        elif constraint.name == "or":
            self.model.clause(guard, [self.literal(option) for option in constraint.args])
        elif constraint.name == "->":
            self.post(constraint.args[1], self.all([guard, self.literal(constraint.args[0])]))
        elif constraint.name == "ite":
            test = self.literal(constraint.args[0])
            self.post(constraint.args[1], self.all([guard, test]))
            self.post(constraint.args[2], self.all([guard, ~test]))
        elif constraint.name == "xor":
            self.model.odd(guard, [self.literal(part) for part in constraint.args])
        elif isinstance(constraint, GlobalConstraint):
            conditions: Conditions = None if guard == TRUE else []
            operands = Operands(lambda it: self.integer(it, conditions), self.literal)
            take = GLOBALS.get(constraint.name)
            if take is None or take(self, operands, constraint, guard) is NotImplemented:
                parts = self._decomposed(constraint, conditions, is_positive=True)
                self._inside(lambda: self.post(parts, guard))
            self._require_all(conditions, guard)
        else:
            self.model.clause(guard, [self.literal(constraint)])

    def _require_all(self, conditions: Conditions, guard: Literal) -> None:
        for condition in conditions or ():
            self.model.clause(guard, [condition])

    def _compare(self, comparison: Any, guard: Literal) -> None:
        conditions: Conditions = None if guard == TRUE else []
        self.require(guard, self._difference(comparison, conditions), comparison.name)
        self._require_all(conditions, guard)

    def _difference(self, comparison: Any, conditions: Conditions) -> Sum:
        total = Sum()
        self._add(comparison.args[0], 1, total, conditions)
        self._add(comparison.args[1], -1, total, conditions)
        return total

    def literal(self, truth: Any) -> Literal:
        """The literal that is true exactly where a Boolean expression is."""
        if isinstance(truth, _BoolVarImpl):
            if (known := self._booleans.get(truth.name)) is None:
                is_negated = isinstance(truth, NegBoolView)
                var = self.variable(truth._bv if is_negated else truth)
                known = self._booleans[truth.name] = self.model.comparison(var, "==", 0 if is_negated else 1)
            return known
        conditions: list[Literal] = []
        if isinstance(truth, Comparison):
            holds = self.comparison(self._difference(truth, conditions), truth.name)
            return self.all([holds, *conditions]) if conditions else holds
        if isinstance(truth, bool | np.bool_ | BoolVal):
            return TRUE if truth else FALSE
        if not isinstance(truth, Expression) or not truth.is_bool():
            raise TypeError(f"`{truth}` is no constraint: it is neither true nor false")
        if truth.name in ("and", "or", "not", "->", "xor", "ite"):
            return self._connective(truth.name, [self.literal(part) for part in truth.args])
        if truth.name == "indomain":
            holds = self.model.membership(self.integer(truth.args[0], conditions), intervals(truth.args[1]))
            return self.all([holds, *conditions])
        parts = self._decomposed(truth, conditions)
        return self.all([*self._inside(lambda: [self.literal(part) for part in _flat(parts)]), *conditions])

    def _connective(self, name: str, parts: list[Literal]) -> Literal:
        if name == "not":
            return ~parts[0]
        if name == "->":
            return self.any([~parts[0], parts[1]])
        if name == "ite":
            return self.all([self.any([~parts[0], parts[1]]), self.any([parts[0], parts[2]])])
        return {"and": self.all, "or": self.any, "xor": self.odd}[name](parts)

    def integer(self, number: Any, conditions: Conditions = None) -> Var:
        if isinstance(number, _NumVarImpl) and not isinstance(number, NegBoolView):
            return self.variable(number)
        total = Sum()
        self._add(number, 1, total, conditions)
        return self.total(total)

    def _add(self, number: Any, factor: int, total: Sum, conditions: Conditions) -> None:
        """Adds a multiple of an expression to a sum."""
        if isinstance(number, _NumVarImpl) and not isinstance(number, NegBoolView):
            total.terms.append((factor, self.variable(number)))
        elif not isinstance(number, Expression):
            total.constant += factor * _whole(number)
        elif (name := number.name) == "sum":
            for part in number.args:
                self._add(part, factor, total, conditions)
        elif name == "wsum":
            for weight, part in zip(*number.args, strict=True):
                self._add(part, factor * _whole(weight), total, conditions)
        elif name in ("sub", "-"):
            for part, sign in zip(reversed(number.args), (-1, 1), strict=False):
                self._add(part, factor * sign, total, conditions)
        elif name == "mul" and not isinstance(number.args[0], Expression):
            self._add(number.args[1], factor * _whole(number.args[0]), total, conditions)
        elif number.is_bool():
            total.weights.append((factor, self.literal(number)))
        elif name in ("count", "among"):
            total.weights += ((factor, it) for it in self._matches(name, *number.args, conditions=conditions))
        elif name in FUNCTIONS:
            total.terms.append((factor, self._apply(name, number.args, conditions)))
        else:
            value = self._decomposed(number, conditions)
            self._inside(lambda: self._add(value, factor, total, conditions))

    def _matches(self, name: str, items: Any, wanted: Any, *, conditions: Conditions) -> list[Literal]:
        variables = [self.integer(item, conditions) for item in items]
        if name == "among" or not isinstance(wanted, Expression):
            values = intervals(wanted if name == "among" else [wanted])
            return [self.model.membership(var, values) for var in variables]
        value = self.integer(wanted, conditions)
        return [self.comparison(Sum([(1, var), (-1, value)]), "==") for var in variables]

    def _apply(self, name: str, arguments: Any, conditions: Conditions) -> Var:
        needs = []
        if name in ("element", "nd_element"):
            entries, position = arguments[0], Sum()
            shape = entries.shape if name == "nd_element" else (len(entries),)
            for size, argument in zip(shape, arguments[1:], strict=True):
                at = self.integer(argument, conditions)
                position = Sum([*((size * stride, var) for stride, var in position.terms), (1, at)])
                needs += [self.model.comparison(at, ">=", 0), self.model.comparison(at, "<", size)]
            name, operands = "element", [self.total(position)]
            operands += (self.integer(entry, conditions) for entry in _flat(entries))
        else:
            operands = [self.integer(argument, conditions) for argument in arguments]
            if name in ("div", "mod"):
                needs.append(self.model.comparison(operands[1], "!=", 0))
        if conditions is None:
            self._require_all(needs, TRUE)
            return self.function(name, operands)
        conditions += needs
        return self.function(name, operands, self.all(needs))

    def _decomposed(self, whole: Any, conditions: Conditions, is_positive: bool = False) -> Any:
        """CPMpy's own decomposition. What it needs to define its variables is required here."""
        if not hasattr(whole, "decompose"):
            raise NotSupportedError(f"the engine does not know `{whole.name}`")
        # A decomposition may leave out some of the user's variables, and may put an argument where it must be defined.
        for variable in get_variables(whole):
            self.variable(variable)
        if whole.has_subexpr():
            whole = copy(whole)
            whole.update_args([self._stand_in(argument, conditions) for argument in whole.args])
        meaning, definitions = whole.decompose_positive() if is_positive else whole.decompose()
        self._inside(lambda: self.post(definitions))
        return meaning

    def _stand_in(self, argument: Any, conditions: Conditions) -> Any:
        """The argument with a variable in place of each compound expression."""
        if isinstance(argument, list | tuple):
            return [self._stand_in(item, conditions) for item in argument]
        if isinstance(argument, np.ndarray) and any(isinstance(it, Expression) for it in argument.flat):
            return cp.cpm_array([self._stand_in(it, conditions) for it in argument.flat]).reshape(
                argument.shape
            )
        if not isinstance(argument, Expression) or isinstance(argument, _NumVarImpl | BoolVal):
            return argument
        var = self.integer(argument, conditions)
        variable = cp.boolvar() if argument.is_bool() else cp.intvar(*self.model.bounds(var))
        self.by_name[variable.name] = var
        return variable

    def _inside(self, translate: Any) -> Any:
        """Variables that are first met in a decomposition are no part of a solution."""
        self._decompositions += 1
        try:
            return translate()
        finally:
            self._decompositions -= 1


def _whole(number: Any) -> int:
    try:
        return int(number) if isinstance(number, np.bool_) else index(number)
    except TypeError:
        raise TypeError(f"a constraint takes integers, not {number!r}") from None


def _flat(items: Any) -> list[Any]:
    if not isinstance(items, _SEQUENCES):
        return [items]
    return [leaf for item in (items.flat if isinstance(items, np.ndarray) else items) for leaf in _flat(item)]
