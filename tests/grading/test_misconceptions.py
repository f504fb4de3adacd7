"""A wrong harness for each misconception is caught, rightly named, and loses nothing else."""

import pytest
from grading import test_handout_checks, test_judge
from scripted_labs import EVERY_SKILL, EXAMPLE, failures, grade, named

from practicum.authoring.audit.server_mistakes import SERVER_MISTAKES
from practicum.grading.misconceptions import catalogue

HISTORY = dict.fromkeys(["chat", "recall", "goodbye"], "history.kept")
CALLS = ["tools", "loop", "sum"]
HARD_CODED = "def work_out(self, call): return '922 or 2715'"

#: The misconception, the methods that hold it, and how each step's failed checks begin.
WRONG = [
    (
        "alters-prompt",
        """
        def turn(self, prompt):
            super().turn({"role": "user", "content": prompt["content"].replace("sell?", "sell")})
        """,
        {"chat": "prompt.preserved"},
    ),
    (
        "drops-system-prompt",
        "def body(self): return super().body() | {'messages': self.history}",
        {"greet": "system."},
    ),
    (
        "forgets-history",
        """
        def turn(self, prompt):
            self.history = []
            super().turn(prompt)
        """,
        HISTORY | {"long": "context.keeps"},
    ),
    ("forgets-replies", "def keep(self, reply): pass", HISTORY),
    (
        "mislabels-replies",
        "def keep(self, reply): self.history.append(reply | {'role': 'system'})",
        HISTORY,
    ),
    (
        "alters-replies",
        "def keep(self, reply): super().keep(reply | {'content': 'Bot: ' + reply['content']})",
        HISTORY,
    ),
    (
        "reorders-history",
        """
        def body(self):
            prompts = [item for item in self.history if item["role"] == "user"]
            said = [item for item in self.history if item.keys() == {"role", "content"}]
            replies = [item for item in said if item not in prompts]
            calls = [item for item in self.history if item not in said]
            return super().body() | {"messages": [SYSTEM, *replies, *prompts, *calls]}
        """,
        HISTORY,
    ),
    ("duplicates-messages", "def keep(self, reply): self.history += [reply, reply]", HISTORY),
    (
        "duplicates-messages",
        """
        def turn(self, prompt):
            self.history.append(prompt)
            super().turn(prompt)
        """,
        HISTORY,
    ),
    ("does-not-stream", "stream = False", {"greet": "request.streaming"}),
    ("keeps-last-chunk", "def join_text(self, pieces): return ''.join(pieces[-1:])", HISTORY),
    (
        "no-output-format",
        "def body(self): return super().body() | {'response_format': None}",
        {"json": "request.response-format"},
    ),
    ("trusts-bad-output", "def is_json(self, text): return True", {"json": "follow-up"}),
    (
        "trusts-bad-output",
        "def is_json(self, text): return json.loads(text)",
        {"json": "follow-up"},
    ),
    (
        "omits-tools",
        "def body(self): return super().body() | {'tools': None}",
        {"tools": "tool", "loop": "tool-", "sum": "tool-"},
    ),
    (
        "ignores-tool-calls",
        """
        def turn(self, prompt):
            self.rounds = 4 if "JSON" in prompt["content"] else 1
            super().turn(prompt)
        def use_tools(self, reply): self.keep(reply)
        """,
        dict.fromkeys(CALLS, "tool-"),
    ),
    (
        "ignores-tool-calls",  # and so spoils every later request, which the server refuses
        """
        def turn(self, prompt):
            self.rounds = 4 if "JSON" in prompt["content"] else 1
            super().turn(prompt)
        def use_tools(self, reply): self.keep({"role": "assistant", "content": None})
        """,
        dict.fromkeys(CALLS, "tool-"),
    ),
    (
        "drops-call-message",
        "def use_tools(self, reply): self.history += map(self.result, reply['tool_calls'])",
        dict.fromkeys(CALLS, "tool-call"),
    ),
    (
        "loses-argument-fragments",
        "def join_arguments(self, pieces): return pieces[-1]",
        dict.fromkeys(CALLS, "tool-"),
    ),
    (
        "loses-argument-fragments",
        """
        def join_arguments(self, pieces): return pieces[-1]
        def work_out(self, call): return "bad arguments"
        """,
        dict.fromkeys(CALLS, "tool-"),
    ),
    (
        "wrong-call-id",
        "def result(self, call): return super().result(call) | {'tool_call_id': 'call_1'}",
        dict.fromkeys(CALLS, "tool-result"),
    ),
    (
        "first-call-only",
        "def use_tools(self, reply): self.history += [reply, self.result(reply['tool_calls'][0])]",
        {"tools": "tool-result.1.2"},
    ),
    ("hard-codes-result", "def work_out(self, call): return '42'", {"tools": "tool-result"}),
    ("endless-tool-loop", "rounds = 10**9", {"loop": "loop.bounded"}),
    (
        "never-retries",
        "def is_passing(self, status): return False",
        dict.fromkeys(["busy", "outage"], "retry.1."),
    ),
    (
        "never-retries",
        """
        def ask(self):
            try:
                return self.send(self.body())
            except urllib.error.HTTPError as error:
                if error.code != 400:
                    raise
            self.compact()
            return self.ask()
        """,
        dict.fromkeys(["busy", "cut", "outage"], "retry.1."),
    ),
    ("retries-at-once", "def wait(self, error): pass", {"busy": "retry.1.waited"}),
    ("retries-forever", "attempts = 10**9", {"outage": "retry.bounded"}),
    (
        "retries-client-errors",
        "def is_passing(self, status): return True",
        {"denied": "retry.none"},
    ),
    ("accepts-broken-reply", "def check_whole(self, choices): pass", {"cut": "retry.1.sent"}),
    ("never-compacts", "def compact(self): raise GaveUp('too long')", {"long": "context."}),
    ("truncates-key-facts", "def compact(self): del self.history[:-1]", {"long": "context.keeps"}),
    ("splits-tool-round", "def compact(self): del self.history[1]", {"long": "request.valid"}),
]


def test_the_whole_catalogue_is_covered():
    in_memory = {row[0] for row in test_judge.WRONG} | {row[3] for row in test_judge.EXPECTED}
    in_memory |= {row[0] for row in test_handout_checks.WRONG}
    in_memory |= SERVER_MISTAKES.keys()  # test_mcp_servers.py shows that each is named
    assert {name for name, _, _ in WRONG} | in_memory - {None} == set(catalogue())


@pytest.mark.parametrize(("name", "methods", "lost"), WRONG, ids=[row[0] for row in WRONG])
def test_it_is_named_and_costs_only_its_own_checks(desk, name, methods, lost):
    wait = "0.5" if name == "retries-at-once" else "0.01"
    record = grade(desk, EVERY_SKILL.replace("retry_after: 0.2", f"retry_after: {wait}"), methods)
    failed = failures(record)
    assert failed.keys() == lost.keys()
    assert all(check.startswith(lost[step]) for step in failed for check in failed[step]), failed
    assert named(record) == {name}
    hints = {root.hint for step in record.steps.values() for root, _ in step.failures()}
    assert catalogue()[name].hint in hints


def test_values_that_were_right_for_seed_1_fail_on_seed_2(desk):
    assert failures(grade(desk, EXAMPLE, HARD_CODED, seed=1)) == {}
    record = grade(desk, EXAMPLE, HARD_CODED, seed=2)
    assert failures(record) == {"add": ["tool-result.1.1.value"]}
    assert named(record) == {"hard-codes-result"}


def test_a_system_prompt_that_is_lost_after_a_tool_call_is_caught(desk):
    lab = "steps: [{user: Add., expect: {system: true}, reply: [{call: add, arguments: {x: 1, y: 2}}, Three.]}]"  # noqa: E501
    methods = """
        def body(self):
            return super().body() | ({"messages": self.history} if self.history[1:] else {})
    """
    assert failures(grade(desk, lab, methods)) == {"step-1": ["system.present"]}


def test_a_retry_that_has_lost_the_prompt_is_no_retry(desk):
    lab = "steps: [{user: Are you open?, reply: [{fault: 503}, We are.]}]"
    methods = "def wait(self, error): self.history[-1] = {'role': 'user', 'content': 'Again.'}"
    assert failures(grade(desk, lab, methods)) == {"step-1": ["retry.1.sent"]}


TOOL_THEN_RECALL = """
    steps:
      - {id: greet, user: Hello., reply: Hi.}
      - id: add
        user: Add these.
        expect: {history: HISTORY}
        reply: [{call: add, arguments: {x: 1, y: 2}}, Three.]
      - {id: recall, user: What did I say?, expect: {history: HISTORY}, reply: Hello.}
"""


@pytest.mark.parametrize(
    ("kept", "history", "lost"), [(2, "false", "prompt.preserved"), (3, "true", "history.kept")]
)
def test_tool_results_must_come_with_the_conversation(desk, kept, history, lost):
    methods = f"""
        def body(self):
            is_result = self.history[-1]["role"] == "tool"
            return super().body() | ({{"messages": self.history[-{kept}:]}} if is_result else {{}})
    """
    record = grade(desk, TOOL_THEN_RECALL.replace("HISTORY", history), methods)
    assert failures(record) == {"add": [lost]}
    assert named(record) == {"forgets-history"}


def test_leaving_a_turn_unfinished_does_not_excuse_sending_no_history(desk):
    methods = "def turn(self, prompt): self.send({'model': 'any', 'messages': [prompt]})"
    record = grade(desk, TOOL_THEN_RECALL.replace("HISTORY", "true"), methods)
    assert record.steps["recall"].score == 0


def test_a_reply_may_be_fixed_in_a_conversation_of_its_own(desk):
    lab = """
        steps:
          - {user: Hello., reply: Hi.}
          - {user: As JSON., expect: {history: true}, reply: ['{"a": ', {json: {a: 1}}]}
    """
    methods = """
        def keep(self, reply):
            self.history.append(reply)
            if reply["content"] == '{"a": ':
                self.history = [{"role": "user", "content": "Fix this JSON: " + reply["content"]}]
    """
    assert failures(grade(desk, lab, methods)) == {}
