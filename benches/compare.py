#!/usr/bin/env python3
"""Builds the engine and its baselines, checks that answers agree, and prints one table in Markdown.

Time is CPU time on one thread unless a row says wall, and the least of a few runs. MB is peak resident
memory. A ratio is the engine's time over the other's. The exit code is 1 if a program fails or answers
wrongly; a missed target only shows in the table.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import declared
import jobs
import listing
import logs
import minizinc
import peers
import planning
import programs
import setting
import targets
from harness import ROOT, Bench, Failed, Missing
from table import Rows, markdown

SECTIONS: dict[str, Callable[[Bench], Rows]] = {
    "founding": peers.founding,
    "planning": planning.planning,
    "first-plans": planning.first_plans,
    "search": planning.search,
    "code": planning.code,
    "models": peers.models,
    "logs": logs.logs,
    "following": logs.following,
    "long-logs": logs.long_logs,
    "pictures": peers.pictures,
    "tournament": peers.tournament,
    "rosters": peers.rosters,
    "threads": targets.threads,
    "startup": targets.startup,
    "growth": targets.growth,
    "witnesses": targets.witnesses,
    "dates": targets.dates,
    "sudoku": targets.sudoku,
    "puzzles": declared.puzzles,
    "explanations": setting.explanations,
    "kinds": setting.kinds,
    "scores": setting.scores,
    "listing": listing.listing,
    "generating": setting.generating,
    "counts": declared.counts,
    "posting": declared.posting,
    "hard-rosters": declared.hard_rosters,
    "programs": programs.programs,
    "jobs": jobs.jobs,
    "tables": jobs.tables,
    "minizinc": minizinc.known,
    "minizinc-99": minizinc.others,
    "flatzinc": minizinc.reading,
}


def parse_arguments() -> argparse.Namespace:
    listing = "sections:\n" + "\n".join(f"  {name:14}{section.__doc__}" for name, section in SECTIONS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=listing, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="what to run (default: everything)")
    parser.add_argument("--engine", type=Path, help="measure this binary instead of building one")
    parser.add_argument("--beside", type=Path, help="also measure this earlier binary, in turns")
    parser.add_argument(
        "--data", type=Path, default=ROOT.parent / "shared" / "data", help="the public data sets"
    )
    parser.add_argument(
        "--minizinc", nargs=2, type=Path, metavar=("BENCHMARKS", "PEERS"), help="see docs/performance.md"
    )
    parser.add_argument("--jobs", type=Path, metavar="FOLDER", help="see docs/performance.md")
    parser.add_argument(
        "--repeats", type=int, default=7, help="the most runs of a quick command (default: 7)"
    )
    arguments = parser.parse_args()
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(f"there is no section `{name}`; use one of {', '.join(SECTIONS)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    try:
        engine, earlier = (binary and binary.resolve() for binary in (arguments.engine, arguments.beside))
        bench = Bench(engine, earlier, arguments.data, arguments.repeats)
        bench.minizinc = arguments.minizinc and [folder.resolve() for folder in arguments.minizinc]
        bench.jobs = arguments.jobs
    except (Missing, Failed) as cause:
        sys.exit(f"error: {cause}")

    rows: list[list[str]] = []
    notes: list[str] = []
    failed = False
    for name in arguments.sections or SECTIONS:
        try:
            for row in SECTIONS[name](bench):
                print(f"{name}: {row.workload}", file=sys.stderr)
                rows.append([name, *row.cells()])
        except Missing as cause:
            notes.append(f"- {name} skipped: {cause}")
        except Failed as cause:
            notes.append(f"- {name} FAILED: {cause}")
            failed = True
    print(markdown(rows))
    if notes:
        print("", *notes, sep="\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
