"""What a step's result keeps of its trace, and what a class is told of it."""

import msgspec
from in_memory import Failed, Graded, result_for

from practicum.classroom.disclosure import Disclosure
from practicum.grading.outcomes import Outcome
from practicum.reports.timeline import timeline

LAB = """
tools:
  look: {result: Found.}
steps:
  - {id: first, user: One., reply: [{fault: 503}, {call: look}, Yes.]}
  - {id: secret, hidden: true, user: Xylophone., reply: Hush.}
  - {id: last, user: Three., reply: Bye.}
"""


def talkative(context):
    """It repeats all that it has heard, in every way that it can."""
    history = []
    for prompt in context.prompts():
        history.append(prompt)
        while True:
            try:
                history.append(reply := context.chat(*history, tools=["look"]))
            except Failed:
                context.sleep(0.5)
                continue
            if not reply.tool_calls:
                break
            history.append(result_for(reply.tool_calls[0], context.run(reply.tool_calls[0])))
        context.embed(str(history))
        context.session.confirm(str(history))
        context.session.call_tool("look", {"at": str(history)}, "function")
        context.print(history)


def test_each_request_is_told_by_what_it_adds():
    steps = Graded(LAB, talkative).steps
    seen = [*steps["first"].conversation, *steps["secret"].conversation]
    added = [[m.role for m in item.messages if not m.repeated] for item in seen]
    assert added == [["user"], [], ["assistant", "tool"], ["assistant", "user"]]
    assert [item.waited for item in seen] == [None, 0.5, None, None]
    assert [call.service for call in steps["first"].calls] == [
        "tool",
        "embeddings",
        "question",
        "tool",
    ]
    assert steps["first"].totals.tokens[0] == sum(item.tokens[0] for item in seen[:3]) > 0


def test_a_long_step_keeps_its_ends_and_counts_the_rest():
    def program(context):
        for prompt in context.prompts():
            for _ in range(40):
                context.chat(prompt)
                context.embed(prompt)

    line = timeline(Graded("steps: [{id: only, user: Hi., reply: Hello.}]", program).steps["only"])
    assert line.summary.startswith("40 requests · 40 other calls")
    assert (sum(moment.skipped for moment in line.moments), line.skipped_calls) == (16, 16)


def test_nothing_that_was_done_after_a_hidden_prompt_is_disclosed():
    graded = Graded(LAB, talkative)
    [trace], disclosure = graded.traces, Disclosure(graded.scenario)
    disclosure.saw(trace)
    assert b"Xylophone" in msgspec.json.encode(graded.steps["last"].calls)
    first, *rest = (disclosure.shown(Outcome(step, [], trace)) for step in graded.steps.values())
    assert b"Xylophone" not in msgspec.json.encode([first, *rest])
    assert [step.totals.requests for step in (first, *rest)] == [3, 0, 0]
    assert first.calls
