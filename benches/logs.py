"""Hidden states from noisy logs: against hmmlearn, and at ten times the rows."""

import json
import random
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from harness import BENCHES, Bench, Run, least, need_module, require
from table import Row, Rows
from targets import MOST_GROWTH

SPACING, DEVIATION = 10, 6
CHECKED_EVERY = 97
QUESTIONS = ("probabilities", "likeliest")

RING = """(problem: "model", rules: (
    consts: { "n": "%d", "steps": "%s", "weights": "%s" },
    state: { "at": "0..n" },
    moves: [(
        name: "go", each: { "k": "0..len(steps)" }, set: { "at": "(at + steps[k]) %% n" }, chance: "weights[k]",
    )],
    readings: { "level": (type: "real", chance: "normal(level, %d * at, %d)") },
), cases: [()])"""


def weights(states: int) -> dict[int, int]:
    """How likely each step round a ring is. Five states all lead to each other."""
    return {-2: 1, -1: 2, 0: 90, 1: 4, 2: 3} if states == 5 else {-1: 2, 0: 5, 1: 3}


def walk(rng: random.Random, rows: int, states: int) -> str:
    steps, at, start = weights(states), 0, datetime(2026, 1, 1, tzinfo=UTC)
    lines = ["time,level"]
    for row, step in enumerate(rng.choices(list(steps), list(steps.values()), k=rows)):
        at = (at + step) % states
        lines.append(
            f"{start + timedelta(seconds=row):%Y-%m-%d %H:%M:%S},{rng.gauss(SPACING * at, DEVIATION):.4f}"
        )
    return "\n".join(lines) + "\n"


def log_of(bench: Bench, rows: int, states: int) -> Path:
    return bench.generate(f"log-{rows}-{states}.csv", partial(walk, rows=rows, states=states))


def answer(bench: Bench, rows: int, states: int, question: str, form: str = "text") -> Run:
    steps = weights(states)
    spec = bench.write("ring.ron", RING % (states, list(steps), list(steps.values()), SPACING, DEVIATION))
    return bench.solve(spec, "--log", log_of(bench, rows, states), "--ask", question, "--format", form)


def require_agreement(ours: dict[str, Any], theirs: dict[str, Any]) -> None:
    logarithm = ours["log_probability" if "states" in ours else "log_likelihood"]
    require(
        abs(logarithm - theirs["ln"]) < 1e-6 + 1e-11 * abs(logarithm), "the logarithms differ from hmmlearn's"
    )
    if "states" in ours:
        named = [f"at={state}" for state in theirs["sample"]]
        require(ours["states"][::CHECKED_EVERY] == named, "the likeliest runs differ")
        return
    for look, row in zip(ours["looks"][::CHECKED_EVERY], theirs["sample"], strict=True):
        listed = dict(zip(look["states"], look["probabilities"], strict=True))
        worst = max(abs(listed.get(f"at={state}", 0) - probability) for state, probability in enumerate(row))
        require(worst < 1e-6, "the probabilities differ from hmmlearn's")


def logs(bench: Bench) -> Rows:
    """From a CSV file to both answers, against hmmlearn with pandas' reader."""
    need_module("hmmlearn")
    for rows, states, most_ratio in ((100_000, 5, 1 / 2), (10_000, 1000, 1 / 20)):
        for question in QUESTIONS:
            peer: list[str | Path] = [
                sys.executable,
                BENCHES / "hmm.py",
                log_of(bench, rows, states),
                str(states),
                question,
            ]
            runs = [bench.measure(peer) for _ in range(3 if states == 5 else 1)]
            theirs = least([replace(run, cpu=json.loads(run.output)["seconds"]) for run in runs])
            text, full = (answer(bench, rows, states, question, form) for form in ("text", "json"))
            require_agreement(json.loads(full.output)["answer"], json.loads(theirs.output))
            name = f"{rows:,} rows, {states:,} states: {question}"
            yield Row(name, text, ("hmmlearn", theirs), most_ratio=most_ratio)
            yield Row(f"{name}, as JSON", full, ("hmmlearn", theirs), most_ratio=most_ratio)


def following(bench: Bench) -> Rows:
    """A line for each row of a pipe, and at ten times the rows."""
    steps = weights(5)
    spec = bench.write("ring.ron", RING % (5, list(steps), list(steps.values()), SPACING, DEVIATION))
    for rows in (100_000, 1_000_000):
        command: list[str | Path] = [
            bench.engine,
            "solve",
            spec,
            "--follow",
            "--log",
            "-",
            "--format",
            "json",
        ]
        run = bench.measure(command, stdin=log_of(bench, rows, 5))
        require(run.output.count("\n") == rows, "not every row has its line")
        yield Row(f"{rows:,} rows, 5 states: followed, as JSON", run, most_seconds=rows / 200_000)


def long_logs(bench: Bench) -> Rows:
    """Ten times the rows."""
    for states in (5, 1000):
        for question in QUESTIONS:
            short, long = (answer(bench, rows, states, question) for rows in (100_000, 1_000_000))
            name = f"1,000,000 rows, {states:,} states: {question}"
            yield Row(name, long, ("100,000", short), most_ratio=MOST_GROWTH, most_memory=1000)
