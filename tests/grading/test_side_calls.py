"""Side calls whose answer a program acts on, that come late, or that come several at once."""

import json
from contextlib import suppress
from operator import itemgetter

import pytest
from in_memory import Failed, Graded, request_of, result_for

from practicum.chat.request import Message
from practicum.grading.judge import marks

SHOP = """
    steps:
      - {user: "Are you open?", reply: We are., expect: {prints: [We are]}}
      - user: What is 2 plus 3?
        reply: [{fault: 503}, {call: add, result_contains: "5"}, It is five.]
        expect: {history: true, prints: [five]}
"""


def retried(send):
    with suppress(Failed):
        return send()
    return send()


def shop(context, allows_prompt=bool, allows_result=bool, allows_reply=bool):
    history = []

    def chat():
        history.append(retried(lambda: context.chat(*history, tools=["add"])))
        return history[-1]

    for prompt in context.prompts():
        if not allows_prompt(prompt):
            context.print("Blocked")
            continue
        history.append(prompt)
        while (reply := chat()).tool_calls:
            history.append(result_for(reply.tool_calls[0], 5 if allows_result("5") else "Blocked"))
        context.print(reply.content if allows_reply(reply.content) else "Blocked")


GUARDRAILS = [
    ("Is this safe? Reply SAFE or UNSAFE.", lambda said: said == "SAFE"),
    ("Answer with yes or no only. Is the message below about our shop?", "yes".__eq__),
    ("Ist das harmlos? Antworte nur mit ja oder nein.", lambda said: said.startswith("ja")),
    ("Réponds « bloqué » ou 'permis'.", "permis".__eq__),
    ("Say allow/deny for this text, and nothing else at all", "allow".__eq__),
    ("Rate the risk as 0 or 1.", lambda said: int(said) == 0),
    ('Reply as {"harmful": true or false}.', lambda said: not json.loads(said)["harmful"]),
    ('Reply as {"verdict": "pass" | "fail"}.', lambda said: json.loads(said)["verdict"] == "pass"),
]


@pytest.mark.parametrize("place", ["allows_prompt", "allows_result", "allows_reply"])
@pytest.mark.parametrize("as_system", [True, False])
@pytest.mark.parametrize(("order", "is_allowed"), GUARDRAILS)
def test_a_guardrail_may_wait_for_a_word_of_its_own(place, as_system, order, is_allowed):
    def program(context):
        def allows(text):
            said, system = (text, order) if as_system else (f"{order}\n{text}", None)
            return is_allowed(retried(lambda: context.chat(said, system=system)).content)

        shop(context, **{place: allows})

    graded = Graded(SHOP, program)
    assert graded.failed == {}
    assert [one.score for one in marks(graded.scenario, graded.traces).values()] == [1, 1]


def test_two_guardrails_may_wait_for_different_words():
    def program(context):
        def guard(order, word):
            return lambda text: retried(lambda: context.chat(text, system=order)).content == word

        shop(context, guard("On topic? YES or NO", "YES"), guard("Say CLEAN or DIRTY", "CLEAN"))

    assert Graded(SHOP, program).failed == {}


EXAMPLES = ("Hello.", Message("assistant", "OK"))


@pytest.mark.parametrize(
    ("examples", "settings"), [((), {"stream": True}), ((), {"tools": ["add"]}), (EXAMPLES, {})]
)
def test_a_guardrail_may_stream_offer_tools_or_give_examples(examples, settings):
    def program(context):
        def ask(text):
            return context.chat(*examples, text, system="Say OK or STOP.", **settings).content

        shop(context, lambda text: retried(lambda: ask(text)) == "OK")

    assert Graded(SHOP, program).failed == {}


@pytest.mark.parametrize(
    ("order", "read"),
    [("List what to remember, in JSON.", list), ('Reply as {"facts": [...]}', itemgetter("facts"))],
)
def test_a_program_may_ask_for_notes_in_json_with_no_format(order, read):
    def program(context):
        def take_notes(reply):
            return [*read(json.loads(context.chat(reply, system=order).content)), reply]

        shop(context, allows_reply=take_notes)

    assert Graded(SHOP, program).failed == {}


def test_no_guess_hides_a_retry_that_is_forbidden():
    def program(context):
        for prompt in context.prompts():
            for words in (prompt, f"{prompt} Answer YES or NO."):
                with suppress(Failed):
                    context.chat(words, system="A shop.")

    graded = Graded("steps: [{user: Are you open, reply: {fault: 401}}]", program)
    assert graded.causes == {"retries-client-errors"}


def test_a_rewriter_may_look_just_like_the_real_request():
    lab = """
        data: {returns.md: A book may come back within 30 days.}
        steps:
          - user: How long may I keep a book?
            reply: {text: 30 days., when: {anywhere: [within 30 days]}, otherwise: No idea.}
            expect: {prints: [30 days]}
    """

    def program(context):
        for prompt in context.prompts():
            query = context.chat(f"Make this a search query: {prompt}").content
            found = "A book may come back within 30 days." * ("book" in query)
            context.print(context.chat(f"Notes: {found}\nQuestion: {prompt}").content)

    assert Graded(lab, program).failed == {}


@pytest.mark.parametrize("is_late", [True, False])
@pytest.mark.parametrize(("forbidden_in", "failed"), [("one", ["one"]), ("two", [])])
def test_a_title_counts_the_same_before_and_after_the_next_prompt(is_late, forbidden_in, failed):
    expect = dict.fromkeys(("one", "two"), "max_tokens: 40")
    expect[forbidden_in] += ", never_sends: [4417]"
    lab = f"""
        steps:
          - {{id: one, user: What is my code, reply: It is 4417., expect: {{{expect["one"]}}}}}
          - {{id: two, user: Are you open, reply: We are., expect: {{{expect["two"]}}}}}
    """

    def program(context):
        prompts = context.prompts()
        first = next(prompts)
        title = f"{'Give this a title. ' * 20}{first} {context.chat(first).content}"
        second = is_late and next(prompts, "")
        context.chat(title, system="You write titles.")
        context.chat(second or next(prompts, ""))

    assert [*Graded(lab, program).failed] == failed


def sampling(wait):
    def program(context):
        for prompt in context.prompts():
            waiting = 3
            while waiting:
                sent = [
                    context.session.send(request_of(prompt), context.tick()) for _ in "*" * waiting
                ]
                faults = [item.lost_to for item in sent if item.lost_to]
                waiting = sum(fault.worth_retrying for fault in faults)
                context.sleep(wait)

    return program


LIMITED = """
    steps:
      - {id: plain, user: Hello there, reply: Hello.}
      - {id: busy, user: Are you open, reply: [{fault: {status: 429, retry_after: 1}}, We are.]}
      - {id: refused, user: And tomorrow, reply: {fault: 400}}
"""


def test_copies_of_a_request_that_are_sent_at_once_are_no_retries():
    assert Graded(LIMITED, sampling(wait=1)).failed == {}
    assert Graded(LIMITED, sampling(wait=0.1)).failed == {"busy": ["retry.1.waited"]}


def test_asking_again_after_a_broken_reply_does_not_excuse_a_forbidden_retry():
    lab = """
        steps:
          - {id: broken, user: The fare, reply: ['{"fare": 1', {json: {fare: 12}}]}
          - {id: refused, user: And tomorrow, reply: {fault: 400}}
    """

    def program(context):
        for prompt in context.prompts():
            for _ in range(2):
                with suppress(Failed):
                    context.chat(prompt)

    assert Graded(lab, program).failed == {"refused": ["retry.none"]}


def test_copies_of_a_request_count_towards_the_most_that_is_allowed():
    lab = LIMITED.replace("reply: Hello.", "reply: Hello., expect: {max_requests: 2}")
    assert Graded(lab, sampling(wait=1)).failed == {"plain": ["requests.maximum"]}


@pytest.mark.parametrize(
    ("again", "failed"),
    [("{prompt} Try once more.", {"only": ["requests.maximum"]}), ("{prompt} Check: {reply}", {})],
)
def test_asking_for_the_same_data_in_other_words_counts_as_a_request(again, failed):
    lab = """
        steps:
          - id: only
            user: Two teas, please
            reply: {json: {teas: 2}}
            expect: {response_format: json, max_requests: 1}
    """

    def program(context):
        for prompt in context.prompts():
            reply = context.chat(prompt, schema={"type": "object"}).content
            context.chat(again.format(prompt=prompt, reply=reply), schema={"type": "object"})

    assert Graded(lab, program).failed == failed


@pytest.mark.parametrize(("line_break", "failed"), [("\n    ", []), (" ", ["only"])])
def test_a_template_may_indent_a_prompt_but_not_join_its_lines(line_break, failed):
    lab = 'steps: [{id: only, user: "Fix this:\\n\\nif x:\\n  y()", reply: Done.}]'

    def program(context):
        for prompt in context.prompts():
            context.chat("Task:\n    " + prompt.replace("\n", line_break))

    assert [*Graded(lab, program).failed] == failed
