"""Whatever a harness sends, marks are bounded, repeatable and explained."""

import json

from hypothesis import given
from hypothesis import strategies as st
from scripted_labs import EVERY_SKILL

from practicum.chat.request import ChatRequest, Message, Tool, ToolCall
from practicum.chat.text import normalise
from practicum.grading.checks.result import check
from practicum.grading.judge import judge
from practicum.grading.misconceptions import catalogue
from practicum.grading.plan import plan
from practicum.grading.scoring import marked
from practicum.grading.session import GradedSession
from practicum.grading.trace import PlayedStep
from practicum.runner.results import Ending, ProcessResult
from practicum.scenario.graph import Step
from practicum.scenario.load import parse_scenario
from practicum.scenario.phrases import Phrase

SCENARIO = parse_scenario(EVERY_SKILL, "lab.yaml")
STEPS = plan(SCENARIO)
messages = st.builds(
    Message,
    st.sampled_from(["system", "user", "assistant", "tool"]),
    st.sampled_from(["", "Summarise this.", "922", *(step.option.prompt for step in STEPS)]),
    st.sampled_from([(), (ToolCall("c", "add", "{"),)]),
    st.sampled_from([None, "c"]),
)
requests = st.builds(
    ChatRequest,
    st.just("chat"),
    st.just("m"),
    st.lists(messages, max_size=4),
    st.booleans(),
    st.sampled_from([(), (Tool("add"),)]),
    st.sampled_from(["auto", "none", "required"]),
)
endings = st.sampled_from(
    [Ending("completed"), Ending("failed", "KeyError", "x"), Ending("failed", "Timeout", "slow")]
)


def marks(traffic, ending):
    session = GradedSession(SCENARIO, [PlayedStep(step.id) for step in STEPS])
    for step, own in zip(STEPS, traffic, strict=True):
        session.give(step)
        for request in own:
            session.send(request)
    return [item.result() for item in judge(SCENARIO, session.finish(ProcessResult(ending))).steps]


def holds(text, phrase):
    return Phrase.of(phrase).found_in(normalise(text))


@given(st.tuples(*[st.lists(requests, max_size=3)] * len(STEPS)), endings)
def test_any_traffic_gets_sound_marks(traffic, ending):
    results = marks(traffic, ending)
    assert [item.checks for item in results] == [item.checks for item in marks(traffic, ending)]
    for result, own in zip(results, traffic, strict=True):
        assert 0 <= result.score <= (result.possible if own else 0)
        assert (result.status == "passed") == (result.score == result.possible)
        assert len({item.id for item in result.checks}) == len(result.checks)
        shown = {item.id for root, folded in result.failures() for item in (root, *folded)}
        assert {item.id for item in result.checks if not item.passed} <= shown
        assert set(result.misconceptions) <= set(catalogue())


@given(st.lists(st.booleans(), min_size=1, max_size=30), st.integers(1, 1000))
def test_each_check_is_worth_an_equal_share(passes, points):
    def score(outcomes):
        checks = [check(f"c{n}", "A check", passed, 1, 1) for n, passed in enumerate(outcomes)]
        return marked(Step("s", "S", points), checks).score

    assert abs(score(passes) - points * sum(passes) / len(passes)) < 1e-9
    assert score([*passes, False]) <= score(passes) <= score([*passes, True]) <= points


@given(st.integers(10, 10**8))
def test_a_number_counts_in_any_spelling_but_not_inside_another(number):
    for text in (f"{number}", f"It is {number:,}.", f"{number}.0", json.dumps([1, number])):
        assert holds(text, str(number))
    for text in (f"{number}0", f"1{number}", f"-{number}", f"{number}.5", f"{number + 1}"):
        assert not holds(text, str(number))
