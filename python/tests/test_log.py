"""The forms of `log`, and probabilities."""

import math

import numpy as np
import pandas as pd
import pytest

import engine_solver as engine

FORMS = {
    "frame": lambda frame: frame,
    "nullable": lambda frame: frame.convert_dtypes(),
    "named index": lambda frame: frame.set_index("time"),
    "unnamed index": lambda frame: frame.set_index("time").rename_axis(None),
    "time zone": lambda frame: frame.assign(time=frame.time.dt.tz_localize("UTC")),
    "categories": lambda frame: frame.astype({"flow": "category"}),
    "dicts": lambda frame: frame.to_dict("records"),
    "named tuples": lambda frame: frame.itertuples(),
    "columns": lambda frame: frame.to_dict("list"),
    "structured array": lambda frame: frame.to_records(index=False),
    "plain array": lambda frame: frame[["watts", "flow", "time"]].to_numpy(),
    "bytes": lambda frame: frame.to_csv().encode(),
}
COIN = """(problem: "model", cases: [(ask: Probabilities)], rules: (
    state: { "bent": "bool" }, moves: [(name: "toss")],
    readings: { "heads": (type: "0..=1", chance: "if !bent { 0.5 } else if heads == 1 { 0.9 } else { 0.1 }") },
))"""


@pytest.fixture
def frame(root):
    return pd.read_csv(root / "specs/pump.csv", parse_dates=["time"])


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_a_log_is_read_as_its_file_is(example, frame, form):
    pump = example("pump")
    assert pump.solve(log=FORMS[form](frame))[0].probabilities == pump.solve()[0].probabilities


@pytest.mark.parametrize("log", [[1, None, 1], np.array([1, np.nan, 1]), pd.Series([1, None, 1])])
def test_a_lone_reading_needs_no_name_and_follows_bayes(log):
    [answer] = engine.loads(COIN).solve(log=log)
    assert answer.log_likelihood == pytest.approx(math.log((0.81 + 0.25) / 2))
    assert answer.probabilities["bent=true"] == pytest.approx([0.81 / (0.81 + 0.25)] * 3)


def test_probabilities_make_a_frame_that_agrees_with_the_json(example, frame):
    [answer] = example("pump").solve()
    chances = pd.DataFrame(answer.probabilities)
    assert chances.shape == (len(frame), 3)
    for (_, row), look in zip(chances.iterrows(), answer.looks, strict=True):
        assert list(row[look["states"]]) == look["probabilities"]
    assert example("pump").solve(ask="likeliest")[0].states[100] == chances.loc[100].idxmax()


def test_a_bad_cell_is_placed_at_its_row_and_column(example, frame):
    frame.loc[6, "flow"] = "maybe"
    with pytest.raises(engine.SpecError, match="maybe") as raised:
        example("pump").solve(log=frame)
    assert (raised.value.file, raised.value.line, raised.value.column) == ("<log>", 7, 3)


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ([], "no rows"),
        ({"tails": [1]}, "no column supplies `heads`"),
        ({"heads": [1, 0], "other": [1]}, "`other` has 1 row"),
        ({"heads": 1}, "not a column"),
        ({"heads": pd.Series([1, 0]), "other": pd.Series([1, 0], [1, 0])}, "different indexes"),
        ([[1, 0]], "2 unnamed columns"),
        ([[1], [1, 0]], "row 2 has length 2"),
        ([{"heads": 1}, [1]], "some rows are dicts"),
        ([pd.DataFrame({"heads": [1]}), [1]], "a list of frames"),
        ([0.5], "0.5"),
        ([10**5000], "an int of"),
        (["\ud800"], "<log>:1:1"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_bad_log_is_refused(log, message):
    with pytest.raises(engine.SpecError, match=message):
        engine.loads(COIN).solve(log=log)


def test_a_log_needs_no_case_and_leaves_the_spec_alone():
    coin = engine.loads(COIN.replace("cases: [(ask: Probabilities)]", "ask: Probabilities"))
    for log, likelihood in [([1, 1], 0.53), ([0], 0.3)]:
        assert coin.solve(log=log)[0].log_likelihood == pytest.approx(math.log(likelihood))
    with pytest.raises(engine.SpecError, match="no cases"):
        coin.solve()


def test_a_changed_spec_keeps_the_log_that_it_was_loaded_with(root, tmp_path):
    text = (root / "specs/pump.ron").read_text().replace("rules: (", 'rules: (consts: { "spare": "0" },')
    (tmp_path / "pump.ron").write_text(text)
    (tmp_path / "pump.csv").write_bytes((root / "specs/pump.csv").read_bytes())
    pump = engine.load(tmp_path / "pump.ron")
    (tmp_path / "pump.csv").unlink()
    assert pump.solve(consts={"spare": 1})[0].log_likelihood == pytest.approx(-962.6801)
