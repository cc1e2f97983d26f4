from datetime import date
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

import engine_solver as engine

JOBS = Path(__file__).parents[2] / "specs" / "jobs"


def test_a_table_is_a_frame_records_columns_or_a_file():
    ward, ill = engine.load(JOBS / "ward" / "roster.ron"), JOBS / "ward" / "ill.csv"
    frame = pd.read_csv(ill, parse_dates=["from", "to"])
    row = {"name": "Carmen", "from": date(2027, 3, 3), "to": "2027-03-04"}
    forms = [ill, frame, frame.set_index("name"), [row], frame.to_dict("list")]
    changes = [{"tables": {"absences": it}} for it in forms] + [{"data": {"absences": frame}}]
    for change in changes:
        reason = ward.why(var="shift[Carmen][2027-03-04]", state="early", **change)
        assert reason.because == ["leave(n=Carmen, d=2027-03-04)"]
    with pytest.raises(engine.SpecError, match="did you mean `Carmen`"):
        ward.check(tables={"absences": [row | {"name": "Carman"}]})


def test_money_is_a_decimal_and_a_grid_goes_by_its_labels():
    depots, heard = engine.load(JOBS / "sites" / "depots.ron"), []
    haulage = pd.read_csv(JOBS / "sites" / "haulage.csv", index_col=0).iloc[::-1, ::-1]
    [answer] = depots.solve(tables={"haulage": haulage}, callback=heard.append)
    assert answer.cost == answer.bound == heard[-1].incumbent == Decimal("3428.05")
    assert heard[-1].values == answer.values


def test_a_start_is_an_answer_its_values_or_frames():
    ward = engine.load(JOBS / "ward" / "roster.ron")
    [old] = ward.solve()
    frame = pd.DataFrame.from_dict(old.values["shift"], orient="index")
    for start in (old, old.values, {"shift": frame}):
        [new] = ward.solve(start=start, fewest_changes=True)
        assert (new.changes, new.values) == (0, old.values)


def test_priorities_are_a_list():
    heard = []
    assert engine.load(JOBS / "timetable" / "timetable.ron").solve(callback=heard.append)[0].cost == [12, 6]
    assert (heard[0].priority, heard[-1].priority) == (1, 2)


def test_a_date_is_a_constant():
    ward = engine.load(JOBS / "ward" / "roster.ron")
    [answer] = ward.solve(ask="satisfy", consts={"last": date(2027, 3, 15)})
    assert list(answer.values["shift"]["Ada"])[-1] == "2027-03-15"
