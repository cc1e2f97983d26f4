"""The jobs of `jobs.py` in CP-SAT, on one worker: jobs_cpsat.py MODEL DATA SECONDS prints its cost and its bound."""

import json
import math
import sys
import threading
import time
from itertools import pairwise, permutations
from pathlib import Path
from types import SimpleNamespace as Data

from ortools.sat.python.cp_model import FEASIBLE, OPTIMAL, CpModel, CpSolver, IntervalVar


def vans(model: CpModel, it: Data) -> None:
    places = range(len(it.demand))
    latest = [min(it.closes[i], it.closes[0] - it.service[i] - it.distance[i][0]) for i in places]
    at = [model.new_int_var(it.opens[i], latest[i] if i else 0, "") for i in places]
    load = [model.new_int_var(it.demand[i], it.capacity, "") for i in places]
    goes = {arc: model.new_bool_var("") for arc in permutations(places, 2)}
    model.add_multiple_circuit([(i, j, used) for (i, j), used in goes.items()])
    model.add(sum(goes[0, j] for j in places[1:]) <= it.vans)
    for (i, j), used in goes.items():
        if j:
            model.add(at[i] + it.service[i] + it.distance[i][j] <= at[j]).only_enforce_if(used)
        if i and j:
            model.add(load[i] + it.demand[j] <= load[j]).only_enforce_if(used)
    model.minimize(sum(it.distance[i][j] * used for (i, j), used in goes.items()))


def flexible_shop(model: CpModel, it: Data) -> None:
    horizon, tasks = sum(map(max, it.time)), []
    machines: list[list[IntervalVar]] = [[] for _ in it.time[0]]
    for times in it.time:
        ways = {machine: model.new_bool_var("") for machine, length in enumerate(times) if length}
        start, end = (model.new_int_var(0, horizon, "") for _ in range(2))
        length = model.new_int_var(min(filter(None, times)), max(times), "")
        model.add_exactly_one(ways.values())
        model.add(end == start + length)
        for machine, chosen in ways.items():
            model.add(length == times[machine]).only_enforce_if(chosen)
            machines[machine].append(
                model.new_optional_fixed_size_interval_var(start, times[machine], chosen, "")
            )
        tasks.append((start, end))
    for (job, (_, end)), (next_job, (start, _)) in pairwise(zip(it.job, tasks, strict=True)):
        if job == next_job:
            model.add(end <= start)
    for intervals in machines:
        model.add_no_overlap(intervals)
    span = model.new_int_var(0, horizon, "")
    model.add_max_equality(span, [end for _, end in tasks])
    model.minimize(span)


def project(model: CpModel, it: Data) -> None:
    starts = [model.new_int_var(0, sum(it.length), "") for _ in it.length]
    tasks = [model.new_fixed_size_interval_var(*task, "") for task in zip(starts, it.length, strict=True)]
    for task, successors in zip(tasks, it.successors, strict=True):
        for successor in successors:
            model.add(task.end_expr() <= starts[successor])
    for need, capacity in zip(it.need, it.capacity, strict=True):
        model.add_cumulative(tasks, need, capacity)
    model.minimize(starts[-1])


def bins(model: CpModel, it: Data) -> None:
    used, size = [model.new_bool_var("") for _ in range(it.bins)], sorted(it.size, reverse=True)
    inside = [[model.new_bool_var("") for _ in used[: item + 1]] for item in range(len(size))]
    for choices in inside:
        model.add_exactly_one(choices)
    for at, is_used in enumerate(used):
        model.add(sum(size[item] * inside[item][at] for item in range(at, len(size))) <= it.room * is_used)
    for earlier, later in pairwise(used):
        model.add_implication(later, earlier)
    model.minimize(sum(used))


def nurses(model: CpModel, it: Data) -> None:
    days, kinds = range(it.days), range(len(it.minutes))
    works = [[[model.new_bool_var("") for _ in kinds] for _ in days] for _ in it.limits]
    for own, most, limits, leave in zip(works, it.most, it.limits, it.leave, strict=True):
        most_minutes, least_minutes, longest, shortest, shortest_rest, most_weekends = limits
        off = [model.new_bool_var("") for _ in days]
        for day in days:
            model.add_exactly_one([*own[day], off[day]])
        for kind in kinds:
            model.add(sum(shifts[kind] for shifts in own) <= most[kind])
            for today, tomorrow in pairwise(own):
                model.add_at_most_one([today[kind], *(tomorrow[barred] for barred in it.barred[kind])])
        minutes = sum(it.minutes[kind] * shifts[kind] for shifts in own for kind in kinds)
        model.add_linear_constraint(minutes, least_minutes, most_minutes)
        for day in range(it.days - longest):
            model.add_bool_or(off[day : day + longest + 1])
        for outside, least in ((off, shortest), ([~free for free in off], shortest_rest)):
            for length in range(1, least):
                for day in range(1, it.days - length):
                    model.add_bool_or(
                        [~outside[day - 1], *outside[day : day + length], ~outside[day + length]]
                    )
        weekends = [model.new_bool_var("") for _ in range(it.days // 7)]
        for week, worked in enumerate(weekends):
            model.add_bool_and(off[7 * week + 5 : 7 * week + 7]).only_enforce_if(~worked)
        model.add(sum(weekends) <= most_weekends)
        model.add_bool_and([off[day] for day in leave])
    costs = [weight * (1 - works[who][day][kind]) for who, day, kind, weight in it.wanted]
    costs += [weight * works[who][day][kind] for who, day, kind, weight in it.unwanted]
    for day, kind, need, under_price, over_price in it.cover:
        under, over = model.new_int_var(0, need, ""), model.new_int_var(0, len(works), "")
        model.add(sum(own[day][kind] for own in works) + under - over == need)
        costs += [under_price * under, over_price * over]
    model.minimize(sum(costs))


# Each with its `linearization_level`: the full relaxation helps all but the schedules.
MODELS = {
    "vans": (vans, 2),
    "flexible-shop": (flexible_shop, 1),
    "project": (project, 1),
    "bins": (bins, 2),
    "nurses": (nurses, 2),
}


def main(name: str, file: str, seconds: str) -> None:
    (state, level), model, solver = MODELS[name], CpModel(), CpSolver()
    state(model, Data(**json.loads(Path(file).read_text(encoding="utf-8"))))
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, level
    deadline = time.process_time() + float(seconds)

    def watch() -> None:
        while time.process_time() < deadline:
            time.sleep(0.05)
        solver.stop_search()

    threading.Thread(target=watch, daemon=True).start()
    has_plan = solver.solve(model) in (OPTIMAL, FEASIBLE)
    print(
        json.dumps(
            [round(solver.objective_value) if has_plan else math.inf, round(solver.best_objective_bound)]
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
