"""Plain sums of 0/1 variables against CP-SAT: set cover, generalised assignment and multi-knapsack.

The instances are drawn as those of the OR-Library were. As a program, this file has CP-SAT solve one of them.
"""

import json
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypedDict

from harness import BENCHES, Bench, need_module, require, run_once
from table import Row, Rows

SECONDS = 10


class Program(TypedDict):
    """Makes the cost least, with each row's sum from `least` to `most`."""

    cost: list[int]
    columns: list[list[int]]
    weights: list[list[int]]
    least: list[int]
    most: list[int]


def cover(rows: int, columns: int, percent: int, rng: random.Random) -> Program:
    size = columns * percent // 100
    return Program(
        cost=[rng.randint(1, 100) for _ in range(columns)],
        columns=[rng.sample(range(columns), size) for _ in range(rows)],
        weights=[[1] * size] * rows,
        least=[1] * rows,
        most=[size] * rows,
    )


def assignment(agents: int, jobs: int, is_correlated: bool, rng: random.Random) -> Program:
    """Chu and Beasley's type D if costs fall as needs rise, and otherwise their type C."""
    low, high = (1, 100) if is_correlated else (5, 25)
    needs = [[rng.randint(low, high) for _ in range(jobs)] for _ in range(agents)]
    flat = [need for row in needs for need in row]
    return Program(
        cost=[111 - need + rng.randint(-10, 10) if is_correlated else rng.randint(10, 50) for need in flat],
        columns=[list(range(agent * jobs, (agent + 1) * jobs)) for agent in range(agents)]
        + [list(range(job, agents * jobs, jobs)) for job in range(jobs)],
        weights=needs + [[1] * agents] * jobs,
        least=[0] * agents + [1] * jobs,
        most=[4 * sum(row) // (5 * agents) for row in needs] + [1] * jobs,
    )


def knapsack(rows: int, items: int, rng: random.Random) -> Program:
    weights = [[rng.randint(1, 1000) for _ in range(items)] for _ in range(rows)]
    return Program(
        cost=[-sum(row[item] for row in weights) // rows - rng.randint(0, 500) for item in range(items)],
        columns=[list(range(items))] * rows,
        weights=weights,
        least=[0] * rows,
        most=[sum(row) // 4 for row in weights],
    )


PROGRAMS: dict[str, Callable[[random.Random], Program]] = {
    "cover 300×3000": partial(cover, 300, 3000, 5),
    "cover 500×5000": partial(cover, 500, 5000, 10),
    "assignment C 20×200": partial(assignment, 20, 200, False),
    "assignment D 10×100": partial(assignment, 10, 100, True),
    "knapsack 5×100": partial(knapsack, 5, 100),
    "knapsack 30×250": partial(knapsack, 30, 250),
}


def as_json(make: Callable[[random.Random], Program], rng: random.Random) -> str:
    return json.dumps(make(rng))


def programs(bench: Bench) -> Rows:
    """Set cover, generalised assignment and multi-knapsack against CP-SAT, for 10 s each."""
    need_module("ortools")
    for number, (name, make) in enumerate(PROGRAMS.items()):
        file = bench.generate(f"program-{number}.json", partial(as_json, make))
        options = ["--input", str(file), "--format", "json", "--time-limit", str(SECONDS)]
        ours = bench.solve(BENCHES / "models" / "program.ron", *options)
        line = json.loads(ours.output)
        cost = line.get("answer", line.get("best", {})).get("cost")
        bound = line.get("bound", cost)
        theirs = run_once([sys.executable, __file__, file], None, None)
        their_cost, their_bound = json.loads(theirs.output)
        require(bound <= their_cost and their_bound <= cost, f"{name}: a plan beats the other's bound")
        yield Row(
            f"{name}: {cost}, bound {bound}", ours, (f"CP-SAT: {their_cost}, bound {their_bound}", theirs)
        )


def by_cpsat(program: Program) -> tuple[int, int]:
    """Its cost and bound on one worker, with the full relaxation."""
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    chosen = [model.new_bool_var("") for _ in program["cost"]]
    rows = zip(program["columns"], program["weights"], program["least"], program["most"], strict=True)
    for columns, weights, least, most in rows:
        total = cp_model.LinearExpr.weighted_sum([chosen[it] for it in columns], weights)
        model.add_linear_constraint(total, least, most)
    model.minimize(cp_model.LinearExpr.weighted_sum(chosen, program["cost"]))
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
    solver.parameters.max_time_in_seconds = SECONDS
    solver.solve(model)
    return round(solver.objective_value), round(solver.best_objective_bound)


if __name__ == "__main__":
    print(json.dumps(by_cpsat(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))))
