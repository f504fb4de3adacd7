"""A failure of the model is an error, never an answer."""

import asyncio
import json
import time

import pytest
from quiz.scripted import VOTES, model_at, no_real_model, numbered, prediction, reply, simulate  # noqa: F401

from practicum import Simulator
from practicum.quiz import (
    AgenticOrchestrator,
    DistractorAgent,
    InvalidValue,
    Model,
    ModelNeeded,
    ModelRefused,
    ModelUnavailable,
    StudentModelAgent,
    UnusableReply,
    simulate_quiz,
)


def fault(status, **fields):
    return {"fault": {"status": status, "retry_after": 0.01} | fields}


def ask(simulator, question=VOTES, key="B", grade=8, archetype="average_student", **options):
    agents = AgenticOrchestrator(simulator.api_key, simulator.base_url, **options)
    return asyncio.run(agents.simulate(question, key, grade, archetype))


def without(field):
    return json.dumps({name: value for name, value in prediction().items() if name != field})


def test_a_refused_key_is_an_error_and_is_not_retried():
    with Simulator([fault(401, message="Bad key simulated-key")] * 20) as sim:
        with pytest.raises(ModelRefused, match=r"401.*OPENAI_API_KEY") as raised:
            simulate(numbered(20), model=model_at(sim, concurrency=1))
        assert len(sim.requests) == 1
    assert sim.api_key not in str(raised.value)


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_lasting_fault_is_an_error(status):
    with Simulator([fault(status)] * 9) as sim:
        with pytest.raises(ModelUnavailable, match=str(status)):
            ask(sim)
        assert len(sim.requests) == 4


def test_a_passing_fault_is_waited_out():
    with Simulator([fault(429, retry_after=0.2), fault(500), reply()]) as sim:
        start = time.monotonic()
        run = simulate(numbered(1), model=model_at(sim))
    assert time.monotonic() - start >= 0.2
    assert (run.usage.calls, run.questions[0].source) == (3, "model")


def test_an_outage_is_not_hammered():
    with Simulator([fault(500)] * 100) as sim:
        with pytest.raises(ModelUnavailable):
            simulate(numbered(100), model=model_at(sim, retries=0, concurrency=2))
        assert len(sim.requests) <= 10


def test_a_stalled_or_stopped_server_is_an_error():
    with (
        Simulator([{"fault": {"kind": "stall", "seconds": 2}}]) as sim,
        pytest.raises(ModelUnavailable, match="no reply within"),
    ):
        ask(sim, timeout=0.1, retries=0)
    with pytest.raises(ModelUnavailable, match="could not be reached"):
        ask(sim, retries=0)


def test_with_no_key_every_agent_says_what_is_needed():
    calls = (
        lambda: AgenticOrchestrator().simulate(VOTES, "B", 5, "class_clown"),
        lambda: DistractorAgent().analyze(VOTES, "B"),
        lambda: StudentModelAgent().model_student(VOTES, 5, "class_clown"),
    )
    for call in calls:
        with pytest.raises(ModelNeeded, match=r"OPENAI_API_KEY.*difficulty.*offline"):
            asyncio.run(call())


@pytest.mark.parametrize("address", ["localhost:8080", "ftp://127.0.0.1/v1", "http://"])
def test_a_malformed_address_is_named(address):
    with pytest.raises(ModelRefused, match="not a web address"):
        simulate(numbered(1), model=Model(base_url=address))


@pytest.mark.parametrize(
    "text",
    [
        f"Here it is:\n```json\n{reply()}\n```\nHope that helps {{you}}.",
        f'<think>Perhaps {{"grades": 1}} or {reply([99] * 6)}</think>\n{reply()}',
        f'The form is {{"A": ...}}, so: {reply()}',
        reply(names="abcd"),
        reply(names=["A) 218", "B) 270", "C) 300", "D) 435"]),
        reply(names=VOTES["options"]),
        reply(familiarity="0.7"),
    ],
    ids=["fenced", "think", "aside", "lower", "labelled", "texts", "quoted"],
)
def test_an_untidy_reply_is_read(text):
    with Simulator([text]) as sim:
        analysis = ask(sim).distractor_analysis
    assert analysis.shares_by_grade[8] == pytest.approx((0.09, 0.55, 0.045, 0.315))


UNUSABLE = {
    "no JSON": "I think the answer is B.",
    "cut short": reply()[:-40],
    "`grades`": without("grades"),
    "'Z'": reply(names="ABCZ"),
    "familiarity": reply(familiarity=90),
    "add up to": reply().replace('"B": 55', '"B": 5'),
    "once": reply(names=["A", "a", "C", "D"]),
    "no misconception": reply().replace('"Picks a round number"', "null"),
    "<= 100|>= 0": reply().replace('"B": 55', '"B": NaN'),
}


@pytest.mark.parametrize("complaint", UNUSABLE)
def test_an_unusable_reply_is_asked_for_again_and_then_is_an_error(complaint):
    with Simulator([UNUSABLE[complaint]] * 4 + [reply()]) as sim:
        with pytest.raises(UnusableReply, match=complaint):
            ask(sim)
        assert len(sim.requests) == 3
        assert ask(sim).source == "model"  # nothing unusable was cached
        assert "cannot be used" in sim.requests[-1].messages[-1].content


@pytest.mark.parametrize(
    ("mistake", "suggestion"),
    [
        ({"key": "F"}, "A to D"),
        ({"question": {"text": "Why?"}}, "2 to 26"),
        ({"grade": 99}, "1 to 12"),
        ({"archetype": "clas_clown"}, "Did you mean 'class_clown'"),
    ],
)
def test_bad_input_is_refused_before_any_call(mistake, suggestion):
    with Simulator([reply()]) as sim:
        with pytest.raises(InvalidValue, match=suggestion):
            ask(sim, **mistake)
        assert not sim.requests


def test_a_field_that_the_server_refuses_is_left_out():
    refusal = {"fault": {"status": 400, "message": "response_format is not supported"}}
    with Simulator([refusal, reply(), reply()]) as sim:
        simulate(numbered(2), model=model_at(sim, concurrency=1))
        assert ["response_format" in request.body for request in sim.requests] == [
            True,
            False,
            False,
        ]


def test_finished_questions_are_kept_and_only_the_failed_one_is_asked_again():
    with Simulator([reply(), *[fault(500)] * 4, reply(), reply()]) as sim:
        first = simulate(numbered(3), model=model_at(sim, concurrency=1))
        second = simulate(numbered(3), model=model_at(sim))
    assert [(q.question.id, q.number) for q in first.questions] == [("q0", 1), ("q2", 3)]
    assert [(f.question.id, "500" in f.error) for f in first.failed] == [("q1", True)]
    assert {len(student.choices) for student in first.students} == {2}
    assert (second.usage.calls, second.usage.cached, second.failed) == (1, 2, ())


def test_a_large_class_takes_one_call_a_question_and_a_rerun_none():
    with Simulator([reply()] * 50) as sim:
        first = simulate(numbered(50), 1000, model=model_at(sim))
        again = simulate(numbered(50), 1000, model=model_at(sim))
        other_class = simulate(numbered(50), 7, grade=3, seed=9, model=model_at(sim))
        assert len(sim.requests) == first.usage.calls == 50
    assert first.usage.prompt_tokens > 0 < first.usage.completion_tokens
    assert (again.usage.calls, again.usage.cached, other_class.usage.calls) == (0, 50, 0)
    assert again.students == first.students


def test_another_model_or_a_damaged_cache_means_asking_again(tmp_path):
    with Simulator([reply()] * 3) as sim:
        simulate(numbered(1), model=model_at(sim))
        assert simulate(numbered(1), model=model_at(sim, name="other")).usage.calls == 1
        for file in tmp_path.rglob("*.json"):
            file.write_text('{"format_version": 1, "reply": "{')
        assert simulate(numbered(1), model=model_at(sim)).usage.calls == 1


def test_overlapping_calls_about_one_question_share_a_request():
    async def thirty(agents):
        return await asyncio.gather(
            *(agents.simulate(VOTES, "B", 8, "esl_student") for _ in range(30))
        )

    with Simulator([reply()]) as sim:
        results = asyncio.run(thirty(AgenticOrchestrator("key", sim.base_url, seed=1, cache=False)))
        assert len(sim.requests) == 1
    assert len({result.selected for result in results}) > 1


def test_requests_wait_for_a_free_slot():
    async def requests_after_a_while(sim):
        run = asyncio.create_task(simulate_quiz(numbered(9), model=model_at(sim, concurrency=3)))
        while len(sim.requests) < 3:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.1)
        run.cancel()
        return len(sim.requests)

    with Simulator([{"fault": {"kind": "stall", "seconds": 20}}] * 9) as sim:
        assert asyncio.run(asyncio.wait_for(requests_after_a_while(sim), 10)) == 3


@pytest.mark.parametrize("percent", [(0, 0, 0, 0), (0, 1, 0, 0), (50, 50, 50, 50)])
def test_shares_that_do_not_add_up_are_never_rescaled(percent):
    answer = prediction()
    answer["grades"]["6"]["percent"] = dict(zip("ABCD", percent, strict=True))
    with Simulator([json.dumps(answer)] * 3) as sim, pytest.raises(UnusableReply, match="add up"):
        simulate(numbered(1), model=model_at(sim))


def test_a_placeholder_copied_from_the_instructions_is_no_misconception():
    copied = reply().replace("Picks a round number", "...")
    with Simulator([copied] * 3) as sim, pytest.raises(UnusableReply, match="C has no miscon"):
        simulate(numbered(1), model=model_at(sim))
