"""Templates reach a lab's variables and nothing else."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from practicum.scenario.load import scenario_from_data
from practicum.support.errors import InvalidFile

VARIABLES = {
    "n": {"integer": [3, 3]},
    "word": {"value": "tea"},
    "book": {"choice": [{"title": "Kim", "items": [3, 1, 2]}]},
    "long": {"value": "{{ 'ab ' * 60000 }}"},
}


def reply(*templates):
    steps = [{"user": f"Hi {n}", "reply": {"json": text}} for n, text in enumerate(templates)]
    return scenario_from_data({"variables": VARIABLES, "steps": steps}).steps[0].entry.reply.text


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("{{ n * 2 + 1 }}", "7"),
        ("{{ n }} cups", '"3 cups"'),
        ("{{ word | upper ~ '!' }}", '"TEA!"'),
        ("{{ book.items | sort }}", "[1, 2, 3]"),
        ("{{ book.items | sum + book.items | max + book.items | first }}", "12"),
        ("{{ book.items | join('-') }}", '"3-1-2"'),
        ("{{ (n / 7) | round(2) }}", "0.43"),
        ("{% if n > 2 %}many{% else %}few{% endif %}", '"many"'),
        ("{% raw %}{{ n }}{% endraw %} {# kept #}", '"{{ n }} {# kept #}"'),
    ],
)
def test_ordinary_templates(template, value):
    assert reply(template) == value


@pytest.mark.parametrize(
    "template",
    [
        "{{ word.__class__ }}",
        "{{ word['__class__'] }}",
        "{{ word.upper }}",
        "{{ word.upper() }}",
        "{{ book.keys }}",
        "{{ word | attr('__class__') }}",
        "{{ [word] | sort(false, false, '__class__') }}",
        "{{ [word] | max(false, '__class__') }}",
        "{{ '%r' % word }}",
        "{{ self }}",
        "{{ lipsum }}",
        "{{ cycler.__init__.__globals__ }}",
        "{% include 'lab.yaml' %}",
        "{% import 'os' as os %}",
        "{% extends 'http://127.0.0.1:9/' %}",
    ],
)
def test_python_objects_files_and_the_network_are_out_of_reach(template):
    with pytest.raises(InvalidFile, match=r"template|variable"):
        reply(template)


@pytest.mark.parametrize(
    "templates",
    [
        ["{% for a in long %}{% for b in long %}{% endfor %}{% endfor %}"],
        ["{{ word * 10**12 }}"],
        ["{{ 9 ** 9 ** 9 ** 9 }}"],
        ["{{ [[word] * 9999] * 9999 }}"],
        ["{{ long | join(long) }}"],
        ["{{ ([[1]] * 90000) | sum(none, []) }}"],
        ["{{ (" + " ~ ".join(["long"] * 400) + ") | sort | length }}"],
        ["{{ " + "(" * 5000 + "n" + ")" * 5000 + " }}"],
        ["{{ long | title | title | length }}"] * 5000,
        ["{{ long }}"] * 5000,
    ],
    ids=range(10),
)
def test_a_runaway_is_refused(templates):
    with pytest.raises(InvalidFile, match=r"[Tt]emplate"):
        reply(*templates)


@given(st.integers(1, 10**6), st.integers(2, 500))
def test_a_seed_always_draws_the_same_value_and_seed_2_differs_from_seed_1(seed, count):
    lab = {"variables": {"n": {"integer": [1, count]}}, "steps": [{"user": "Hi", "reply": "Hi"}]}
    first, second, drawn, again = (
        scenario_from_data(lab, each).variables["n"] for each in (1, 2, seed, seed)
    )
    assert first != second
    assert 1 <= drawn == again <= count
