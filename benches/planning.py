"""The search for a model's best run: against DIDPPy, hand-written C++, and itself."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from harness import BENCHES, ROOT, Bench, Run, need_module, require, run_once, total
from peers import CUT_OFF_SECONDS
from table import Row, Rows

SPECS = {"tsptw": "model-windows.ron", "salbp": "model-assembly.ron", "tardiness": "model-tardiness.ron"}
HANOI, EIGHT = BENCHES / "models" / "hanoi.ron", BENCHES / "models" / "eight-puzzle.ron"

# A run and, if it proved one, the best cost.
Attempt = tuple[Run, int | None]


def instances(bench: Bench) -> list[Path]:
    return [file for family in SPECS for file in sorted(bench.data(f"planning/{family}").glob("*.json"))]


def plan(bench: Bench, file: Path, seconds: float, threads: int = 1) -> Run:
    options = ["--input", str(file), "--format", "json", "--time-limit", str(seconds)]
    return bench.solve(ROOT / "specs" / SPECS[file.parent.name], *options, threads=threads)


def counted(run: Run, cost: int | None) -> Attempt:
    is_proved = cost is not None and run.cpu < CUT_OFF_SECONDS
    return (run, cost) if is_proved else (replace(run, cpu=CUT_OFF_SECONDS), None)


def by_engine(bench: Bench, file: Path) -> Attempt:
    run = plan(bench, file, CUT_OFF_SECONDS)
    return counted(run, json.loads(run.output).get("answer", {}).get("cost"))


def by_didp(bench: Bench, file: Path, solver: str) -> Attempt:
    script = BENCHES / "didp_guided.py"
    run = run_once([sys.executable, script, file.parent.name, file, solver, str(CUT_OFF_SECONDS)], None, None)
    told = json.loads(run.output)
    return counted(replace(run, cpu=told["seconds"]), told["cost"])


def planning(bench: Bench) -> Rows:
    """Public instances with their usual guides, against the better of DIDPPy's CABS and CAASDy on each."""
    need_module("didppy")
    races: dict[str, list[tuple[Attempt, Attempt]]] = {family: [] for family in SPECS}
    for file in instances(bench):
        ours, theirs = by_engine(bench, file), [by_didp(bench, file, solver) for solver in ("CABS", "CAASDy")]
        costs = {cost for _, cost in (ours, *theirs) if cost is not None}
        require(len(costs) < 2, f"{file.name}: the proved costs differ")
        if costs:
            races[file.parent.name].append((ours, min(theirs, key=lambda attempt: attempt[0].cpu)))
    races["all"] = [pair for family in SPECS for pair in races[family]]
    for name, pairs in races.items():
        sides = list(zip(*pairs, strict=True))
        runs = [total([run for run, _ in side]) for side in sides]
        proved = [sum(cost is not None for _, cost in side) for side in sides]
        yield Row(
            f"{name}: {proved[0]} proved, of {len(pairs)} that either proves",
            runs[0],
            (f"DIDPPy, {proved[1]} proved", runs[1]),
            most_ratio=1 / 5 if name == "all" else None,
        )


def first_plans(bench: Bench) -> Rows:
    """The whole process, under the least time limit of 5, 10, 20, … ms that leaves it a plan."""

    def first_plan(file: Path) -> Run:
        for doublings in range(10):
            run = plan(bench, file, 0.005 * 2**doublings)
            if {"best", "answer"} & run.lines()[0].keys():
                break
        return run

    runs = [first_plan(file) for file in instances(bench)]
    yield Row(f"the slowest of {len(runs)}", max(runs, key=lambda run: run.wall), wall=True, most_seconds=0.2)


def search(bench: Bench) -> Rows:
    """Models against a hand-written breadth-first search, and a 15-puzzle with its Manhattan distance."""
    baseline = bench.baseline("search")
    for discs in (13, 14):
        ours = bench.solve(HANOI, "--const", f"discs={discs}")
        theirs = bench.measure([baseline, "hanoi", str(discs)])
        require(ours.output == theirs.output, f"Hanoi with {discs} discs: the costs differ")
        yield Row(f"Hanoi, {discs} discs", ours, ("C++", theirs), most_ratio=1.5, most_memory=theirs.memory)
    ours, theirs = bench.solve(EIGHT), bench.measure([baseline, "eight"])
    require(ours.output == theirs.output, "the eight-puzzle: the costs differ")
    yield Row("eight-puzzle", ours, ("C++", theirs), most_ratio=1.5)
    run = bench.solve(ROOT / "specs" / "model-fifteen.ron", "--case", "1")
    require(run.output == "45\n", "the 15-puzzle: wrong cost")
    yield Row("15-puzzle, 45 moves", run, most_seconds=0.5)


def code(bench: Bench) -> Rows:
    """A model's routines as they run by default, against bytecode alone."""
    file = bench.data("planning/tsptw/n100w60.json")
    workloads: dict[str, list[str | Path]] = {
        "Hanoi, 12 discs": [HANOI],
        "tsptw/n100w60": [ROOT / "specs" / SPECS["tsptw"], "--input", file],
        "specs/model.ron": [ROOT / "specs" / "model.ron"],
    }
    for name, arguments in workloads.items():
        command = [bench.engine, "solve", *arguments, "--threads", "1"]
        ours, theirs = (bench.measure(["env", f"ENGINE_CODE={tier}", *command]) for tier in ("", "bytecode"))
        require(ours.output == theirs.output, f"{name}: the answers depend on the code")
        yield Row(name, ours, ("bytecode", theirs))
