"""Planners' jobs on public instances, against CP-SAT. docs/performance.md says where the files come from."""

import json
import math
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import BENCHES, Bench, Missing, need_module, require, run_once
from table import Row, Rows

SECONDS = 10
TABLE_ROWS = 100_000


@dataclass(frozen=True)
class Instance:
    name: str
    model: str
    """The name of its spec in `models`, and of its function in `jobs_cpsat.py`."""
    data: dict[str, Any]


def numbers(file: Path) -> list[list[int]]:
    """The lines that hold nothing but integers."""
    lines = (line.split() for line in file.read_text(encoding="utf-8").splitlines())
    return [[int(it) for it in line] for line in lines if line and all(it.isdigit() for it in line)]


def solomon(folder: Path) -> Iterator[Instance]:
    """The second instance of each class."""
    for customers in (50, 100):
        for name in ("C102", "C202", "R102", "R202", "RC102", "RC202"):
            (vans, capacity), *places = numbers(folder / f"{name}.txt")[: customers + 2]
            _, xs, ys, demand, *times = zip(*places, strict=True)
            opens, closes, service = ([10 * it for it in column] for column in times)
            points = list(zip(xs, ys, strict=True))
            distance = [[int(10 * math.dist(a, b)) for b in points] for a in points]
            data = {"vans": vans, "capacity": capacity, "demand": demand, "distance": distance}
            yield Instance(
                f"{name}-{customers}", "vans", data | {"opens": opens, "closes": closes, "service": service}
            )


def shops(folder: Path) -> Iterator[Instance]:
    """Brandimarte's ten."""
    for number in range(1, 11):
        _, _, steps, *time = numbers(folder / f"{number}.txt")
        job = [job for job, count in enumerate(steps) for _ in range(count)]
        yield Instance(f"mk{number:02}", "flexible-shop", {"job": job, "time": time})


def projects(folder: Path) -> Iterator[Instance]:
    """Six of each size, evenly spread."""
    for name in [f"J60_{it}" for it in range(41, 481, 80)] + [f"J120_{it}" for it in range(51, 601, 100)]:
        (_, kinds), capacity, *tasks = numbers(folder / f"{name}.txt")
        need = [[task[1 + kind] for task in tasks] for kind in range(kinds)]
        successors = [[it - 1 for it in task[2 + kinds :]] for task in tasks]
        data = {
            "capacity": capacity,
            "length": [task[0] for task in tasks],
            "need": need,
            "successors": successors,
        }
        yield Instance(name, "project", data)


def rosters(folder: Path) -> Iterator[Instance]:
    for number in range(1, 13):
        text, part = (folder / f"Instance{number}.txt").read_text(encoding="utf-8"), {}
        for section in text.split("SECTION_")[1:]:
            title, *lines = section.splitlines()
            part[title] = [line.split(",") for line in lines if line and not line.startswith("#")]
        kind, nurse = ({row[0]: at for at, row in enumerate(part[it])} for it in ("SHIFTS", "STAFF"))
        most = [dict(it.split("=") for it in row[1].split("|")) for row in part["STAFF"]]
        leave = {row[0]: [int(day) for day in row[1:]] for row in part["DAYS_OFF"]}
        wanted, unwanted = (
            [[nurse[who], int(day), kind[shift], int(weight)] for who, day, shift, weight in part[title]]
            for title in ("SHIFT_ON_REQUESTS", "SHIFT_OFF_REQUESTS")
        )
        data = {
            "days": int(part["HORIZON"][0][0]),
            "minutes": [int(row[1]) for row in part["SHIFTS"]],
            "barred": [[kind[it] for it in row[2].split("|") if it] for row in part["SHIFTS"]],
            "most": [[int(own[it]) for it in kind] for own in most],
            "limits": [[int(it) for it in row[2:]] for row in part["STAFF"]],
            "leave": [leave.get(it, []) for it in nurse],
            "wanted": wanted,
            "unwanted": unwanted,
            "cover": [[int(day), kind[shift], *map(int, rest)] for day, shift, *rest in part["COVER"]],
        }
        yield Instance(f"roster {number}", "nurses", data)


def bins(file: Path) -> Iterator[Instance]:
    """There are a quarter more bins than the sizes fill."""
    lines = iter(numbers(file)[1:])
    for number, (room, count, _) in enumerate(lines):
        size = [next(lines)[0] for _ in range(count)]
        yield Instance(
            f"u120_{number:02}", "bins", {"room": room, "size": size, "bins": 5 * sum(size) // (4 * room)}
        )


def instances(folder: Path) -> Iterator[Instance]:
    yield from solomon(folder / "VRPLIB" / "tests" / "data" / "cvrplib" / "Vrp-Set-Solomon")
    yield from shops(folder / "Experiments" / "data" / "instances" / "FJSP")
    yield from projects(folder / "Experiments" / "data" / "instances" / "RCPSP")
    yield from rosters(folder / "NurseScheduler" / "datasets" / "nrp")
    yield from bins(folder / "binpack1.txt")


def jobs(bench: Bench) -> Rows:
    """Routes, shops, projects, rosters and bins against CP-SAT, for 10 s each (--jobs)."""
    need_module("ortools")
    if bench.jobs is None:
        raise Missing("no public instances (--jobs)")
    for it in instances(bench.jobs):
        file = bench.write("job.json", json.dumps(it.data))
        options = ["--input", str(file), "--format", "json", "--time-limit", str(SECONDS)]
        ours = bench.solve(BENCHES / "models" / f"{it.model}.ron", *options)
        line = json.loads(ours.output)
        cost = line.get("answer", line.get("best", {})).get("cost", math.inf)
        bound = line.get("bound", cost)
        theirs = run_once(
            [sys.executable, BENCHES / "jobs_cpsat.py", it.model, file, str(SECONDS)], None, None
        )
        their_cost, their_bound = json.loads(theirs.output)
        require(bound <= their_cost and their_bound <= cost, f"{it.name}: a plan beats the other's bound")
        yield Row(
            f"{it.name}: {cost}, bound {bound}", ours, (f"CP-SAT: {their_cost}, bound {their_bound}", theirs)
        )


def orders(rng: random.Random) -> str:
    rows = (
        f"order {it},{rng.choice(['north', 'south'])},2027-{rng.randint(1, 12):02}-{rng.randint(1, 28):02},"
        f"{rng.randint(1, 99)},{rng.uniform(1, 999):.2f},{rng.choice(['yes', 'no'])}\n"
        for it in range(TABLE_ROWS)
    )
    return "order,region,due,crates,price,urgent\n" + "".join(rows)


def tables(bench: Bench) -> Rows:
    """Reads and checks a table of 100,000 rows."""
    table = f"orders={bench.generate('orders.csv', orders)}"
    run = bench.measure([bench.engine, "check", BENCHES / "models" / "orders.ron", "--table", table])
    yield Row("100,000 rows of six columns", run, most_seconds=0.5)
