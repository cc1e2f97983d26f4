"""The CPMpy solver against CPMpy's `ortools` on one worker. Run it on a release build, after `pip install './python[cpmpy]'`."""

import itertools
import random
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import cpmpy as cp
from cpmpy.solvers.ortools import CPM_ortools
from cpmpy.tools.explain import mcs, mus
from engine_solver.cpmpy import register

Constraints = list[Any]


def mixed(count: int) -> Constraints:
    """Clauses, sums, differences and implications, in equal parts."""
    rng, x, b = random.Random(1), list(cp.intvar(0, 100, shape=count // 10)), list(cp.boolvar(count // 10))
    kinds: list[Callable[[], Any]] = [
        lambda: cp.any([rng.choice(b), ~rng.choice(b), rng.choice(b)]),
        lambda: cp.sum([rng.randint(1, 9) * it for it in rng.sample(x, 4)]) <= 2000,
        lambda: rng.choice(x) != rng.choice(x) + 1,
        lambda: rng.choice(b).implies(rng.choice(x) + 3 <= rng.choice(x)),
    ]
    return [kinds[number % 4]() for number in range(count)]


def colouring(nodes: int, density: float, colours: int) -> Constraints:
    rng, colour = random.Random(2), cp.intvar(1, colours, shape=nodes)
    return [a != b for a, b in itertools.combinations(colour, 2) if rng.random() < density]


def clauses(variables: int, count: int) -> Constraints:
    rng, b = random.Random(3), list(cp.boolvar(variables))
    return [cp.any([rng.choice([it, ~it]) for it in rng.sample(b, 3)]) for _ in range(count)]


def sudoku() -> Constraints:
    """A puzzle with some right clues and two wrong ones."""
    rng, cell = random.Random(4), cp.intvar(1, 9, shape=(9, 9))
    boxes = [cell[r : r + 3, c : c + 3] for r in (0, 3, 6) for c in (0, 3, 6)]
    places = rng.sample(list(itertools.product(range(9), repeat=2)), 40)
    clues = [cell[r, c] == (3 * r + r // 3 + c + (at < 2)) % 9 + 1 for at, (r, c) in enumerate(places)]
    return [cp.AllDifferent(group) for group in (*cell, *cell.T, *boxes)] + clues


def job_shop(jobs: int, machines: int, deadline: int) -> Constraints:
    rng, start = random.Random(5), cp.intvar(0, 200, shape=(jobs, machines))
    length = [[rng.randint(1, 9) for _ in range(machines)] for _ in range(jobs)]
    constraints = [cp.NoOverlap(start[:, m], [row[m] for row in length]) for m in range(machines)]
    for job in range(jobs):
        order = rng.sample(range(machines), machines)
        ends = [start[job, m] + length[job][m] for m in order]
        constraints += [
            end <= after for end, after in zip(ends, [*start[job, order[1:]], deadline], strict=True)
        ]
    return constraints


def roster(people: int, days: int) -> Constraints:
    rng, works = random.Random(6), cp.boolvar(shape=(people, days))
    cover = [cp.sum(day) >= people // 2 + 1 for day in works.T]
    rest = [cp.sum(row[day : day + 4]) <= 3 for row in works for day in range(days - 3)]
    return cover + rest + [~it for it in works.flat if rng.random() < 0.35]


def queens(size: int) -> Constraints:
    queen = cp.intvar(1, size, shape=size)
    return [cp.AllDifferent([queen[row] + slope * row for row in range(size)]) for slope in (-1, 0, 1)]


def latin(size: int) -> Constraints:
    cell = cp.intvar(1, size, shape=(size, size))
    return [cp.AllDifferent(line) for line in (*cell, *cell.T)] + [cell[0, 0] == 1]


def coins(total: int) -> Constraints:
    values = [1, 2, 5, 10, 20, 50, 100]
    return [cp.sum([value * cp.intvar(0, total // value) for value in values]) == total]


def rows() -> Iterator[tuple[str, Callable[[str], object]]]:
    """Each gives a figure on which the solvers must agree."""
    many = mixed(100_000)
    yield "posting 100,000 constraints", lambda name: len(cp.SolverLookup.get(name, cp.Model(many)).user_vars)
    impossible = {
        "colouring": colouring(30, 0.33, 4),
        "clauses": clauses(60, 330),
        "sudoku": sudoku(),
        "job shop": job_shop(7, 6, 45),
        "roster": roster(9, 21),
    }
    for title, soft in impossible.items():
        yield f"`mus`: {title}", lambda name, soft=soft: bool(mus(soft, solver=name))  # type: ignore[misc]
        yield f"`mcs`: {title}", lambda name, soft=soft: len(mcs(soft, solver=name))  # type: ignore[misc]
    for title, model in {"12 queens": queens(12), "Latin squares": latin(5), "coins": coins(150)}.items():
        yield (
            f"`solveAll`: {title}",
            lambda name, model=model: cp.Model(model).solveAll(solver=name, display=lambda: None),  # type: ignore[misc]
        )


def use_one_worker() -> None:
    """CPMpy's tools pass no options on to a solver."""
    make = CPM_ortools.__init__

    def make_with_one_worker(solver: Any, *arguments: Any, **keywords: Any) -> None:
        make(solver, *arguments, **keywords)
        solver.ort_solver.parameters.num_workers = 1

    CPM_ortools.__init__ = make_with_one_worker


def main() -> None:
    register()
    use_one_worker()
    print("| workload | engine | ortools | ratio |\n|---|--:|--:|--:|")
    for title, work in rows():
        results, times = [], []
        for name in ("engine", "ortools"):
            began = time.process_time()
            results.append(work(name))
            times.append(time.process_time() - began)
        if results[0] != results[1]:
            sys.exit(f"{title}: the solvers disagree: {results}")
        print(f"| {title} | {times[0]:.3f} s | {times[1]:.3f} s | {times[0] / times[1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
