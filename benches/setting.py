"""A setter's work: hints, explanations and new puzzles."""

import re
from pathlib import Path
from statistics import correlation

from declared import GALLERY, sudokus
from harness import BENCHES, Bench, Run, require, total
from peers import puzzles
from table import Row, Rows
from tatham import fresh

# Lines of the sudoku file, from 1.
NEWSPAPER = range(1, 10)
HARDEST = [*range(10, 19), *range(44, 194)]
SEEDS = range(1, 21)
# Tatham's levels, from the easiest.
LEVELS = {
    "sudoku": [f"3x3d{it}" for it in "tbiaeu"],
    "akari": [f"10x10b20s4d{it}" for it in "012"],
    "skyscrapers": [f"5d{it}" for it in "ehxu"],
    "slitherlink": [f"7x7t0d{it}" for it in "enth"],
    "masyu": [f"8x8d{it}" for it in "et"],
}
AT_EACH_LEVEL = 15


def slowest(runs: list[Run]) -> Run:
    return max(runs, key=lambda run: run.cpu)


def explain(bench: Bench, spec: Path, *options: str | Path) -> Run:
    run = bench.measure([bench.engine, "explain", spec, *options])
    is_whole = run.output.splitlines()[-1].startswith("Solved")
    require(
        is_whole or "--steps" in options or "--hint" in options, f"{spec.name} is not explained to its end"
    )
    return run


def explanations(bench: Bench) -> Rows:
    """Hints and whole explanations of sudokus, and those of nonograms."""
    file = sudokus(bench)[0]

    def each(lines: list[int], *options: str) -> Run:
        spec = GALLERY / "sudoku.ron"
        return slowest([explain(bench, spec, "--input", file, "--case", str(it), *options) for it in lines])

    both = [*NEWSPAPER, *HARDEST]
    yield Row(
        f"a first step: the slowest of {len(both)} sudokus", each(both, "--steps", "1"), most_seconds=0.1
    )
    yield Row(
        f"the next digit: the slowest of {len(NEWSPAPER)} easy ones",
        each([*NEWSPAPER], "--hint"),
        most_seconds=0.1,
    )
    yield Row(f"all steps: the slowest of {len(NEWSPAPER)} easy ones", each([*NEWSPAPER]), most_seconds=2)
    yield Row(f"all steps: the slowest of {len(HARDEST)} very hard ones", each(HARDEST), most_seconds=30)
    pictures = [explain(bench, it) for it in puzzles(bench, "db")]
    yield Row(f"all steps: the slowest of {len(pictures)} nonograms", slowest(pictures), most_seconds=1)


def each_case(bench: Bench, spec: str, file: Path) -> list[Run]:
    cases = range(1, len(file.read_text(encoding="utf-8").splitlines()) + 1)
    return [explain(bench, GALLERY / f"{spec}.ron", "--input", file, "--case", str(it)) for it in cases]


def kinds(bench: Bench) -> Rows:
    """Whole explanations of large puzzles of other kinds."""
    killers: list[str | Path] = [
        bench.engine,
        "generate",
        "--from",
        GALLERY / "killer.ron",
        "--native",
        "--cases",
        "5",
    ]
    for spec, size, file in (
        ("masyu", "12×12", fresh(bench, "masyu", "12x12dt", 5)),
        ("fillomino", "9×7", fresh(bench, "fillomino", "9x7", 5)),
        ("akari", "14×14", fresh(bench, "akari", "14x14b20s4d2", 5)),
        ("nurikabe", "10×10", BENCHES / "models" / "nurikabe.jsonl"),
        ("killer", "with no spare clue", bench.write("killers.jsonl", bench.measure(killers).output)),
    ):
        runs = each_case(bench, spec, file)
        yield Row(f"{spec} {size}: the slowest of {len(runs)}", slowest(runs), most_seconds=5)


def ranks(values: list[float]) -> list[float]:
    return [sum(other < it for other in values) + values.count(it) / 2 for it in values]


def scores(bench: Bench) -> Rows:
    """Spearman's correlation of `score` with Tatham's levels."""
    for spec, levels in LEVELS.items():
        runs = [run for it in levels for run in each_case(bench, spec, fresh(bench, spec, it, AT_EACH_LEVEL))]
        found = [float(re.findall(r"Score: (\d+\.\d+)", run.output)[-1]) for run in runs]
        wanted = [float(at // AT_EACH_LEVEL) for at in range(len(runs))]
        rho = correlation(ranks(found), ranks(wanted))
        yield Row(f"{spec}, {len(runs)} of {len(levels)} levels: a correlation of {rho:.2f}", total(runs))


def generating(bench: Bench) -> Rows:
    """New puzzles with no spare clue."""
    for name, size in (("sudoku", "9×9"), ("slitherlink", "7×7")):
        command: list[str | Path] = [bench.engine, "generate", "--from", GALLERY / f"{name}.ron"]
        runs = [bench.measure([*command, "--seed", str(seed)]) for seed in SEEDS]
        require(all("one solution" in run.output for run in runs), f"a new {name} is not unique")
        yield Row(f"a new {size} {name}: the slowest of {len(runs)} seeds", slowest(runs), most_seconds=1)
