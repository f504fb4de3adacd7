"""A slip that would leave a check always failing, or never, is an error with its line."""

import pytest

from practicum.scenario.load import parse_scenario
from practicum.support.errors import InvalidFile

LAB = """\
schema_version: 2
tools:
  refund:
    parameters: {type: object, properties: {order: {type: integer}}, required: [order]}
    cases: [{arguments: {order: 0}, error: No such order.}]
    result: Done.
synonyms: [[dog, puppy]]
steps:
  - user: Refund order 7.
    threads:
      one: {when: {system: [clerk]}, reply: Yes.}
      two: {when: {system: [boss]}, reply: No., expect: {never_sends: [pin]}}
    expect: {runs: [refund], never_runs: [{tool: refund, arguments: {order: 8}}]}
"""
SLIPS = [
    ("{order: {type: integer}}", "{order: integer}", 4, "has no schema"),
    ("{order: {type: integer}}", "[order]", 4, "a name and a schema"),
    ("required: [order]", "required: order", 4, "Expected a list"),
    ("type: integer", "type: int", 4, "not a JSON type"),
    ("required: [order]", "required: [ordr]", 4, "named 'ordr'"),
    ("result: Done.", "result: '{{ arguments.id }}'", 6, "named 'id'"),
    ("{order: 0}", "{oder: 0}", 5, "named 'oder'"),
    ("puppy", "young dog", 7, "single word"),
    ("puppy", "DOG", 7, "also used"),
    ("reply: Yes.", "reply: {text: a, json: 1}", 11, "both text and json"),
    ("reply: Yes.", "reply: {arguments: {order: 7}}", 11, "makes no call"),
    ("reply: Yes.", "reply: {text: a, otherwise: b}", 11, "needs a condition"),
    ("one: {when", "main: {when", 11, "is kept for"),
    ("{system: [boss]}", "{regex: '('}", 12, "cannot be read"),
    ("{runs: [refund]", "{together: [one], runs: [refund]", 13, "only one thread"),
    ("[boss]", "[clerk]", 12, "never reached"),
    ("[pin]", "true", 12, "takes phrases"),
    ("[pin]", '[" "]', 12, "blank"),
    ("{order: 8}", "{id: 8}", 13, "named 'id'"),
    ("arguments: {order: 8}", "times: 2", 13, "no `times`"),
    ("{tool: refund, arguments: {order: 8}}", "refund", 13, "under both"),
]


@pytest.mark.parametrize(("old", "new", "line", "words"), SLIPS)
def test_a_slip_is_named(old, new, line, words):
    assert parse_scenario(LAB, "lab").warnings == ()
    with pytest.raises(InvalidFile) as caught:
        parse_scenario(LAB.replace(old, new), "lab")
    [problem] = caught.value.problems
    assert (problem.line, words in problem.message) == (line, True)
