"""The CPMpy solver: random models against CP-SAT and against CPMpy's own evaluation, and the rest of the interface."""

import itertools
import random
import signal
import threading

import cpmpy as cp
import pytest
from cpmpy.exceptions import NotSupportedError
from cpmpy.expressions.utils import argval
from cpmpy.solvers.solver_interface import ExitStatus
from cpmpy.tools.explain import mcs, mus

import engine_solver as engine
from engine_solver.cpmpy import CPM_engine, register

register()


class Maker:
    """Random expressions over a few variables. With `is_partial`, a divisor may be 0 and an index out of range."""

    def __init__(self, seed, integers, is_partial):
        self.random, self.is_partial = random.Random(seed), is_partial
        lows = [self.random.randint(-2, 0) for _ in range(integers)]
        self.integers = [cp.intvar(low, low + self.random.randint(2, 4)) for low in lows]
        self.booleans = list(cp.boolvar(2))
        self.variables = self.integers + self.booleans

    def number(self, depth):
        pick, small = self.random.choice, self.random.randint
        if depth <= 0:
            return pick(self.integers)
        a, b, c = (self.number(depth - small(1, 2)) for _ in range(3))
        divisor, at = (b, c) if self.is_partial else (abs(b) + 1, abs(c) % 3)
        return pick(
            [
                lambda: a + b + small(-2, 2),
                lambda: a - small(-3, 3) * b,
                lambda: -a,
                lambda: a * b,
                lambda: a // divisor,
                lambda: a % divisor,
                lambda: pick(self.integers) ** small(2, 3),
                lambda: abs(a),
                lambda: pick([cp.min, cp.max])([a, b, 1]),
                lambda: cp.Element([a, 2, b], at),
                lambda: cp.cpm_array([[a, 2, 0], [1, -1, 3], [b, 0, 1]])[at, abs(a) % 3],
                lambda: cp.Count([a, b], pick([c, 1])),
                lambda: cp.Among([a, b, c], [0, 2]),
                lambda: cp.NValue(self.random.sample(self.integers, 2) + [a]),
                lambda: a + self.truth(depth - 1),
            ]
        )()

    def truth(self, depth):
        pick, small = self.random.choice, self.random.randint
        a, b, c = (self.number(depth - small(1, 3)) for _ in range(3))
        if depth <= 0:
            return pick([*self.booleans, ~self.booleans[0], a < b, a == small(-1, 2), a != b, a + b >= c])
        p, q = self.truth(depth - 1), self.truth(depth - 2)
        rows = [[small(-1, 2), small(-1, 2)] for _ in range(6)]
        moves = [(state, letter, pick("ab")) for state in "ab" for letter in (-1, 0, 1)]
        x, y, z = self.random.sample(self.integers, 3)
        return pick(
            [
                lambda: pick([a < b, a <= b, a == b, a != b, a >= b, a > b]),
                lambda: pick([p | q, p & q, p.implies(q), p ^ q, p == q, ~p]),
                lambda: cp.IfThenElse(p, q, a < b),
                lambda: pick([cp.AllDifferent, cp.AllDifferentExcept0, cp.AllEqual, cp.Increasing])(a, b, x),
                lambda: cp.Circuit(x, y, z),
                lambda: cp.Inverse([x, y], [z, x]),
                lambda: pick([cp.Table, cp.NegativeTable])([a, b], rows),
                lambda: cp.Regular([x, y, z], moves, "a", ["a"]),
                lambda: cp.MDD([x, y], [("r", 0, "a"), ("r", -1, "b"), ("a", 1, "t"), ("b", 0, "t")]),
                lambda: cp.InDomain(a, [-1, 0, 2]),
                lambda: pick([cp.LexLess, cp.LexLessEq])([a, x], [b, y]),
                lambda: cp.GlobalCardinalityCount([x, y], [0, 1], [z, 1], closed=pick([True, False])),
                lambda: cp.NoOverlap([x, y], [2, z]),
                lambda: cp.NoOverlapOptional([x, y], [1, 2], [z, y + 2], self.booleans),
                lambda: cp.Cumulative([x, y, 0], [2, 1, 2], demand=[1, z, 1], capacity=2),
            ]
        )()


@pytest.mark.parametrize("seed", range(150))
def test_the_solutions_are_those_that_cpmpy_itself_accepts(seed):
    maker = Maker(seed, 3, is_partial=True)
    constraint, variables = maker.truth(3), maker.variables
    for condition in (constraint, ~constraint, maker.booleans[0].implies(constraint)):
        wanted = []
        for values in itertools.product(*(range(it.lb, it.ub + 1) for it in variables)):
            for variable, value in zip(variables, values, strict=True):
                variable._value = bool(value) if variable.is_bool() else value
            wanted += [values] * bool(argval(condition))
        solver, found = CPM_engine(cp.Model(condition, [it >= it.lb for it in variables])), []
        solver.solveAll(
            display=lambda found=found, all=variables: found.append(tuple(it.value() for it in all))
        )
        assert sorted(found) == wanted, condition
        assert solver.count() == len(wanted)
        assert solver.candidates() == {
            it: sorted({row[at] for row in wanted}) for at, it in enumerate(variables)
        }


@pytest.mark.parametrize("seed", range(40))
def test_a_growing_model_has_the_optima_that_cp_sat_finds(seed):
    maker, solver, constraints = Maker(seed, 7, is_partial=False), CPM_engine(), []
    for _ in range(4):
        constraints.append(maker.truth(2) | maker.truth(1))
        solver += constraints[-1]
        cost, assumed = maker.number(2), maker.booleans[: maker.random.randint(0, 2)]
        solver.minimize(cost)
        peer = cp.Model(constraints, assumed, minimize=cost)
        least = peer.objective_value() if peer.solve(solver="ortools", num_workers=1) else None
        assert solver.solve(assumptions=assumed) == (least is not None)
        assert least == solver.objective_value()
        if solver.objective_value() is None:
            assert not cp.Model(constraints, solver.get_core()).solve(solver="ortools", num_workers=1)
        else:
            assert all(map(argval, constraints + assumed))


def pigeons(count, holes):
    hole = cp.intvar(1, holes, shape=count)
    return hole, [a != b for a, b in itertools.combinations(hole, 2)]


def golomb(marks):
    at = cp.intvar(0, marks**2, shape=marks)
    gaps = [b - a for a, b in itertools.combinations(at, 2)]
    return CPM_engine(cp.Model(cp.IncreasingStrict(at), cp.AllDifferent(gaps), minimize=at[-1])), at


def test_what_was_learnt_is_kept():
    x, switch = cp.intvar(0, 20, shape=7), cp.boolvar()
    hard = [abs(a - b) > 3 for a, b in itertools.combinations(x, 2)]
    solver = CPM_engine(cp.Model([switch.implies(it) for it in hard]))
    assert not solver.solve(assumptions=[switch], work_limit=1_000_000)
    assert solver.status().exitstatus == ExitStatus.UNKNOWN
    assert not solver.solve(assumptions=[switch]) and solver.get_core() == [switch]
    solver += x[0] > 2
    solver.maximize(x[1])
    assert not solver.solve(assumptions=[switch], work_limit=100_000)
    assert solver.status().exitstatus == ExitStatus.UNSATISFIABLE
    assert solver.solve() and solver.objective_value() == 20


def test_a_hint_is_tried_first_and_may_be_wrong():
    hole, apart = pigeons(5, 9)
    solver = CPM_engine(cp.Model(apart))
    for hint in ([7, 2, 9, 4, 1], [3, 8, 1, 2, 6]):
        solver.solution_hint(hole, hint)
        assert solver.solve() and list(hole.value()) == hint
    solver.solution_hint(hole, [5, 5, 5, 5, 77])
    assert solver.solve() and len(set(hole.value())) == 5


def test_a_ruler_is_proved_with_little_work():
    solver, _ = golomb(8)
    assert solver.solve(work_limit=130_000_000, threads=1) and solver.objective_value() == 34
    assert solver.status().exitstatus == ExitStatus.OPTIMAL


def test_a_limit_keeps_the_best_solution():
    (solver, at), shown, heard = golomb(11), [], []
    assert solver.solve(
        work_limit=30_000_000, display=lambda: shown.append(at[-1].value()), callback=heard.append
    )
    assert solver.status().exitstatus == ExitStatus.FEASIBLE
    assert (
        shown == sorted(set(shown), reverse=True)
        and shown[-1] == solver.objective_value() == heard[-1].incumbent
    )
    with pytest.raises(engine.LimitError):
        solver.count(work_limit=1000)


def test_ctrl_c_and_stop_keep_the_best_solution():
    (solver, at), stop = golomb(14), threading.Event()
    # A process that was started in the background ignores Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        solver.solve(display=lambda: signal.raise_signal(signal.SIGINT))
    assert solver.objective_value() == at[-1].value() > 0
    assert solver.solve(display=stop.set, stop=stop) and solver.status().exitstatus == ExitStatus.FEASIBLE


def test_listing_stops_at_its_limit_and_leaves_the_solver_whole():
    solver = CPM_engine(cp.Model(pigeons(4, 4)[1]))
    assert (solver.solveAll(solution_limit=5), solver.status().exitstatus) == (5, ExitStatus.FEASIBLE)
    assert (solver.solveAll(), solver.status().exitstatus) == (24, ExitStatus.OPTIMAL)
    assert solver.solve()


def test_with_an_objective_only_the_best_solutions_are_listed():
    x, seen = cp.intvar(0, 3, shape=3), []
    solver = CPM_engine(cp.Model(cp.sum(x) >= 1, minimize=cp.sum(x)))
    assert solver.solveAll(display=lambda: seen.append(x.value().tolist()), time_limit=60) == 3
    assert sorted(seen) == [[0, 0, 1], [0, 1, 0], [1, 0, 0]] and solver.count() == 63


def test_counts_are_exact_and_samples_uniform():
    bits = cp.boolvar(shape=200)
    assert CPM_engine(cp.Model([a | b for a, b in zip(bits[::2], bits[1::2], strict=True)])).count() == 3**100
    x, y = cp.intvar(0, 3, shape=2)
    drawn = [(it[x], it[y]) for it in CPM_engine(cp.Model(x < y)).sample(3000, seed=4)]
    assert all(400 < drawn.count(pair) < 600 for pair in itertools.combinations(range(4), 2))
    assert CPM_engine(cp.Model(x < y)).sample(3, assumptions=[x > 2]) == []


def test_the_tools_for_conflicts_and_corrections_work():
    hole, apart = pigeons(4, 3)
    assert set(mus([*apart, hole[0] < 3], solver="engine")) >= {apart[0], apart[1], apart[2]}
    assert len(mcs(apart, solver="engine")) == 1


def test_decimal_weights_are_exact():
    take = cp.boolvar(3)
    cost = cp.FloatSum([0.1, 0.2, 0.30000000001], take)
    solver = CPM_engine(cp.Model(take[0] == take[1], take[0] != take[2]))
    solver.maximize(cost)
    assert solver.solve() and list(take.value()) == [False, False, True]


def test_bad_input_is_refused():
    x = cp.intvar(0, 2**40)
    solver = CPM_engine(cp.Model(x > 1))
    with pytest.raises(TypeError, match="no keyword `num_workers`"):
        solver.solve(num_workers=2)
    with pytest.raises(ValueError, match="positive"):
        solver.solve(time_limit=0)
    with pytest.raises(RuntimeError, match="its own `display`"):
        solver.solve(display=lambda: solver.add(x > 2))
    assert solver.solve() and x.value() > 1
    for bad, error, cause in [
        (x * x * x > 5, OverflowError, "beyond 64 bits"),
        (x + 1, TypeError, "no constraint"),
        (cp.DirectConstraint("AddAllDifferent", [x]), NotSupportedError, "does not know"),
    ]:
        solver = CPM_engine()
        with pytest.raises(error, match=cause):
            solver += [x > 4, bad]
        with pytest.raises(RuntimeError, match="make a new one"):
            solver.count()


def test_a_callback_hears_each_solution_in_the_users_units_and_ends_on_the_optimum():
    x, heard = cp.intvar(0, 9, shape=2, name="x"), []
    solver = CPM_engine(cp.Model(cp.sum(x) == 9))
    solver.maximize(cp.FloatSum([0.1, 0.25], x, const=1))
    assert solver.solve(callback=heard.append)
    assert (heard[-1].incumbent, heard[-1].bound, heard[-1].values) == (3.25, 3.25, {"x[0]": 0, "x[1]": 9})


def test_stop_ends_a_listing_at_the_solution_that_is_shown():
    (hole, apart), stop, seen = pigeons(5, 5), threading.Event(), []
    count = CPM_engine(cp.Model(apart)).solveAll(
        lambda: (seen.append(list(hole.value())), stop.set()), stop=stop
    )
    assert (count, seen) == (1, [list(hole.value())])
