"""The engine against itself and against fixed targets."""

import json
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import workloads
from harness import BENCHES, ROOT, Bench, Missing, Run, cargo, require
from peers import puzzles
from table import Row, Rows

# Ten times the work, with room for the caches that it outgrows.
MOST_GROWTH = 12
# Equal times differ by this much from run to run.
NOISE = 1.05

GRID_WALK = """(problem: "model", rules: (
    consts: { "width": "%d" },
    state: { "x": "0..width", "y": "0..1000" },
    start: { "x": "0", "y": "0" },
    moves: [
        (name: "across", when: "x < width - 1", set: { "x": "x + 1" }),
        (name: "down", when: "y < 999", set: { "y": "y + 1" }),
    ],
    goal: "x == width - 1 && y == 999",
), cases: [(ask: Minimize)])"""

# The Gregorian calendar has 688 of them in every 400 years.
FRIDAYS = """(problem: "calendar", cases: [
    Search(from: (2000, 1, 1), to: (11999, 12, 31), ask: Count, seen: [Look([(weekday: "Friday", day: 13)])]),
])"""


def threads(bench: Bench) -> Rows:
    """Two threads against one, in wall time."""

    def compare(name: str, problem: str, files: list[Path], most_ratio: float) -> Row:
        one, two = (bench.solve_native(problem, files, threads=count) for count in (1, 2))
        require(one.output == two.output, f"{name}: the answers depend on the threads")
        return Row(name, two, ("one thread", one), wall=True, most_ratio=most_ratio)

    for name, make in workloads.WORKLOADS.items():
        yield compare(name, name.partition("-")[0], [bench.generate(f"{name}.in", make)], NOISE)
    yield compare("tournament", "nonogram", puzzles(bench, "tournament"), 1 / 1.6)


def startup(bench: Bench) -> Rows:
    """Tiny specs, in wall time and with the default number of threads."""
    for problem in ("calendar", "clock", "polylines"):
        run = bench.measure([bench.engine, "solve", ROOT / "specs" / f"{problem}.ron"])
        yield Row(f"specs/{problem}.ron", run, wall=True, most_seconds=0.005)


def roster(employees: int) -> str:
    """Three shifts that keep seven in ten employees at work."""
    shares = {"D": (12, [2, 6]), "A": (10, [2, 6]), "N": (6, [2, 4])}
    shifts = [
        {"name": name, "demand": [employees * share // 40] * 7, "block": block}
        for name, (share, block) in shares.items()
    ]
    rules = {"work_block": [4, 7], "off_block": [2, 4], "forbidden": [["N", "D"], ["N", "A"], ["A", "D"]]}
    return json.dumps({"employees": employees, "shifts": shifts, **rules}) + "\n"


def growth(bench: Bench) -> Rows:
    """Ten times the cases, looks, cells, states and employees."""

    def native(problem: str, make: Callable[[random.Random, int], str]) -> Callable[[int], Run]:
        def run(size: int) -> Run:
            return bench.solve_native(problem, [bench.write("growth.in", make(random.Random(1), size))])

        return run

    def board(rng: random.Random, cells: int) -> str:
        side = round(cells**0.5)
        return workloads.big_boards(rng, 1, side, cells // 8)

    def walk(states: int) -> Run:
        return bench.solve(bench.write("growth.ron", GRID_WALK % (states // 1000)))

    scales: list[tuple[str, int, Callable[[int], Run], float]] = [
        ("calendar cases", 100_000, native("calendar", workloads.dates), MOST_GROWTH),
        (
            "clock looks",
            50_000,
            native("clock", lambda rng, looks: workloads.buses(rng, 1, looks)),
            MOST_GROWTH,
        ),
        ("polylines cells", 2_500_000, native("polylines", board), MOST_GROWTH),
        ("model states", 500_000, walk, MOST_GROWTH),
        ("roster employees", 40, native("roster", lambda _, employees: roster(employees)), 2),
    ]
    for what, size, run, most_ratio in scales:
        small, large = run(size), run(10 * size)
        against = (f"{size:,}", small)
        yield Row(
            f"{10 * size:,} {what}", large, against, most_ratio=most_ratio, most_memory=10 * small.memory
        )


def divisible_board(rng: random.Random, side: int, most: int) -> str:
    """A board with the sums of two random lines, and then with sums far from those."""
    board = [rng.choices(range(-most, most + 1), k=side) for _ in range(side)]
    falling, rising = (sorted(rng.choices(range(side + 1), k=side)) for _ in range(2))
    left, down, right, up = workloads.region_sums(board, falling, rising[::-1])
    far = most * side * side // 2
    possible, impossible = (left, down, right, up), (left + far, down, right - far, up)
    return "2\n" + workloads.board_text(board, possible) + workloads.board_text(board, impossible)


def witnesses(bench: Bench) -> Rows:
    """The memory of large witnesses, and polylines with wide cells."""
    for side, most, seconds in [(2000, 1, None), (100, 9, 1)]:
        spec = bench.write("board.ron", f'(problem: "polylines", rules: (values: (-{most}, {most})))')
        file = bench.generate(f"board-{side}.in", partial(divisible_board, side=side, most=most))
        run = bench.solve(spec, "--input", file, "--witness", "--format", "json")
        require(
            [line["status"] for line in run.lines()] == ["solved", "impossible"], f"n = {side}: wrong answers"
        )
        bench.measure(
            [bench.engine, "verify", spec, "--input", file, "--answers", bench.write("answers", run.output)]
        )
        yield Row(
            f"polylines n = {side}, cells ±{most}, TAK and NIE", run, most_seconds=seconds, most_memory=128
        )

    run = bench.solve(
        BENCHES / "models" / "hanoi.ron", "--const", "discs=15", "--witness", "--format", "json"
    )
    require(run.lines()[0]["answer"] == {"cost": 2**15 - 1}, "hanoi-15: wrong cost")
    yield Row("Hanoi with 15 discs", run, most_memory=1000)


def dates(bench: Bench) -> Rows:
    """A date search over 10,000 years."""
    run = bench.solve(bench.write("fridays.ron", FRIDAYS), "--format", "json")
    require(run.lines()[0]["answer"] == {"count": str(688 * 25)}, "wrong number of Fridays the 13th")
    yield Row("Fridays the 13th in 10,000 years", run, most_seconds=1)


def sudoku(bench: Bench) -> Rows:
    """The tutorial's sudoku plugin, counting every solution."""
    file, crate = bench.data("sudoku/puzzles.txt"), ROOT / "examples" / "sudoku"
    if not crate.exists():
        raise Missing("no examples/sudoku")
    spec = bench.write("sudoku.ron", '(problem: "sudoku", ask: Count)')
    run = bench.measure([cargo(crate), "solve", spec, "--input", file, "--threads", "1", "--format", "json"])
    counts = [{"count": line.split(":")[1]} for line in file.read_text(encoding="utf-8").split()]
    require([line["answer"] for line in run.lines()] == counts, "wrong counts")
    yield Row(f"{len(counts)} puzzles", run, most_seconds=0.18)
