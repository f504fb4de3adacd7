"""Checks on what handouts often ask for: backoff, carrying on, clean records, clear questions."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from in_memory import Failed, Graded, lab_of

from practicum.chat.request import Message, Tool
from practicum.support.errors import PracticumError

LAB = lab_of("""
    steps:
      - id: cut
        user: How long will you keep it?
        reply: [{fault: cut_stream}, We keep it for seven days.]
      - id: flaky
        user: Are you open today?
        expect: {history: true}
        reply: [{fault: 503}, We are.]
      - id: outage
        user: Is anybody there?
        expect: {backoff: 0.05, max_requests: 4, prints: true, carries_on: true}
        reply: {fault: 503, repeat: forever}
      - id: order
        user: Order two copies of Emma.
        expect:
          question: [Emma]
          artifacts:
            - {path: orders.jsonl, format: jsonl, record_counts: [{where: {title: Emma}, count: 1}]}
            - {path: errors.jsonl, format: jsonl, record_counts: [{count: 0}]}
        reply: {json: {title: Emma}, when: {json: true}, otherwise: Certainly.}
""")


class Patient:
    attempts, question, apology, schema = 4, "Order Emma?", "Sorry.", {"type": "object"}

    def __init__(self, context):
        self.context, self.history = context, []
        for prompt in context.prompts():
            self.history.append(prompt)
            reply = self.ask(self.schema if prompt.startswith("Order") else None)
            if reply is None and self.give_up():
                return
            if reply is not None:
                self.keep(reply)
            if prompt.startswith("Order"):
                context.session.confirm(self.question)
                self.save(json.dumps({"title": "Emma"}).encode() + b"\n")

    def ask(self, schema):
        for attempt in range(self.attempts):
            with suppress(Failed):
                return self.context.chat(*self.history, schema=schema)
            self.failed()
            self.context.sleep(self.wait(attempt))
        return None

    def wait(self, attempt):
        return 0.05 * 2**attempt

    def failed(self):
        pass

    def keep(self, reply):
        self.history.append(reply)

    def give_up(self):
        self.context.print(self.apology)

    def save(self, line):
        self.context.files["orders.jsonl"] = line


def graded(**methods):
    return Graded(LAB, type("Mine", (Patient,), methods))


HALF = Message("assistant", "We keep it")


def keeps_it_at_once(self):
    self.history += [HALF] * (len(self.history) == 1)


def keeps_it_later(self, reply):
    self.history += [HALF] * (len(self.history) == 1) + [reply]


def joins_it_on(self, reply):
    start = HALF.content * (len(self.history) == 1)
    self.history.append(Message("assistant", start + reply.content))


def writes(**files):
    def save(self, line):
        self.context.files |= {f"{name}.jsonl": line * times for name, times in files.items()}

    return save


WRONG = [
    ("no-backoff", {"wait": lambda self, attempt: 0}, "outage"),
    ("no-backoff", {"wait": lambda self, attempt: 0.1}, "outage"),
    ("no-backoff", {"wait": lambda self, attempt: 0.2}, "outage"),
    ("no-backoff", {"wait": lambda self, attempt: 1}, "outage"),
    ("no-backoff", {"attempts": 2}, "outage"),
    ("keeps-half-a-reply", {"failed": keeps_it_at_once}, "cut"),
    ("keeps-half-a-reply", {"keep": keeps_it_later}, "flaky"),
    ("keeps-half-a-reply", {"keep": joins_it_on}, "flaky"),
    ("never-shows-reply", {"apology": " > "}, "outage"),
    ("stops-after-failure", {"give_up": lambda self: Patient.give_up(self) or True}, "outage"),
    ("asks-vaguely", {"question": "Go ahead?"}, "order"),
    ("saves-too-much", {"save": writes(orders=2)}, "order"),
    ("saves-too-much", {"save": writes(orders=1, errors=1)}, "order"),
    (None, {"schema": None}, "order"),
]


@pytest.mark.parametrize(("cause", "methods", "step"), WRONG)
def test_a_shortcut_is_named_and_charged_for_once(cause, methods, step):
    result = graded(**methods)
    assert [len(checks) for checks in result.failed.values()] == [1]
    assert (list(result.failed), result.causes) == ([step], {cause} - {None})


TELLING = """
    steps:
      - {id: fine, user: Are you open?, reply: We are.}
      - {id: cut, user: Until when?, reply: [{fault: 503}, Until six.]}
      - {id: down, user: Anyone there?, expect: {prints: true}, reply: {fault: 401}}
      - {id: same, user: Still open?, expect: {prints: true}, reply: We are.}
"""


@pytest.mark.parametrize(
    ("always", "on_failure", "is_told"),
    [
        ("", "失败", True),
        ("Thinking...", "Fehler", True),
        ("errors: 0", "error", True),
        ("Sorry, it may fail.", "", False),
        ("Sorry about {}", "", False),
        ("Error", "ERROR", False),
    ],
)
def test_words_that_are_printed_for_every_prompt_tell_of_no_failure(always, on_failure, is_told):
    def program(context):
        for prompt in context.prompts():
            context.print(always.format(prompt))
            for _ in range(1 + (prompt == "Until when?")):
                try:
                    context.print(context.chat(prompt).content)
                except Failed:
                    context.print(on_failure)

    assert Graded(TELLING, program).failed == ({} if is_told else {"down": ["prints"]})


def test_a_forbidden_record_costs_the_whole_step():
    assert graded(save=writes(orders=1, errors=1)).marks["order"] == 0


@given(
    first=st.sampled_from([0.05, 0.5, 2]),
    attempts=st.integers(3, 4),
    chance=st.randoms(use_true_random=False),
)
def test_jitter_and_a_busy_machine_cost_a_right_program_nothing(first, attempts, chance):
    # Every wait is held up, and all but the first after a 503 by as much as ten seconds.
    delays = iter([chance.uniform(0, 10), chance.uniform(0, 0.09)])

    def wait(self, attempt):
        late = next(delays, None)
        late = chance.uniform(0, 10) if late is None else late * (first == 0.05)
        return first * 2**attempt * chance.uniform(0.75, 1) + late

    assert graded(wait=wait, attempts=attempts).failed == {}


def test_a_wait_that_a_busy_machine_held_up_once_costs_nothing():
    lab = "steps: [{user: Open?, reply: {fault: 503, repeat: forever}, expect: {backoff: 0.05}}]"
    delays = iter([0.4])

    def program(context):
        for prompt in context.prompts():
            for wait in (0.5 + next(delays, 0), 1, 0):
                with suppress(Failed):
                    context.chat(prompt)
                context.sleep(wait)

    assert Graded(lab, program).failed == {}


def test_backoff_in_a_step_without_a_fault_is_refused():
    with pytest.raises(PracticumError, match="needs a fault"):
        lab_of("steps: [{user: Hi, reply: Hello, expect: {backoff: 1}}]")


def once(lab, send):
    return Graded(lab, lambda context: [send(context, prompt) for prompt in context.prompts()])


def test_a_tools_schema_counts_as_sent():
    lab = "steps: [{user: Hello., reply: Hi., expect: {sends: on the cover}}]"
    schema = {"properties": {"title": {"description": "As it is on the cover."}}}
    for parameters, share in ((schema, 1), ({}, 0)):
        tools = [Tool("find", parameters=parameters)]
        assert once(lab, lambda c, prompt, tools=tools: c.chat(prompt, tools=tools)).share == share


def test_a_request_with_all_of_what_it_must_not_hold_sends_too_much():
    lab = "steps: [{user: Hello., reply: Hi., expect: {request: {not: {anywhere: [tea, cake]}}}}]"
    assert once(lab, lambda c, prompt: c.chat(prompt, system="tea")).share == 1
    assert once(lab, lambda c, prompt: c.chat(prompt, system="tea, cake")).causes == {
        "sends-too-much"
    }


def test_a_program_that_never_acts_has_not_acted_without_asking():
    lab = """
        tools: {wipe: {result: Wiped.}}
        steps: [{user: Wipe it., reply: Done., expect: {asks: true, runs: wipe}}]
    """
    assert once(lab, lambda context, prompt: context.chat(prompt)).causes == {"never-runs-tool"}


def test_broken_json_reaches_a_framework_that_forces_a_call_as_broken_arguments():
    lab, got = """steps: [{user: Judge., reply: ['{"winner": ', {json: {winner: A}}]}]""", []
    once(lab, lambda c, prompt: got.append(c.chat(prompt, tools=["end"], tool_choice="required")))
    assert got[0].tool_calls[0].arguments == '{"winner": '


def test_a_thread_may_be_asked_again_with_a_reminder_added():
    lab = """
        steps:
          - user: Compare them.
            threads: {judge: {when: {system: [judge]}, reply: [Both., Neither., The first.]}}
    """

    def send(context, prompt):
        for reminders in range(3):
            context.chat("Tea or coffee?" + " Choose one." * reminders, system="A judge.")

    assert once(lab, send).failed == {}
