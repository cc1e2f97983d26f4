"""The global constraints that go whole to one of the engine's propagators. CPMpy decomposes the others."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from .._native import Literal, Var
from ._terms import TRUE, Sum, Terms, intervals

# With more values than this, one counter for each costs more than comparing the variables in pairs.
_MOST_COUNTED = 4096


@dataclass(frozen=True)
class Operands:
    """Translates a constraint's arguments."""

    integer: Callable[[Any], Var]
    literal: Callable[[Any], Literal]

    def integers(self, items: Iterable[Any]) -> list[Var]:
        return [self.integer(item) for item in items]


def _all_different(terms: Terms, read: Operands, constraint: Any, guard: Literal) -> None:
    terms.model.all_different(guard, read.integers(constraint.args))


def _all_different_except(terms: Terms, read: Operands, constraint: Any, guard: Literal) -> object:
    variables, free = read.integers(constraint.args[0]), set(constraint.args[1])
    ends = [end for var in variables for end in terms.model.bounds(var)]
    if not ends or max(ends) - min(ends) > min(_MOST_COUNTED, len(ends) ** 2):
        return NotImplemented
    values = [value for value in range(min(ends), max(ends) + 1) if value not in free]
    counts = [terms.fresh(0, len(variables)) for _ in values]
    terms.model.cardinality(TRUE, variables, values, counts)
    for count in counts:
        terms.model.within(guard, count, [(0, 1)])
    return None


def _cardinality(terms: Terms, read: Operands, constraint: Any, guard: Literal) -> None:
    items, values, counts = constraint.args
    variables = read.integers(items)
    terms.model.cardinality(guard, variables, [int(value) for value in values], read.integers(counts))
    for var in variables if constraint.closed else ():
        terms.model.within(guard, var, intervals(values))


def _in_domain(terms: Terms, read: Operands, constraint: Any, guard: Literal) -> None:
    terms.model.within(guard, read.integer(constraint.args[0]), intervals(constraint.args[1]))


def _circuit(terms: Terms, read: Operands, constraint: Any, guard: Literal) -> None:
    terms.model.circuit(guard, read.integers(constraint.args))


def _inverse(terms: Terms, read: Operands, constraint: Any, guard: Literal) -> None:
    terms.model.inverse(guard, read.integers(constraint.args[0]), read.integers(constraint.args[1]))


def _table(terms: Terms, read: Operands, constraint: Any, guard: Literal) -> None:
    terms.model.table(guard, read.integers(constraint.args[0]), constraint.args[1].tolist())


def _negative_table(terms: Terms, read: Operands, constraint: Any, guard: Literal) -> None:
    variables, model = read.integers(constraint.args[0]), terms.model
    for row in constraint.args[1].tolist():
        model.clause(guard, [model.comparison(var, "!=", it) for var, it in zip(variables, row, strict=True)])


def _lexicographic(terms: Terms, read: Operands, constraint: Any, guard: Literal) -> None:
    # With a 0 after the first and a 1 after the second, equal words are in order too.
    first_end, second_end = ([Var(0)], [Var(1)]) if constraint.name.endswith("eq") else ([], [])
    for first, second in pairwise([read.integers(word) for word in constraint.args]):
        terms.model.lex_less(guard, first + first_end, second + second_end)


def _automaton(terms: Terms, read: Operands, constraint: Any, guard: Literal) -> None:
    if constraint.name == "regular":
        word, _, start, accepting = constraint.args
        moves = constraint.trans_dict
    else:
        word, start, accepting = constraint.args[0], constraint.root_node, [constraint.sink_node]
        moves = {(node, value): to for node, out in constraint.mapping.items() for value, to in out.items()}
    numbers: dict[Hashable, int] = {start: 0}

    def number(node: Hashable) -> int:
        return numbers.setdefault(node, len(numbers))

    least = min(int(value) for _, value in moves)
    edges = [(number(node), int(value) - least, number(to)) for (node, value), to in moves.items()]
    letters = [terms.total(Sum([(1, var)], -least)) for var in read.integers(word)]
    terms.model.automaton(guard, letters, [number(node) for node in accepting], edges)


def _tasks(terms: Terms, read: Operands, constraint: Any, guard: Literal) -> None:
    """The arguments are starts, lengths, perhaps ends, then needs and a capacity, then who is present."""
    columns, model = list(constraint.args), terms.model
    count, is_cumulative = len(columns[0]), constraint.name.startswith("cumulative")
    present = [*map(read.literal, columns.pop())] if constraint.name.endswith("optional") else [TRUE] * count
    capacity = read.integer(columns.pop()) if is_cumulative else Var(1)
    needs = read.integers(columns.pop()) if is_cumulative else [Var(1)] * count
    starts, lengths, *ends = map(read.integers, columns)
    for task, is_present in enumerate(present):
        for size in (lengths[task], needs[task]):
            if model.bounds(size)[0] < 0:
                model.clause(guard, [~is_present, model.comparison(size, ">=", 0)])
        if ends:
            span = Sum([(1, starts[task]), (1, lengths[task]), (-1, ends[0][task])])
            terms.require(terms.all([guard, is_present]), span, "==")
    if is_cumulative:
        model.cumulative(guard, list(zip(starts, lengths, needs, present, strict=True)), capacity)
    else:
        model.disjunctive(guard, list(zip(starts, lengths, present, strict=True)))


GLOBALS: dict[str, Callable[[Terms, Operands, Any, Literal], object]] = {
    "alldifferent": _all_different,
    **dict.fromkeys(["alldifferent_except_0", "alldifferent_except_n"], _all_different_except),
    "gcc": _cardinality,
    "indomain": _in_domain,
    "circuit": _circuit,
    "inverse": _inverse,
    "table": _table,
    "negative_table": _negative_table,
    **dict.fromkeys(["lex_less", "lex_lesseq", "lex_chain_less", "lex_chain_lesseq"], _lexicographic),
    **dict.fromkeys(["regular", "mdd"], _automaton),
    **dict.fromkeys(["cumulative", "cumulative_optional", "no_overlap", "no_overlap_optional"], _tasks),
}
"""Each posts its constraint where the guard holds, or returns `NotImplemented` to have it decomposed."""
