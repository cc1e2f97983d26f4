"""Builds the programs, writes their inputs, and measures them."""

import importlib.util
import json
import os
import random
import shutil
import signal
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

BENCHES = Path(__file__).resolve().parent
ROOT = BENCHES.parent
WORK = ROOT / "target" / "bench"

# A command is run again, up to the number of repeats, while all its runs have taken less than this.
REPEAT_WITHIN_SECONDS = 3.0
LONGEST_RUN_SECONDS = 1800
# The engine's exit code when a limit stops it.
UNKNOWN = 3

Command = Sequence[str | Path]


class Missing(Exception):
    """A peer or some data is not on this machine."""


class Failed(Exception):
    """A program failed, or gave another answer than it should."""


@dataclass(frozen=True)
class Run:
    """Times are in seconds, memory in megabytes."""

    cpu: float
    wall: float
    memory: float
    output: str
    cut_off: bool = False
    earlier: "Run | None" = None

    def lines(self) -> list[dict[str, object]]:
        return [json.loads(line) for line in self.output.splitlines()]


def total(runs: Sequence[Run]) -> Run:
    """The runs, one after another."""
    cpu, wall = sum(run.cpu for run in runs), sum(run.wall for run in runs)
    earlier = [run.earlier for run in runs if run.earlier]
    summed = Run(cpu, wall, max(run.memory for run in runs), "".join(run.output for run in runs))
    return replace(summed, earlier=total(earlier) if earlier else None)


def least(runs: Sequence[Run]) -> Run:
    """The least times and the greatest memory of several runs of one command."""
    cpu, wall = min(run.cpu for run in runs), min(run.wall for run in runs)
    return replace(runs[0], cpu=cpu, wall=wall, memory=total(runs).memory)


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


def need_program(name: str, install: str) -> str:
    if (found := shutil.which(name)) is None:
        raise Missing(f"no {name} ({install})")
    return found


def need_module(name: str) -> None:
    if importlib.util.find_spec(name) is None:
        raise Missing(f"no {name} (pip install {name})")


def build(command: Command) -> str:
    built = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=False)
    require(built.returncode == 0, f"{command[0]} could not build")
    return built.stdout


def cargo(folder: Path) -> Path:
    """Builds a crate for release, and gives its binary."""
    messages = build(
        [
            "cargo",
            "build",
            "--release",
            "--message-format=json-render-diagnostics",
            "--manifest-path",
            folder / "Cargo.toml",
        ]
    )
    binaries = (json.loads(message).get("executable") for message in messages.splitlines())
    return Path([binary for binary in binaries if binary][-1])


class Bench:
    """The engine's binary, and a folder for everything else that a run makes."""

    def __init__(self, engine: Path | None, earlier: Path | None, data: Path, repeats: int) -> None:
        WORK.mkdir(parents=True, exist_ok=True)
        build([need_program("cc", "a C compiler"), "-O2", "-o", WORK / "measure", BENCHES / "measure.c"])
        self.engine = engine or cargo(ROOT)
        # The folders of the MiniZinc benchmarks and of the peers that solve them.
        self.minizinc: list[Path] | None = None
        self.jobs: Path | None = None
        self._earlier = earlier
        self._data = data
        self._repeats = repeats
        self._made: set[Path] = set()

    def data(self, name: str) -> Path:
        if not (self._data / name).exists():
            raise Missing(f"no {name} in the data folder (--data)")
        return self._data / name

    def write(self, name: str, text: str) -> Path:
        (WORK / name).write_text(text, encoding="utf-8")
        return WORK / name

    def generate(self, name: str, make: Callable[[random.Random], str]) -> Path:
        """A seeded input, made once in a run."""
        if WORK / name not in self._made:
            self._made.add(self.write(name, make(random.Random(1))))
        return WORK / name

    def baseline(self, problem: str) -> Path:
        if WORK / problem not in self._made:
            compiler = need_program("g++", "a C++ compiler")
            build(
                [
                    compiler,
                    "-O3",
                    "-march=native",
                    "-o",
                    WORK / problem,
                    BENCHES / "baselines" / f"{problem}.cpp",
                ]
            )
            self._made.add(WORK / problem)
        return WORK / problem

    def solve(self, spec: Path, *options: str | Path, threads: int = 1) -> Run:
        return self.measure([self.engine, "solve", spec, "--threads", str(threads), *options])

    def solve_native(self, problem: str, files: Sequence[Path], *options: str, threads: int = 1) -> Run:
        spec = self.write(f"{problem}.ron", f'(problem: "{problem}")')
        inputs: list[str | Path] = []
        for file in files:
            inputs += ["--input", file]
        return self.solve(spec, *inputs, *options, threads=threads)

    def measure(self, command: Command, stdin: Path | None = None, cut_off: int | None = None) -> Run:
        """Only `cut_off` may end a run early. An earlier engine takes turns with this one."""
        runs: list[Run] = []
        earlier: list[Run] = []
        while not runs or (len(runs) < self._repeats and total(runs).wall < REPEAT_WITHIN_SECONDS):
            runs.append(run_once(command, stdin, cut_off))
            if self._earlier and command[0] == self.engine:
                # It may not know the problem yet.
                with suppress(Failed):
                    earlier.append(run_once([self._earlier, *command[1:]], stdin, cut_off))
        return replace(least(runs), earlier=least(earlier) if earlier else None)


def run_once(command: Command, stdin: Path | None, cut_off: int | None) -> Run:
    report, output = (WORK / f"{name}-{threading.current_thread().name}.txt" for name in ("report", "output"))
    measured = [WORK / "measure", report, str(cut_off or LONGEST_RUN_SECONDS), *command]
    with open(stdin or os.devnull, "rb") as source, output.open("wb") as sink:
        errors = subprocess.run(
            measured, stdin=source, stdout=sink, stderr=subprocess.PIPE, check=True
        ).stderr
    code, cpu, wall, peak = map(float, report.read_text().split())
    stopped = cut_off is not None and code == -signal.SIGALRM
    complaint = errors.decode(errors="replace").strip().partition("\n")[0]
    is_unknown = code == UNKNOWN and "--time-limit" in command
    require(code == 0 or stopped or is_unknown, f"{Path(command[0]).name} ended with {code:.0f}: {complaint}")
    return Run(cpu, wall, peak / 1e6, output.read_text(encoding="utf-8"), stopped)
