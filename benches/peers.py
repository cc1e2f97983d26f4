"""The engine against other solvers, on one thread. Every comparison first checks that the answers agree."""

import json
import re
import sys
from itertools import groupby
from pathlib import Path

from harness import BENCHES, Bench, Failed, Run, need_module, need_program, require, total
from table import Row, Rows
from workloads import WORKLOADS

CUT_OFF_SECONDS = 10

# For each model, the fastest of DIDPPy's breadth-first search, A* and forward recursion.
DIDP_SOLVERS = {
    "hanoi": "BreadthFirstSearch",
    "eight-puzzle": "BreadthFirstSearch",
    "knapsack": "ForwardRecursion",
}

Clues = list[list[int]]


def founding(bench: Bench) -> Rows:
    """The five founding workloads against the C++ baselines."""
    for name, make in WORKLOADS.items():
        problem = name.partition("-")[0]
        baseline, file = bench.baseline(problem), bench.generate(f"{name}.in", make)
        ours, theirs = bench.solve_native(problem, [file]), bench.measure([baseline], stdin=file)
        require(ours.output == theirs.output, f"{name}: the answers differ from the baseline's")
        yield Row(name, ours, ("C++", theirs), most_ratio=1 / 3, most_memory=64)


def models(bench: Bench) -> Rows:
    """Three models without guides against DIDPPy."""
    need_module("didppy")
    for name, solver in DIDP_SOLVERS.items():
        ours = bench.solve(BENCHES / "models" / f"{name}.ron", "--format", "json")
        theirs = bench.measure([sys.executable, BENCHES / "didp.py", name, solver])
        cost = int(theirs.output.split()[0])
        require(ours.lines()[0]["answer"] == {"cost": cost}, f"{name}: DIDPPy's cost is {cost}")
        yield Row(name, ours, (f"DIDPPy {solver}", theirs), most_ratio=1 / 5)


def puzzles(bench: Bench, folder: str) -> list[Path]:
    return sorted(bench.data(f"nonograms/{folder}").glob("*.non"))


def clues(puzzle: Path, block: str) -> Clues:
    found = re.search(rf"^{block}\n((?:[\d,]+\n?)+)", puzzle.read_text(encoding="utf-8"), re.MULTILINE)
    if found is None:
        raise Failed(f"{puzzle.name} has no {block}")
    return [[int(run) for run in line.split(",") if run != "0"] for line in found[1].split()]


def runs_of(lines: list[str]) -> Clues:
    return [[len(list(run)) for cell, run in groupby(line) if cell == "#"] for line in lines]


def by_engine(bench: Bench, puzzle: Path) -> Run:
    rows, columns = clues(puzzle, "rows"), clues(puzzle, "columns")
    ours = bench.solve_native("nonogram", [puzzle], "--format", "json")
    grid = json.loads(ours.output)["answer"].get("grid", [])
    transposed = ["".join(column) for column in zip(*grid, strict=True)]
    require((runs_of(grid), runs_of(transposed)) == (rows, columns), f"{puzzle.name}: the grid breaks a clue")
    return ours


def by_nonogrid(bench: Bench, nonogrid: str, puzzle: Path) -> Run:
    """It does not read `.non`, so it gets its own TOML."""
    rows, columns = clues(puzzle, "rows"), clues(puzzle, "columns")

    blocks = ["\n".join(" ".join(map(str, clue or [0])) for clue in block) for block in (rows, columns)]
    toml = bench.write(
        "puzzle.toml", "[clues]\nrows = '''\n{}\n'''\ncolumns = '''\n{}\n'''\n".format(*blocks)
    )
    return bench.measure([nonogrid, "-m", "2", toml], cut_off=CUT_OFF_SECONDS)


def nonograms(bench: Bench, folder: str, most_ratio: float | None) -> Rows:
    ours = [by_engine(bench, puzzle) for puzzle in puzzles(bench, folder)]
    yield Row(f"all {len(ours)}, a process each", total(ours))
    yield Row("the slowest", max(ours, key=lambda run: run.cpu), most_seconds=CUT_OFF_SECONDS)

    nonogrid = need_program("nonogrid", "cargo install nonogrid --features sat")
    theirs = [by_nonogrid(bench, nonogrid, puzzle) for puzzle in puzzles(bench, folder)]
    stopped = sum(run.cut_off for run in theirs)
    peer = f"nonogrid, {stopped} cut off" if stopped else "nonogrid"
    yield Row("the same", total(ours), (peer, total(theirs)), most_ratio=most_ratio)


def pictures(bench: Bench) -> Rows:
    """The picture nonograms of `db` against `nonogrid -m 2`."""
    return nonograms(bench, "db", None)


def tournament(bench: Bench) -> Rows:
    """The random nonograms of `tournament` against `nonogrid -m 2`, cut off at 10 s."""
    return nonograms(bench, "tournament", 1 / 4)


def rosters(bench: Bench) -> Rows:
    """The classic rosters against CP-SAT, which gets 10 s for each."""
    file = bench.data("rosters/instances.jsonl")
    ours = bench.solve_native("roster", [file], "--format", "json")
    statuses = [line["status"] for line in ours.lines()]
    singles = [bench.solve_native("roster", [file], "--case", str(case + 1)) for case in range(len(statuses))]
    yield Row("the slowest", max(singles, key=lambda run: run.cpu), most_seconds=1)

    need_module("ortools")
    theirs = bench.measure([sys.executable, BENCHES / "cpsat.py", file, "--time-limit", str(CUT_OFF_SECONDS)])
    verdicts = theirs.output.split()
    agreed = all(verdict in (status, "unknown") for status, verdict in zip(statuses, verdicts, strict=True))
    require(agreed, "the answers differ from CP-SAT's")
    yield Row(f"all {len(statuses)}", ours, (f"CP-SAT, {verdicts.count('unknown')} cut off", theirs))
