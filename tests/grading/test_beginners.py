"""Each slip that a beginner makes is named for what it is."""

import pytest
from beginners import INSTRUCTIONS, LAB, PROMPT, RIGHT, RUN, SLIPS, program_with
from click import unstyle
from in_memory import Failed, Graded
from scripted_labs import run

from practicum.reports.terminal import run_feedback

NAMED = {
    "prompt wrapped twice": 'You sent: {"role": "user", "content": {"content": "Hello, I\'m Ada.", '
    '"role": "user"}} Likely cause: your program wraps the prompt in a second message',
    "bare prompt": "puts a bare string in the history",
    "bare reply": 'You sent: "Welcome, Ada." Likely cause: your program puts a bare string',
    "number as result": '"content": 14} Likely cause: your program sends a number as a tool result',
    "unparsed arguments": "never parses the call's arguments",
    "unparsed arguments, caught": "never parses the call's arguments",
    "arguments as the title": "See line 19 of project_harness.py",
    "asks twice": "Note: Your program sends the same request twice",
    "keeps the choice": "stores more of the response than its message",
    "made-up role": "makes up a role",
    "keeps what append returns": "keeps what append returns",
    "adds a dict to a list": "adds a message's keys to the history",
    "forgets the brackets": "sends a function, and not its result",
    "sends the path": "Likely cause: your program sends the path of its instructions",
    "bare tool": "sends a tool's description without its wrapper",
    "no call id": "does not say which call a result answers",
    "prompt as its repr": "Note: Your program turns a whole message into text",
    "dict with a dot": "reads a dict with a dot",
    "no end to the loop": "returns None after the last prompt",
    "returns in the loop": "A `return` or `break` inside the loop ends it early",
}


def feedback(desk, program, case=None):
    desk.write("labs/lab01/lab.yaml", LAB)
    desk.write("project/SIM_AGENTS.md", INSTRUCTIONS)
    desk.write("project/project_harness.py", program)
    return " ".join(unstyle(run_feedback(run(desk, case=case), 1000)).split())


@pytest.mark.parametrize("name", SLIPS)
def test_the_real_cause_is_named(desk, name):
    assert NAMED[name] in feedback(desk, program_with(*SLIPS[name]))


def test_the_right_program_gets_no_remark(desk):
    assert feedback(desk, RIGHT) == ""


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        (RUN, RUN.replace("count_stock(", "1 + count_stock("), "does not come from the arguments"),
        (RUN, f"{RUN} + 'copies'", "Read the traceback"),
        ('"tools": TOOLS', '"tools": json.dumps(TOOLS)', "sends its tools as text"),
        ('"role": "tool"', '"role": "user"', "sends a tool's result as the user's message"),
        ("str(result)", "None", "sends None as a tool result"),
        (RUN, "result = lambda: 14", "sends a Python object's description"),
        (PROMPT, f"{PROMPT}; [ask(context, [prompt | {{'content': c}}]) for c in 'abc']", "letter"),
    ],
)
def test_a_slip_is_named_only_on_evidence(desk, right, wrong, named):
    assert named in feedback(desk, program_with(right, wrong), "stock")


def test_a_missing_import_is_not_taken_for_a_misconception():
    def forgot_to_import_time(context):
        for prompt in context.prompts():
            try:
                context.chat(prompt)
            except Failed:
                raise NameError("name 'time' is not defined") from None

    graded = Graded("steps: [{user: Hi., reply: [{fault: 503}, Hello.]}]", forgot_to_import_time)
    [step] = graded.steps.values()
    assert [root.label for root, _ in step.failures()] == ["The harness crashed"]
