"""Times Python calls on small loaded specs. Run it on a release build, after `pip install ./python`."""

from collections.abc import Callable
from statistics import quantiles
from timeit import repeat

import engine_solver as engine

from harness import ROOT

SPECS = ROOT / "specs"
RUNS = 2000


def calls() -> dict[str, Callable[[], object]]:
    names = ("clock", "nonogram", "model-tour", "pump")
    clock, nonogram, tour, pump = (engine.load(SPECS / f"{name}.ron") for name in names)
    towns = {"km": [[0, 2, 9], [1, 0, 6], [7, 3, 0]]}
    rows = [{"time": f"2026-03-02 06:0{minute}", "watts": 400.5, "flow": "yes"} for minute in range(10)]
    return {
        "clock, count": lambda: clock.solve(ask="count")[0].count,
        "clock, why": lambda: clock.why(step=1, state="9:46").because,
        "nonogram, solve": lambda: nonogram.solve()[0].solutions,
        "tour, with data": lambda: tour.solve(ask="minimize", data=towns)[0].cost,
        "pump, with a log of 10 rows": lambda: pump.solve(log=rows)[0].probabilities,
    }


def main() -> None:
    print("| call | median | 95th percentile |\n|---|---|---|")
    for name, call in calls().items():
        cuts = quantiles(repeat(call, number=1, repeat=RUNS), n=20)
        print(f"| {name} | {cuts[9] * 1000:.2f} ms | {cuts[18] * 1000:.2f} ms |")


if __name__ == "__main__":
    main()
