"""The planning specs in DIDPPy, with the same bounds, resources and forced moves.

`didp_guided.py FAMILY DATA.json SOLVER SECONDS` prints the cost if it is proved, and the CPU time of
building the model and searching. Starting Python is left out.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path

import didppy as dp

Table = list[list[int]]
TO_COME = dp.IntExpr.state_cost()


def windows(travel: Table, shortest: Table, opens: list[int], closes: list[int]) -> dp.Model:
    """specs/model-windows.ron"""
    model, places = dp.Model(), range(len(travel))
    kind = model.add_object_type(number=len(places))
    left = model.add_set_var(object_type=kind, target=list(places[1:]))
    at = model.add_element_var(object_type=kind, target=0)
    clock = model.add_int_resource_var(target=0, less_is_better=True)
    leg, least = model.add_int_table(travel), model.add_int_table(shortest)
    for to in places[1:]:
        model.add_transition(
            dp.Transition(
                name=f"visit {to}",
                cost=leg[at, to] + TO_COME,
                preconditions=[left.contains(to), clock + leg[at, to] <= closes[to]],
                effects=[(left, left.remove(to)), (at, to), (clock, dp.max(clock + leg[at, to], opens[to]))],
            )
        )
        model.add_state_constr(~left.contains(to) | (clock + least[at, to] <= closes[to]))
    model.add_base_case([left.is_empty()], cost=leg[at, 0])
    for rows, last in ((list(zip(*travel, strict=True)), 0), (travel, at)):
        nearest = model.add_int_table([min([*row[:own], *row[own + 1 :]]) for own, row in enumerate(rows)])
        model.add_dual_bound(nearest[left] + nearest[last])
    return model


def assembly(cycle: int, time: list[int], after: Table) -> dp.Model:
    """specs/model-assembly.ron"""
    model, tasks = dp.Model(), range(len(time))
    kind = model.add_object_type(number=len(tasks))
    left = model.add_set_var(object_type=kind, target=list(tasks))
    idle = model.add_int_resource_var(target=0, less_is_better=False)
    needs = model.add_set_table(after, object_type=kind)
    for task in tasks:
        model.add_transition(
            dp.Transition(
                name=f"assign {task}",
                cost=TO_COME,
                preconditions=[left.contains(task), time[task] <= idle, left.isdisjoint(needs[task])],
                effects=[(left, left.remove(task)), (idle, idle - time[task])],
            )
        )
    none_fits = [~left.contains(task) | (time[task] > idle) | ~left.isdisjoint(needs[task]) for task in tasks]
    model.add_transition(
        dp.Transition(name="open", cost=1 + TO_COME, preconditions=none_fits, effects=[(idle, cycle)]),
        forced=True,
    )
    model.add_base_case([left.is_empty()])
    model.add_dual_bound((model.add_int_table(time)[left] - idle + cycle - 1) // cycle)
    halves = [(2 * length > cycle) + (2 * length >= cycle) for length in time]
    sixths = [
        2 * (third >= cycle) + (third > cycle) + (third >= 2 * cycle) + 2 * (third > 2 * cycle)
        for third in (3 * length for length in time)
    ]
    for shares, whole, parts in ((halves, 2, 2), (sixths, 6, 3)):
        spare = (parts * idle >= cycle).if_then_else(1, 0)
        model.add_dual_bound((model.add_int_table(shares)[left] + whole - 1) // whole - spare)
    return model


def tardiness(length: list[int], weight: list[int], due: list[int], after: Table) -> dp.Model:
    """specs/model-tardiness.ron"""
    model = dp.Model()
    kind = model.add_object_type(number=len(length))
    done = model.add_set_var(object_type=kind, target=[])
    elapsed, needs = model.add_int_table(length)[done], model.add_set_table(after, object_type=kind)
    for job, takes in enumerate(length):
        model.add_transition(
            dp.Transition(
                name=f"run {job}",
                cost=weight[job] * dp.max(0, elapsed + takes - due[job]) + TO_COME,
                preconditions=[~done.contains(job), needs[job].issubset(done)],
                effects=[(done, done.add(job))],
            )
        )
    model.add_base_case([done.len() == len(length)])
    model.add_dual_bound(0)
    return model


FAMILIES: dict[str, Callable[..., dp.Model]] = {"tsptw": windows, "salbp": assembly, "tardiness": tardiness}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("data", type=Path)
    parser.add_argument("solver", choices=["CABS", "CAASDy"])
    parser.add_argument("seconds", type=float)
    arguments = parser.parse_args()
    data = json.loads(arguments.data.read_text(encoding="utf-8"))
    began = time.process_time()
    model = FAMILIES[arguments.family](**data)
    # The solver stays alive, so that freeing its states is not timed.
    solver = getattr(dp, arguments.solver)(model, time_limit=arguments.seconds, quiet=True)
    solution = solver.search()
    seconds = time.process_time() - began
    print(json.dumps({"cost": solution.cost if solution.is_optimal else None, "seconds": seconds}))


if __name__ == "__main__":
    main()
