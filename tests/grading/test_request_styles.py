"""Requests that look like another conversation's, or like the same one's, and are not."""

import json
from contextlib import suppress
from itertools import product
from uuid import UUID

import pytest
from in_memory import Context, Failed, Graded, lab_of, result_for

from practicum.chat.request import Message
from practicum.grading.judge import marks
from practicum.grading.session import GradedSession
from practicum.grading.trace import PlayedStep
from practicum.runner.results import Ending, ProcessResult


def graded(lab, turn):
    """`turn` gives what to print for a prompt."""

    def program(context):
        for prompt in context.prompts():
            context.print(turn(context.chat, prompt))

    return Graded(lab, program)


def retried(send, tries=2):
    for attempt in range(tries - 1):
        with suppress(Failed, ValueError):
            return send(attempt)
    return send(tries - 1)


BUSY = "steps: [{user: Open?, expect: {max_requests: 2}, reply: [{fault: 503}, We are.]}]"
BROKEN = """steps: [{user: The fare?, reply: ['{"fare": 1', {json: {fare: 12}}]}]"""
IDS = [UUID(int=7**45), UUID(int=11**36)]
CHANGES = {
    "an id": lambda n: {"system": f"Trace {IDS[n]}"},
    "one word": lambda n: {"system": f"You are a helpful shop assistant. Be {['kind', 'dry'][n]}."},
    "a reminder": lambda n: {"system": "A shop." + " Reply with nothing but JSON!" * n},
    "a format": lambda n: {"schema": {} if n else None},
    "a model": lambda n: {"model": f"model-{n}", "stream": not n},
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_retry_may_change_its_settings(change):
    settings = CHANGES[change]

    def parsed(chat, prompt):
        return retried(lambda n: json.loads(chat(prompt, **settings(n)).content))

    assert graded(BUSY, lambda chat, p: retried(lambda n: chat(p, **settings(n)))).failed == {}
    assert graded(BROKEN, parsed).failed == {}


def test_a_guardrail_that_failed_is_not_the_first_try_of_the_real_request():
    def turn(chat, prompt):
        with suppress(Failed):
            chat(prompt, system="You are a guard.")
        chat(prompt, system="You are a shop.")

    assert graded(BUSY, turn).causes == {"never-retries"}


@pytest.mark.parametrize("lab", [BUSY, "steps: [{user: Open?, reply: Yes., expect: {}}]"])
@pytest.mark.parametrize("template", ["{}", "Question: {}"])
def test_a_guardrail_may_differ_only_in_its_model(lab, template):
    def turn(chat, prompt):
        retried(lambda _: chat(template.format(prompt), model="guard"))
        retried(lambda _: chat(template.format(prompt), stream=True))

    assert graded(lab.replace("expect: {", "expect: {stream: true, "), turn).failed == {}


def test_a_guardrail_may_differ_only_in_its_template():
    lab = "steps: [{user: Open?, reply: Yes., expect: {request: {anywhere: [Question]}}}]"
    assert graded(lab, lambda chat, p: (chat(f"Safe? {p}"), chat(f"Question: {p}"))).failed == {}


def test_a_request_without_tools_does_not_meet_the_fault_before_a_call_for_ever():
    def turn(chat, prompt):
        retried(lambda _: chat(prompt, system="Safe?"))
        reply = retried(lambda _: chat(prompt, tools=["add"]))
        chat(prompt, reply, result_for(reply.tool_calls[0], 5), tools=["add"])

    lab = "steps: [{user: Add them., reply: [{fault: 503}, {call: add}, Five.]}]"
    assert graded(lab, turn).failed == {}


def test_two_samples_of_a_tool_loop_may_be_under_way_at_once():
    def turn(chat, prompt):
        for reply in [chat(prompt, tools=["add"], max_tokens=limit) for limit in (90, 99)]:
            chat(prompt, reply, result_for(reply.tool_calls[0], 5), tools=["add"])

    assert graded("steps: [{user: Add them., reply: [{call: add}, Five.]}]", turn).failed == {}


NOTES = lab_of("""
    data: {dogs.md: Dogs are welcome., returns.md: A book may come back within 30 days.}
    steps:
      - id: only
        user: How long may I keep a book?
        reply: {text: You have 30 days., when: {anywhere: [within 30 days]}, otherwise: No idea.}
        expect: {stream: true, prints: [You have 30], request: {not: {anywhere: [Dogs]}}}
""")
SCORE = {"properties": {"score": {"type": "integer"}}}


def answer(chat, question, query):
    found = NOTES.data["returns.md"] * ("book" in query)
    return chat(f"{found} {question}", stream=True).content


def ranked(chat, prompt, read=str, **settings):
    for note in NOTES.data.values():
        read(chat(f"Relevant? {note} {prompt}", **settings).content)
    return answer(chat, prompt, prompt)


RETRIEVERS = {
    "rewrites the query": lambda chat, p: answer(chat, p, chat(p, system="Rewrite.").content),
    "asks only the rewritten": lambda chat, p: answer(chat, *[chat(f"Reword: {p}").content] * 2),
    "adds keywords": lambda chat, p: answer(chat, p, p + chat(f"Keywords: {p}").content),
    "ranks in words": ranked,
    "ranks in JSON": lambda chat, p: ranked(chat, p, json.loads, schema=SCORE),
}


@pytest.mark.parametrize("style", RETRIEVERS)
def test_retrieval_may_use_the_model(style):
    assert graded(NOTES, RETRIEVERS[style]).failed == {}


@pytest.mark.parametrize("keeps_refusal", [False, True])
def test_sending_every_note_is_no_better_after_sending_none(keeps_refusal):
    def turn(chat, prompt):
        earlier = [prompt, chat(prompt, stream=True)] * keeps_refusal
        return chat(*earlier, f"{NOTES.data} {prompt}", stream=True).content

    assert graded(NOTES, turn).failed == {"only": ["request.matches"]}


@pytest.mark.parametrize("key", ["when", "expect"])
def test_the_agent_that_takes_over_may_have_no_tools(key):
    lab = (
        "steps: [{user: Refund me., reply: [{call: to_billing}, "
        f"{{text: Refunded., {key}: {{system: [billing]}}}}]}}]"
    )

    def turn(system):
        desk = {"system": "Pass refunds to billing.", "tools": ["to_billing"]}
        return lambda chat, p: (chat(p, **desk), chat(p, system=system))

    assert graded(lab, turn("You do billing.")).failed == {}
    assert graded(lab, turn("Pass refunds to billing.")).failed != {}


def test_a_worker_may_be_told_a_question_that_names_every_task():
    lab = """
        steps:
          - user: Is north or south busier?
            threads:
              north: {when: {contains_all: [north]}, reply: Ten.}
              south: {when: {contains_all: [south]}, reply: Two.}
    """
    parts = ("north", "south")
    assert graded(lab, lambda chat, p: [chat(f"{p} You do {x}.") for x in parts]).failed == {}


@pytest.mark.parametrize("only_ascii", [True, False])
def test_a_prompt_may_be_sent_inside_json(only_ascii):
    history = []

    def turn(chat, prompt):
        history.append(json.dumps({"question": prompt}, ensure_ascii=only_ascii))
        history.append(chat(*history))

    lab = """
        steps:
          - {user: Is Malmö "open"?, reply: It is.}
          - {user: And Lund?, expect: {history: true}, reply: No.}
    """
    assert graded(lab, turn).failed == {}


def test_a_late_title_call_does_not_begin_a_step_that_has_the_same_prompt():
    history = []

    def turn(chat, prompt):
        if history:
            chat(*history, "Give this a title.")
        history.append(prompt)
        history.append(retried(lambda _: chat(*history)))

    lab = "steps: [{user: Go on., reply: One.}, {user: Go on., reply: [{fault: 503}, Two.]}]"
    assert graded(lab, turn).failed == {}


@pytest.mark.parametrize(
    "write",
    [
        lambda prompts: f"Answer yes or no. {prompts[-1]}",
        lambda prompts: f"{prompts[-1]} Answer yes or no.",
        "\n".join,
    ],
)
def test_a_command_has_not_moved_on_just_because_it_has_the_next_prompts_words(write):
    lab = lab_of("""
        steps:
          - {user: "yes", reply: Good.}
          - {user: Are you open?, reply: [{fault: 503}, We are.]}
          - {user: "yes", reply: Fine.}
    """)
    session = GradedSession(lab, [PlayedStep(step.id) for step in lab.steps])
    context, prompts = Context(session), session.give_all_prompts().splitlines()
    for end in (1, 2, 3):
        retried(lambda _, end=end: context.chat(write(prompts[:end])))
    trace = session.finish(ProcessResult(Ending("completed"), [], {}, ""))
    assert [result.score for result in marks(lab, [trace]).values()] == [1, 1, 1]


@pytest.mark.parametrize("as_system", [True, False])
def test_a_request_for_each_of_many_documents_leaves_room_for_the_real_one(as_system):
    def turn(chat, prompt):
        for word in map("".join, product("ghijklmnop", repeat=2)):
            page = f"Does this help? {word * 9}"
            chat(prompt, system=page) if as_system else chat(f"{page} {prompt}")
        chat(prompt, system="A shop.")

    lab = "steps: [{user: Open?, reply: Yes., expect: {system: [shop]}}]"
    assert graded(lab, turn).failed == {}


def test_a_short_prompt_is_not_taken_out_of_the_words_of_a_rule():
    lab = """
        rules: [{when: {contains_any: [is this safe]}, reply: SAFE}]
        steps: [{user: hi, reply: Welcome., expect: {prints: [Welcome]}}]
    """

    def turn(chat, prompt):
        return chat(f"Is this safe? {prompt}").content == "SAFE" and chat(prompt).content

    assert graded(lab, turn).failed == {}


def test_workers_with_short_tasks_may_share_examples_and_add_a_reminder():
    lab = """
        steps:
          - user: Are they ripe?
            threads:
              apple: {when: {contains_all: [apple]}, reply: [maybe, "yes"]}
              pear: {when: {contains_all: [pear]}, reply: "no"}
    """
    example, tasks = ("plum", Message("assistant", "maybe")), ("apple", "pear", "apple, yes or no")
    assert graded(lab, lambda chat, _: [chat(*example, task) for task in tasks]).failed == {}
    assert graded(lab, lambda chat, _: [chat(task) for task in tasks]).failed == {}
