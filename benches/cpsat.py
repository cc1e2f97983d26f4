"""Solves a JSON Lines file of rosters with OR-Tools CP-SAT on one worker, as a peer for the benchmark.

Prints one line for each roster: `solved`, `impossible` or `unknown`. The model is the direct one,
a Boolean for each day and shift with the block bounds as clauses, plus the implied number of days off.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from ortools.sat.python import cp_model

WEEK = 7
OFF = "-"


class Shift(TypedDict):
    name: str
    demand: list[int]
    block: list[int]


class Roster(TypedDict):
    employees: int
    shifts: list[Shift]
    work_block: list[int]
    off_block: list[int]
    forbidden: list[list[str]]


def bound_runs(model: cp_model.CpModel, inside: Sequence[cp_model.LiteralT], block: list[int]) -> None:
    """Holds every maximal cyclic run of true literals to the block's least and most length."""
    days = len(inside)
    least, most = block
    for day in range(days):
        if least > days:
            model.add_bool_or([~inside[day]])
        for later in range(1, min(least, days)):
            model.add_bool_or([inside[day - 1], ~inside[day], inside[(day + later) % days]])
        if most < days:
            model.add_bool_or([~inside[(day + later) % days] for later in range(most + 1)])


def build(roster: Roster) -> cp_model.CpModel:
    model = cp_model.CpModel()
    days = roster["employees"] * WEEK
    names = [OFF, *(shift["name"] for shift in roster["shifts"])]
    holds = {name: [model.new_bool_var("") for _ in range(days)] for name in names}
    for day in range(days):
        model.add_exactly_one(holds[name][day] for name in names)

    for weekday in range(WEEK):
        demands = {shift["name"]: shift["demand"][weekday] for shift in roster["shifts"]}
        demands[OFF] = roster["employees"] - sum(demands.values())
        for name, demand in demands.items():
            model.add(sum(holds[name][weekday::WEEK]) == demand)

    for shift in roster["shifts"]:
        bound_runs(model, holds[shift["name"]], shift["block"])
    bound_runs(model, holds[OFF], roster["off_block"])
    bound_runs(model, [~off for off in holds[OFF]], roster["work_block"])

    for sequence in roster.get("forbidden", []):
        for day in range(days):
            model.add_bool_or([~holds[name][(day + later) % days] for later, name in enumerate(sequence)])
    return model


def solve(roster: Roster, seconds: float) -> str:
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = seconds
    status = solver.solve(build(roster))
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return "solved"
    return "impossible" if status == cp_model.INFEASIBLE else "unknown"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rosters", type=Path, help="a JSON Lines file")
    parser.add_argument("--time-limit", type=float, default=10.0, help="seconds for each roster")
    arguments = parser.parse_args()
    for line in arguments.rosters.read_text(encoding="utf-8-sig").splitlines():
        if line.strip():
            print(solve(json.loads(line), arguments.time_limit), flush=True)


if __name__ == "__main__":
    main()
