"""Bad input, and what is said of it."""

import pytest

import engine_solver as engine


def test_a_fault_in_a_spec_has_its_place_and_its_fix(tmp_path):
    path = tmp_path / "a.ron"
    path.write_text('(\n  problem: "modl")')
    with pytest.raises(engine.SpecError) as raised:
        engine.load(path)
    assert (raised.value.file, raised.value.line, raised.value.column) == (str(path), 2, 12)
    assert str(raised.value) == f"{path}:2:12: unknown problem `modl`\n  help: did you mean `model`?"


@pytest.mark.parametrize("text", ["", "(", b"\xff\x00", "\ud800", "(rules: " + "[" * 100_000], ids=range(5))
def test_what_is_no_spec_is_refused(text):
    with pytest.raises(engine.SpecError):
        engine.loads(text)


def test_a_bad_case_raises_with_the_other_answers(knapsack):
    with pytest.raises(engine.SpecError, match="did you mean `room`") as raised:
        knapsack.solve(data=[{"room": 3}, {"rooom": 4}])
    assert (raised.value.file, raised.value.line, raised.value.answers[0].cost) == ("<data>", 2, 4)


def test_a_missing_input_matters_only_to_a_call_that_needs_it():
    spec = engine.loads('(problem: "calendar", input: "no such file")')
    with pytest.raises(engine.SpecError, match="<spec>:1:30: cannot read no such file"):
        spec.solve()
    assert spec.check(data=b"1\n1 2\n8 lis 2008\n") == 1


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"timelimit": 1}, TypeError, "did you mean `time_limit`"),
        ({"steps": 1}, TypeError, "no keyword `steps`"),
        ({"ask": "cont"}, engine.SpecError, "did you mean `count`"),
        ({"ask": "probabilities"}, engine.SpecError, "Probabilities"),
        ({"best": 0}, engine.SpecError, "`best` must be from 1"),
        ({"best": True}, TypeError, "`best` must be an int"),
        ({"seed": 2**64}, engine.SpecError, "`seed` must be from 0"),
        ({"case": 2}, engine.SpecError, "no case 2"),
        ({"shard": (3, 2)}, engine.SpecError, "no shard 3 of 2"),
        ({"time_limit": float("nan")}, engine.SpecError, "positive number"),
        ({"time_limit": "5"}, TypeError, "number of seconds"),
        ({"max_memory": "much"}, engine.SpecError, "512M"),
        ({"witness": "no"}, TypeError, "a bool"),
        ({"callback": 1}, TypeError, "a function"),
        ({"consts": {"rooom": 1}}, engine.SpecError, "did you mean `room`"),
        ({"log": [{"a": 1}]}, engine.SpecError, "reads no logs"),
    ],
)
def test_a_bad_keyword_is_named(knapsack, keywords, error, message):
    with pytest.raises(error, match=message):
        knapsack.solve(**keywords)


def test_advice_names_keywords_but_quotes_stay_as_they_are():
    with pytest.raises(engine.SpecError, match="or pass `data`$"):
        engine.loads('(problem: "calendar")').solve()
    with pytest.raises(engine.SpecError, match="unknown problem `a --seed`"):
        engine.loads('(problem: "a --seed")')


def test_a_limit_is_unknown_to_solve_and_an_error_to_other_calls(endless):
    [answer] = endless.solve(case=2, work_limit=100_000)
    assert (answer.status, answer.cost, answer.error.help) == ("unknown", None, "raise `work_limit`")
    assert answer.bound > 0
    with pytest.raises(engine.LimitError, match="work limit"):
        endless.report(case=2, work_limit=100_000)


@pytest.mark.skipif(not hasattr(engine._native, "panic"), reason="only a debug build can be made to panic")
def test_a_panic_is_an_ordinary_exception_and_leaves_specs_usable(knapsack):
    with pytest.raises(RuntimeError, match="the engine panicked, which is its own fault: no way"):
        engine._native.panic("no way")
    assert knapsack.solve()[0].status == "solved"
