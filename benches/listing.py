"""All the solutions of small models, against Gecode, and exact covers."""

import json
import os
import subprocess
from pathlib import Path

from declared import GALLERY
from harness import BENCHES, WORK, Bench, need_program, require
from minizinc import FOLDER, SEPARATOR
from table import Row, Rows

SOLUTIONS = {"queens": 14_200, "magic": 7_040, "langford": 35_584, "costas": 2_160, "latin": 161_280}


def compiled(model: str, solver: str) -> Path:
    flat, environment = WORK / f"{model}-{solver}.fzn", {**os.environ, "MZN_SOLVER_PATH": str(FOLDER)}
    command = [
        need_program("minizinc", "a MiniZinc with Gecode"),
        "-c",
        "--no-output-ozn",
        "--solver",
        solver,
    ]
    source = BENCHES / "models" / "listing" / f"{model}.mzn"
    subprocess.run([*command, "--fzn", flat, source], env=environment, capture_output=True, check=True)
    return flat


def listing(bench: Bench) -> Rows:
    """Every solution of five MiniZinc models, printed; and the packings of the pentominoes, counted."""
    gecode = need_program("fzn-gecode", "Gecode")
    subprocess.run([bench.engine, "minizinc", FOLDER], stdout=subprocess.DEVNULL, check=True)
    for model, count in SOLUTIONS.items():
        own = bench.measure([bench.engine, "flatzinc", "-a", "-f", compiled(model, "engine")])
        peer = bench.measure([gecode, "-a", compiled(model, "gecode")])
        require(all(it.output.count(SEPARATOR) == count for it in (own, peer)), f"wrong count of {model}")
        yield Row(f"{model}: {count:,} solutions", own, ("Gecode", peer), most_ratio=1)
    board = bench.write("board.json", json.dumps({"board": [[1] * 10] * 6}))
    run = bench.solve(GALLERY / "pentominoes.ron", "--input", board, "--ask", "count")
    require(run.output.strip() == "9356", "wrong count of packings")
    yield Row("the 9,356 pentomino packings of 6×10", run, most_seconds=15)
