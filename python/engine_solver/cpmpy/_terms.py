"""Integer terms and literals of a network, each made once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._native import Literal, Model, Var

TRUE, FALSE = Literal(True), Literal(False)
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


class Sum:
    """Variables times coefficients, literals times weights, and a constant."""

    __slots__ = ("constant", "terms", "weights")

    def __init__(self, terms: Iterable[tuple[int, Var]] = (), constant: int = 0) -> None:
        self.terms = list(terms)
        self.weights: list[tuple[int, Literal]] = []
        self.constant = constant


def intervals(values: Iterable[int]) -> list[tuple[int, int]]:
    return [(int(value), int(value)) for value in values]


class Terms:
    """All that is made here is defined for every value of the user's variables, so it changes no count."""

    def __init__(self) -> None:
        self.model = Model()
        self._literals: dict[object, Literal] = {}
        self._vars: dict[object, Var] = {}

    def fresh(self, low: int, high: int) -> Var:
        if not -(2**63) <= low <= high < 2**63:
            raise OverflowError(f"an expression ranges from {low} to {high}, which is beyond 64 bits")
        return self.model.determined(low, high)

    def _named(self, key: object) -> tuple[Literal, bool]:
        """The literal that goes by a key, and whether it is yet to be defined."""
        if (known := self._literals.get(key)) is not None:
            return known, False
        self._literals[key] = made = self.model.comparison(self.fresh(0, 1), ">=", 1)
        return made, True

    def any(self, options: Iterable[Literal]) -> Literal:
        rest = [option for option in dict.fromkeys(options) if option != FALSE]
        if TRUE in rest:
            return TRUE
        if len(rest) < 2:
            return rest[0] if rest else FALSE
        some, is_new = self._named(frozenset(rest))
        if is_new:
            self.model.clause(some, rest)
            for option in rest:
                self.model.clause(option, [some])
        return some

    def all(self, parts: Iterable[Literal]) -> Literal:
        return ~self.any(~part for part in parts)

    def odd(self, parts: list[Literal]) -> Literal:
        is_odd, is_new = self._named(("odd", *parts))
        if is_new:
            self.model.odd(TRUE, [*parts, ~is_odd])
        return is_odd

    def _view(self, total: Sum) -> Var | None:
        """The sum without a variable of its own, if it has one term at most."""
        if len(total.terms) + len(total.weights) > 1:
            return None
        if total.weights:
            weight, literal = total.weights[0]
            return self.model.affine(self.model.indicator(literal), weight, total.constant)
        if total.terms:
            coefficient, var = total.terms[0]
            return self.model.affine(var, coefficient, total.constant)
        return Var(total.constant)

    def require(self, guard: Literal, total: Sum, symbol: str) -> None:
        """The sum compares so to 0."""
        if (view := self._view(total)) is not None:
            self.model.clause(guard, [self.model.comparison(view, symbol, 0)])
        else:
            self.model.linear(guard, total.terms, total.weights, symbol, -total.constant)

    def comparison(self, total: Sum, symbol: str) -> Literal:
        if (view := self._view(total)) is not None:
            return self.model.comparison(view, symbol, 0)
        if symbol in ("!=", ">", ">="):
            return ~self.comparison(total, OPPOSITE[symbol])
        holds, is_new = self._named((symbol, total.constant, *total.terms, *total.weights))
        if is_new:
            self.require(holds, total, symbol)
            self.require(~holds, total, OPPOSITE[symbol])
        return holds

    def total(self, total: Sum) -> Var:
        if (view := self._view(total)) is not None:
            return view
        key = (total.constant, *total.terms, *total.weights)
        if (known := self._vars.get(key)) is not None:
            return known
        ends = [sorted(factor * end for end in self.model.bounds(var)) for factor, var in total.terms]
        ends += [sorted((0, weight)) for weight, _ in total.weights]
        low, high = (total.constant + sum(end[side] for end in ends) for side in (0, 1))
        self._vars[key] = result = self.fresh(low, high)
        self.model.linear(TRUE, [*total.terms, (-1, result)], total.weights, "==", -total.constant)
        return result

    def function(self, name: str, operands: list[Var], is_defined: Literal = TRUE) -> Var:
        """A function's result. Where that is not defined, it has its least value."""
        key = (name, is_defined, *operands)
        if (known := self._vars.get(key)) is not None:
            return known
        low, high = _range(name, [self.model.bounds(operand) for operand in operands])
        self._vars[key] = result = self.fresh(low, high)
        self.model.function(is_defined, name, operands, result)
        if is_defined != TRUE:
            self.model.clause(~is_defined, [self.model.comparison(result, "<=", low)])
        return result


def _range(name: str, operands: Sequence[tuple[int, int]]) -> tuple[int, int]:
    """Bounds on a function, from those of its operands."""
    if name in ("min", "max"):
        pick = min if name == "min" else max
        return pick(low for low, _ in operands), pick(high for _, high in operands)
    (low, high), *others = operands
    size = max(-low, high)
    if name == "element":
        values = [end for entry in others[max(low, 0) : max(high + 1, 0)] for end in entry] or [0]
    elif name == "abs":
        values = [max(low, -high, 0), size]
    elif name == "mul":
        values = [first * second for first in (low, high) for second in others[0]]
    elif name == "pow":
        # Beyond 64, only the exponent's parity can matter to a power that fits.
        exponent = min(others[0][0], 64 + others[0][0] % 2)
        values = [base**exponent for base in (low, high, min(max(low, 0), high))]
    elif name == "mod":
        most = max(-others[0][0], others[0][1], 1) - 1
        values = [max(min(low, 0), -most), min(max(high, 0), most)]
    else:
        least = max(others[0][0], 1)
        values = [min(low // least, 0), max(high // least, 0)] if others[0][0] >= 0 else [-size, size]
    return min(values), max(values)
