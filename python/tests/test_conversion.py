"""Times and files as Python holds them, and the limits while data is converted."""

import itertools
import pickle
import tempfile
import threading
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import engine_solver as engine


def counter(clock="", reading=""):
    return engine.loads(f"""(problem: "model", ask: Likeliest, rules: (
        state: {{ "n": "0..=100" }}, start: {{ "n": "0" }}, moves: [(name: "tick", set: {{ "n": "n + 1" }})],
        readings: {{ "v": (type: "real", chance: "normal(v, 0, 1)", {reading}) }},
        clock: (column: "t", move: "1 h", {clock}),
    ))""")


def moves(spec, log):
    return [int(state[2:]) for state in spec.solve(log=log)[0].states]


HOURS = pd.to_datetime(["2026-03-29 00:00", "2026-03-29 01:00", "2026-03-29 04:00"])


@pytest.mark.parametrize(
    "times",
    [
        HOURS,
        HOURS.to_period("h"),
        HOURS.as_unit("s").tz_localize("UTC").tz_convert("Europe/Berlin"),
        HOURS - HOURS[0],
        pd.Index(HOURS.to_pydatetime(), dtype=object),
    ],
)
def test_times_that_python_has_parsed_need_no_format_and_ignore_one(times):
    frame = pd.DataFrame({"v": [0.5, None, 1]}, times)
    named = frame.rename_axis("t")
    for log in (frame, named, named.reset_index(), named.reset_index().to_dict("records")):
        assert moves(counter(), log) == moves(counter('format: "%d/%m/%Y"'), log) == [0, 1, 4]


def test_a_zone_serves_naive_times_and_integers_may_be_dates():
    assert moves(counter('zone: "Europe/Berlin"'), {"t": HOURS, "v": [0, 0, 0]}) == [0, 1, 3]
    assert moves(counter(), {"t": HOURS.to_numpy().astype("datetime64[h]"), "v": [0, 0, 0]}) == [0, 1, 4]
    log = pd.DataFrame({"t": [2026013123, 2026020100], "v": 0})
    with pytest.raises(engine.SpecError, match="%Y%m%d%H"):
        moves(counter(), log)
    assert moves(counter('format: "%Y%m%d%H"'), log) == [0, 1]


@pytest.mark.parametrize("cells", [[1.125, None], np.float32([1.125, np.nan]), ["1,125", ""]])
def test_a_decimal_mark_is_only_for_text(cells):
    log = {"t": [datetime(2026, 1, 1) + timedelta(hours=it) for it in (0, 1)], "v": cells}
    [answer] = counter(reading='decimal_mark: ","').solve(log=log)
    assert answer.log_probability == pytest.approx(-(1.125**2 + np.log(2 * np.pi)) / 2)


def test_a_long_column_is_whole_across_its_chunks():
    spec = engine.loads("""(problem: "model", ask: Likeliest, rules: (state: { "s": "0..1" }, moves: [(name: "stay")],
        readings: { "v": (type: "real", chance: "normal(v, 0, 1)") }))""")
    values = np.arange(140_000) % 7
    expected = -(values**2 + np.log(2 * np.pi)).sum() / 2
    for cells in (values, values.tolist(), pd.array(values, "Int64"), values.astype(str)):
        assert spec.solve(log={"v": cells})[0].log_probability == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("make", [tempfile.NamedTemporaryFile, tempfile.SpooledTemporaryFile])
@pytest.mark.parametrize("mode", ["w+b", "w+"])
def test_a_temporary_file_is_read_even_if_it_was_just_written(make, mode):
    text = "t,v\n06:00,1\n08:00,2\n"
    with make(mode=mode) as file:
        file.write(text.encode() if "b" in mode else text)
        assert moves(counter(), file) == [0, 2]
        file.seek(0)
        assert moves(counter(), file) == [0, 2]


@pytest.mark.parametrize(
    ("limit", "words"),
    [({"time_limit": 0.05}, "time limit of 0.05 s"), ({"max_memory": "1M"}, "memory limit")],
)
def test_endless_data_ends_at_a_limit(example, knapsack, limit, words):
    [of_log] = example("pump").solve(log=itertools.repeat({"time": 0}), **limit)
    [of_consts] = knapsack.solve(consts={"weight": itertools.repeat(1)}, **limit)
    for answer in (of_log, of_consts, pickle.loads(pickle.dumps(of_log))):
        assert answer.status == "unknown"
        assert words in answer.error.message
        with pytest.raises(engine.LimitError):
            answer.picture()
    with pytest.raises(engine.LimitError):
        knapsack.check(data={"weight": itertools.repeat(1)}, **limit)


def test_only_the_case_whose_data_is_too_large_is_unknown(knapsack):
    huge = np.broadcast_to(1, (100_000, 100_000))
    answers = knapsack.solve(
        data=[{"room": 3}, {"name": "huge", "weight": huge}, {"room": 4}], max_memory="50M"
    )
    assert [(it.name, it.status, it.cost) for it in answers] == [
        (None, "solved", 4),
        ("huge", "unknown", None),
        (None, "solved", 5),
    ]
    with pytest.raises(engine.SpecError, match="limit"):
        knapsack.solve(data={"weight": np.broadcast_to(1, (2100, 2100))})


def test_a_stop_ends_the_conversion(example):
    stop = threading.Event()
    rows = (stop.set() or {"time": 0} for _ in itertools.count())
    assert all(it.status == "unknown" for it in example("pump").solve(log=rows, stop=stop))


def test_columns_that_are_not_read_take_no_memory():
    log = {"t": [0, 3600], "v": [0, 0], "notes": ["x" * 20_000_000] * 2}
    assert counter().solve(log=log, max_memory="16M")[0].states == ["n=0", "n=1"]
