"""Pictures, pages, and how a notebook shows them."""

from base64 import b64encode
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import engine_solver as engine

MARKUP = "</pre></iframe><script>alert('&')</script>"


def texts(svg):
    return [it.text for it in ElementTree.fromstring(svg).findall(".//{*}text")]


def tags(html):
    found, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.add(tag)
    parser.feed(html)
    return found


def test_an_answer_shows_as_its_own_solution(latin):
    [answer] = latin.solve()
    assert answer.picture() == answer._repr_svg_() == latin.picture(witness=True) != latin.picture()
    assert b64encode(answer.picture().encode()).decode() in answer._repr_html_()


def test_each_answer_draws_its_own_case_and_draw(latin):
    answers = latin.solve(ask="sample", data=[{"n": 2}, {"n": 3}], seed=3)
    for answer in answers:
        digits = [int(it) for it in texts(answer.picture()) if it.isdigit()]
        assert digits == [value for row in answer.samples[0]["cell"] for value in row]


@pytest.mark.parametrize("name", ["model", "model-jugs", "clock", "roster", "nonogram"])
def test_each_kind_of_witness_is_drawn(example, name):
    [answer] = example(name).solve(case=1, witness=True)
    assert answer.picture() == example(name).picture(witness=True)


def test_an_answer_without_a_picture_shows_as_its_text(example):
    [answer] = example("model-clock").solve(ask="count", case=1)
    with pytest.raises(engine.SpecError, match="no picture"):
        answer.picture()
    assert answer._repr_svg_() is None and f"\n{answer.count}</pre>" in answer._repr_html_()


def test_a_users_text_stays_text():
    spec = engine.loads(f"""(problem: "constraints", cases: [(name: "{MARKUP}")], rules: (
        vars: {{ "x": "0..2" }}, constraints: [(name: "{MARKUP}", holds: "x == 1")]))""")
    answers = spec.solve()
    for shown in (answers, spec.why(var="x", state=0), spec.explain(), spec.picture()):
        assert set() < tags(shown._repr_html_()) <= {"img", "details", "summary", "code", "pre"}
    assert ElementTree.fromstring(answers[0]._repr_svg_()).find("{*}title").text == MARKUP
    assert tags(spec.report()._repr_html_()) == {"iframe"}


def test_a_long_list_shows_its_first_answers(knapsack):
    shown = knapsack.solve(data=[{}] * 12)._repr_html_()
    assert "case 10:" in shown and "case 11:" not in shown and "2 more" in shown


def test_a_report_is_saved_as_it_is(latin, tmp_path):
    report = latin.report()
    report.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text("utf-8") == report and "corner" in report


def test_a_limit_leaves_the_page_and_the_picture_of_the_best_plan():
    pigeons = engine.loads("""(problem: "constraints", cases: [(ask: Minimize)], rules: (
        vars: { "hole": "[0..20; 14]" }, cost: "max(hole)", constraints: [(name: "apart",
        each: { "a": "0..14", "b": "0..a" }, holds: "hole[a] * hole[a] != hole[b] * hole[b]")]))""")
    with pytest.warns(engine.SpecWarning, match="not proved"):
        assert "hole = [" in pigeons.report(work_limit=3_000_000)
    with pytest.warns(engine.SpecWarning, match="not proved"):
        assert "Not proved" in pigeons.picture(witness=True, work_limit=3_000_000)
