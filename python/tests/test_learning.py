import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import engine_solver as engine

SPECS = Path(__file__).parents[2] / "specs"
LEVELS = """(problem: "model", rules: (
    consts: { "mean": "[-1, 4]", "sd": "2", "flip": "0.3" }, fit: { "mean": "real", "sd": "positive", "flip": "chance" },
    state: { "s": "0..2" }, %s
    moves: [(name: "stay", chance: "1 - flip"), (name: "flip", set: { "s": "1 - s" }, chance: "flip")],
    readings: { "x": (type: "real", chance: "normal(x, mean[s], sd)") },
))"""


def frames(count, rows):
    rng = np.random.default_rng(1)
    states = np.cumsum(rng.random((count, rows)) < 0.1, axis=1) % 2
    return [pd.DataFrame({"x": 3.0 * it + rng.normal(size=rows)}) for it in states]


def test_fitted_constants_serve_as_data_and_as_consts():
    spec, [log] = engine.loads(LEVELS % ""), frames(1, 500)
    [fitted] = spec.solve(log=log, ask="fit", restarts=1)
    assert fitted.converged and abs(fitted.consts["mean"][1] - 3) < 4 * fitted.errors["mean"][1]
    for keyword in ("data", "consts"):
        [again] = spec.solve(log=log, ask="probabilities", **{keyword: fitted.consts})
        assert again.log_likelihood == pytest.approx(fitted.log_likelihood)


def test_a_list_of_frames_is_a_frame_with_a_column_of_sequences():
    logs = frames(3, 40)
    [listed] = engine.loads(LEVELS % "").solve(log=logs, ask="probabilities")
    mixed = pd.concat([it.assign(run=number) for number, it in enumerate(logs, 1)]).sort_index(kind="stable")
    [parted] = engine.loads(LEVELS % 'sequence: "run",').solve(log=mixed, ask="probabilities")
    assert listed.log_likelihood == pytest.approx(parted.log_likelihood)
    assert listed.looks[40:80] == parted.looks[1::3] and listed.looks[40]["sequence"] == "2"
    assert parted.to_frame().equals(pd.DataFrame(parted.probabilities))
    restored = pickle.loads(pickle.dumps(parted))
    assert restored == parted and restored.probabilities == parted.probabilities


def test_a_follower_ends_where_the_whole_log_does():
    spec, log = engine.load(SPECS / "pump.ron"), pd.read_csv(SPECS / "pump.csv", parse_dates=["time"])
    follower, [whole] = spec.follow(ahead=2), spec.solve(log=log, ahead=2)
    with pytest.raises(engine.SpecError, match="`much` is not a number"):
        follower.push({"time": log.time[0], "watts": "much"})
    known = [follower.push(row) for row in log.itertuples()]
    assert known[-1]["probabilities"] == pytest.approx(whole.looks[-1]["probabilities"])
    assert known[-1]["forecast"][1]["expected"] == pytest.approx(whole.forecast[1]["expected"])
    assert sum(it["surprise"] or 0 for it in known) == pytest.approx(-whole.log_likelihood)
