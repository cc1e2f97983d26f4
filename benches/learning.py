"""Fits and posteriors from frames in memory, against hmmlearn. Run it on a release build, after `pip install ./python`.

Both start from the same chances. hmmlearn runs its faster implementation, `scaling`, until a round gains less than
its default tolerance. The engine's time includes its standard errors.
"""

import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import engine_solver as engine
import numpy as np
import pandas as pd
from hmmlearn.hmm import CategoricalHMM, GaussianHMM
from threadpoolctl import threadpool_limits

T = TypeVar("T")
SYMBOLS = 12
RULES = """(problem: "model", rules: (
    consts: { "first": "[1.0]", "go": "[[1.0]]", %s }, fit: { "first": "shares", "go": "shares", %s },
    state: { "s": "0..len(go)" }, start_chance: "first[s]", %s
    moves: [(name: "go", each: { "t": "0..len(go)" }, set: { "s": "t" }, chance: "go[s][t]")],
    readings: { "x": %s },
))"""
KINDS = {
    "Gaussian": (
        '"mean": "[0.0]", "sd": "[1.0]"',
        '"mean": "real", "sd": "positive"',
        '(type: "real", chance: "normal(x, mean[s], sd[s])")',
    ),
    "categorical": ('"p": "[[1.0]]"', '"p": "shares"', f'(type: "0..{SYMBOLS}", chance: "p[s][x]")'),
}


def timed(work: Callable[[], T], repeats: int) -> tuple[float, T]:
    times = []
    for _ in range(repeats):
        began = time.process_time()
        result = work()
        times.append(time.process_time() - began)
    return min(times), result


def chances(kind: str, states: int, rng: np.random.Generator, blur: float) -> dict[str, Any]:
    """Sticky states, which lie 2.5 deviations apart or each favour a symbol. A start is more blurred than the truth."""
    go = (1 - blur) * np.eye(states) + blur * rng.dirichlet([3] * states, states)
    common = {"first": np.full(states, 1 / states), "go": go}
    if kind == "Gaussian":
        mean = 2.5 * np.arange(states) + 2 * blur * rng.normal(size=states)
        return {**common, "mean": mean, "sd": np.full(states, 1 + 2 * blur)}
    return {
        **common,
        "p": (0.7 - blur) * np.eye(states, SYMBOLS) + (0.3 + blur) * rng.dirichlet([3] * SYMBOLS, states),
    }


def peer(consts: dict[str, Any]) -> Any:
    options = {"implementation": "scaling", "init_params": "", "n_iter": 10_000}
    if "p" in consts:
        model = CategoricalHMM(len(consts["go"]), n_features=SYMBOLS, **options)
        model.emissionprob_ = consts["p"]
    else:
        model = GaussianHMM(len(consts["go"]), covars_prior=0, **options)
        model.n_features, model.means_, model.covars_ = 1, consts["mean"][:, None], consts["sd"][:, None] ** 2
    model.startprob_, model.transmat_ = consts["first"], consts["go"]
    return model


def problem(
    kind: str, states: int, rows: int, more: str = ""
) -> tuple[engine.Spec, pd.DataFrame, dict[str, Any]]:
    rng, (consts, fit, reading) = np.random.default_rng(states), KINDS[kind]
    log = pd.DataFrame({"x": peer(chances(kind, states, rng, 0.1)).sample(rows, random_state=1)[0][:, 0]})
    return engine.loads(RULES % (consts, fit, more, reading)), log, chances(kind, states, rng, 0.3)


def row(workload: str, own: float, other: float, note: str = "") -> str:
    return f"| {workload} | {own * 1000:.1f} ms | {other * 1000:.1f} ms | {own / other:.2f} | {note} |"


def fit(kind: str, states: int) -> str:
    spec, log, start = problem(kind, states, 20_000)
    own, [answer] = timed(lambda: spec.solve(log=log, data=start, ask="fit"), 2)
    other, model = timed(lambda: peer(start).fit(log.to_numpy()), 2)
    lead = answer.log_likelihood - model.score(log.to_numpy())
    return row(f"fitting {states} {kind} states to 20,000 rows", own, other, f"{lead:+.3f}")


def posterior(states: int, sequences: int) -> str:
    spec, log, consts = problem("Gaussian", states, 100_000, 'sequence: "run",' * (sequences > 1))
    log["run"], model, lengths = (
        log.index // (len(log) // sequences),
        peer(consts),
        [len(log) // sequences] * sequences,
    )
    own, ours = timed(lambda: spec.solve(log=log, data=consts, ask="probabilities")[0].to_frame(), 7)
    other, theirs = timed(lambda: pd.DataFrame(model.predict_proba(log[["x"]].to_numpy(), lengths)), 7)
    if np.abs(ours.to_numpy() - theirs.to_numpy()).max() > 1e-9:
        sys.exit("the probabilities differ from hmmlearn's")
    parted = f" in {sequences:,} sequences" * (sequences > 1)
    return row(f"probabilities of {states} states for 100,000 rows{parted}", own, other)


def rows() -> Iterator[str]:
    yield "| workload | time | hmmlearn | ratio | lead in log likelihood |\n|---|--:|--:|--:|--:|"
    yield from (fit(kind, states) for kind in KINDS for states in (2, 3, 5, 10))
    yield from (posterior(states, sequences) for states, sequences in ((2, 1), (5, 1), (2, 2000), (5, 2000)))


if __name__ == "__main__":
    with threadpool_limits(1):
        for line in rows():
            print(line, flush=True)
