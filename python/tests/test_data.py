"""The forms of `data` and `consts`."""

import io

import numpy as np
import pandas as pd
import pytest

import engine_solver as engine

ITEMS = pd.DataFrame({"weight": [2, 6, 7], "worth": [1, 8, 10]})
KM = [[0, 2, 9], [1, 0, 6], [7, 3, 0]]


@pytest.mark.parametrize(
    "data",
    [
        ITEMS,
        [ITEMS],
        ITEMS.convert_dtypes(),
        ITEMS.to_dict("list"),
        ITEMS.to_records(index=False),
        dict(ITEMS.items()),
        {"weight": np.uint8([2, 6, 7]), "worth": (1, 8, np.int32(10))},
        {"weight": {2: 0, 6: 0, 7: 0}.keys(), "worth": {10, 8, 1}},
        b"weight = [2, 6, 7]; worth = [1, 8, 10];",
        io.StringIO('{"weight": [2, 6, 7], "worth": [1, 8, 10]}'),
    ],
)
def test_each_form_of_data_is_the_same_case(knapsack, data):
    assert [it.values for it in knapsack.solve(data=data)] == [{"take": [False, False, True]}]


@pytest.mark.parametrize("km", [KM, np.array(KM), pd.DataFrame(KM, list("abc"), list("abc"))])
def test_a_matrix_goes_by_rows(example, km):
    tour = example("model-tour")
    [answer] = tour.solve(ask="minimize", data={"km": km}, witness=True)
    assert (answer.cost, answer.witness["moves"][0]) == (13, "drive(to=2)")
    assert [it.cost for it in tour.solve(consts={"km": km})] == [13, 15]


def test_a_path_is_a_file_and_a_call_leaves_the_spec_alone(knapsack, tmp_path):
    path = tmp_path / "rooms.jsonl"
    path.write_text('{"name": "small", "room": 3}\n{"room": 4}\n')
    assert [(it.name, it.cost) for it in knapsack.solve(data=path)] == [("small", 4), (None, 5)]
    assert knapsack.solve(consts={"room": "3 * 4"})[0].cost == 16
    assert knapsack.solve()[0].cost == 11


GIVEN = [[3, 1, None], [1, None, None], [None, None, None]]


@pytest.mark.parametrize(
    "given", [GIVEN, np.array(GIVEN, float), np.ma.masked_equal([[3, 1, 0], [1, 0, 0], [0, 0, 0]], 0)]
)
def test_a_missing_value_hides_a_clue(latin, given):
    [answer] = latin.solve(data={"clues": {"given": given}})
    assert (answer.solutions, answer.values) == ("one", {"cell": [[3, 1, 2], [1, 2, 3], [2, 3, 1]]})


SHELF = pd.Series({"tent": 3, "food": 4, "stove": 5})


def test_labels_must_agree_within_a_case_and_with_consts_but_not_between_cases(knapsack):
    cases = [{"weight": it, "worth": it} for it in (SHELF, SHELF.sort_index())]
    assert [it.cost for it in knapsack.solve(data=cases)] == [8, 8]
    with pytest.raises(engine.SpecError, match=r"consts\['worth'\] and the index of data\[1\]\['weight'\]"):
        knapsack.solve(data=cases, consts={"worth": SHELF})


def nested_in_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"weight": [1, float("nan"), 3]}, r"data\['weight'\]\[1\] is missing"),
        ({"room": 2**63}, "64 bits"),
        ({"room": np.uint64(2**63)}, "64 bits"),
        ({"room": float("inf")}, "infinite"),
        ({"room": 1j}, "of type complex"),
        ({"weight": nested_in_itself()}, "nests past"),
        ({"weight": pd.Series([1, 2, 3], [2, 0, 1])}, "out of order"),
        ({"weight": SHELF, "worth": SHELF.sort_index()}, r"index of data\['weight'\] and the index of"),
        ({"weight": SHELF, "worth": SHELF.sort_index().to_frame().T}, r"and the columns of data\['worth'\]"),
        ({"weight": {1, None}}, "no order"),
        ({1: 2}, "no string"),
        ([], "no cases"),
        ([3], r"data\[0\] is a value of type int"),
    ],
)
def test_bad_data_is_refused_with_its_place(knapsack, data, message):
    with pytest.raises(engine.SpecError, match=message):
        knapsack.solve(data=data)
