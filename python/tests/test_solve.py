"""Questions, their keywords and their answers."""

import subprocess
import sys

import pytest

import engine_solver as engine


def test_an_answer_has_the_commands_json_and_text(example):
    spec = example("clock")
    [answer] = spec.solve(ask="count", time_limit=60)
    assert (answer.status, answer.count, str(answer), answer.cost) == ("solved", 5, "5", None)
    head = {"spec": spec.name, "problem": "clock", "case": 1, "name": "morning bus"}
    assert answer.json == {**head, "status": "solved", "answer": {"count": "5"}}


def test_a_count_may_have_more_digits_than_int_reads():
    rules = '(state: {"x": "0..10"}, moves: [(name: "to", each: {"y": "0..10"}, set: {"x": "y"})])'
    spec = engine.loads(f'(problem: "model", rules: {rules}, cases: [(ask: Count, steps: 5000)])')
    assert spec.solve()[0].count == 10**5001


def test_optima_are_ranked_and_verified(knapsack):
    [answer] = knapsack.solve(best=3, witness=True)
    assert (answer.cost, answer.bound, answer.values) == (11, 11, {"take": [True, False, True]})
    assert [it["cost"] for it in answer.ranked] == [11, 9, 7]
    assert knapsack.verify(answer)

    forged = knapsack.verify({"case": 1, "status": "solved", "witness": {"take": [True] * 3}})
    assert not forged and "fits" in forged.broken[0].message


def test_lists_samples_and_candidates(knapsack):
    [listing] = knapsack.solve(ask="list")
    assert (len(listing.listed), listing.complete) == (6, True)
    first, again, other = (knapsack.solve(ask="sample", samples=9, seed=it)[0].samples for it in (0, 0, 1))
    assert len(first) == 9 and first == again != other
    look = knapsack.solve(ask="candidates", shares=True)[0].looks[0]
    assert (look["name"], look["shares"]) == ("take[0]", pytest.approx([0.5, 0.5]))


def test_cases_are_chosen_and_stay_in_order(knapsack):
    data = [{"room": room} for room in range(13)]
    answers = knapsack.solve(data=data, threads=3)
    assert [it.cost for it in answers] == [0, 0, 0, 4, 5, 7, 7, 9, 11, 12, 12, 12, 16]
    assert knapsack.solve(data=data, shard=(2, 5)) == answers[1::5]
    assert knapsack.solve(data=data, case=4) == [answers[3]]


@pytest.mark.parametrize(
    "keywords",
    [{"restarts": 1}, {"samples": 2}, {"shares": True}, {"grid": True}, {"search": "beam"}],
    ids=lambda it: next(iter(it)),
)
def test_an_idle_keyword_warns_the_caller(knapsack, keywords):
    with pytest.warns(engine.SpecWarning, match=f"`{next(iter(keywords))}` has no effect") as heard:
        knapsack.solve(**keywords)
    assert [it.filename for it in heard] == [__file__]


def test_numpy_and_pandas_are_not_needed(root):
    script = """
import sys
sys.modules.update(numpy=None, pandas=None)
import engine_solver as engine
towns = engine.load("specs/model-tour.ron").solve(ask="minimize", data={"km": [[0, 1], [2, 0]]})
pump = engine.load("specs/pump.ron").solve(log=[{"time": "2026-03-02 06:00", "watts": 5, "flow": "no"}])
print(towns[0].cost, round(pump[0].probabilities["pump=off"][0], 2))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True) == "3 1.0\n"


def test_a_limit_leaves_the_values_of_the_best_plan_so_far():
    pigeons = engine.loads("""(problem: "constraints", ask: Minimize, cases: [()], rules: (
        vars: { "hole": "[0..20; 13]" }, cost: "max(hole)",
        constraints: [(name: "apart", each: { "a": "0..13", "b": "0..a" },
                       holds: "hole[a] * hole[a] != hole[b] * hole[b]")]))""")
    [answer] = pigeons.solve(work_limit=3_000_000)
    assert (answer.status, answer.cost) == ("unknown", None)
    assert len(set(answer.values["hole"])) == 13
    assert answer.bound <= max(answer.values["hole"]) == answer.best["cost"]
    assert pigeons.verify(answer)
    [answer] = pigeons.solve(ask="list", samples=1_000_000, work_limit=3_000_000)
    assert answer.status == "unknown" and len(answer.listed) > 1 and answer.complete is False
