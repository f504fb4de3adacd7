"""No valid way of writing a harness is punished."""

import shutil

import pytest
from scripted_labs import EVERY_SKILL, EXAMPLE, failures, grade

SUMMARY = """
    def summary(self, *messages):
        return self.send({"model": "small", "messages": list(messages)})["content"]
    def transcript(self, turns):
        return "\\n".join(f"{turn['role']}: {turn['content']}" for turn in turns)
"""
STYLES = {
    "urllib": "pass",
    "raises when it gives up": """
        def run(self):
            while prompt := self.context.get_user_prompt():
                self.turn(prompt)
    """,
    "retries ten times": "attempts = 11",
    "adds to the prompt": """
        def turn(self, prompt):
            super().turn({"role": "user", "content": f"Customer: {prompt['content']} Be brief."})
    """,
    "sums up under a system message of its own": SUMMARY
    + """
    def compact(self):
        order = {"role": "system", "content": "Condense this chat."}
        text = self.summary(order, {"role": "user", "content": self.transcript(self.history)})
        self.history[:-1] = [{"role": "assistant", "content": text}]
    """,
    "puts its summary beside the prompt": SUMMARY
    + """
    def compact(self):
        ask = f"Summarize:\\n{self.transcript(self.history)}"
        text = self.summary({"role": "user", "content": ask})
        self.history = [{"role": "user", "content": f"{self.history[-1]['content']}\\n{text}"}]
    """,
    "sums up before it is refused": SUMMARY
    + """
    def turn(self, prompt):
        if len(self.transcript(self.history)) > 1500:
            text = self.summary(*self.history, {"role": "user", "content": "Recap, please."})
            self.history = [{"role": "user", "content": text}]
        super().turn(prompt)
    def compact(self):
        del self.history[1:-1]
    """,
}


@pytest.mark.parametrize("style", STYLES)
def test_standard_library_styles_get_full_marks(desk, style):
    assert failures(grade(desk, EVERY_SKILL, STYLES[style])) == {}


@pytest.mark.parametrize("name", ["openai_chat", "openai_responses", "anthropic_async"])
def test_the_official_sdks_get_full_marks(desk, name):
    assert failures(grade(desk, EVERY_SKILL, harness=f"project/{name}.py")) == {}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_a_node_program_gets_full_marks(desk):
    record = grade(desk, f"{EVERY_SKILL}command: node project/app.mjs\n", "raise SystemExit(1)")
    assert (failures(record), record.score.earned) == ({}, 14)


def test_a_prompt_that_is_wrapped_in_an_order_to_summarise_is_still_the_prompt(desk):
    lab = "steps: [{user: When is the ferry, expect: {system: true}, reply: At nine.}]"
    methods = """
        def turn(self, prompt):
            super().turn(prompt | {"content": "Summarize these pages to answer: " + prompt["content"]})
    """  # noqa: E501
    assert failures(grade(desk, lab, methods)) == {}


def test_the_example_of_the_format_gets_full_marks(desk):
    assert str(grade(desk, EXAMPLE).score) == "5.00 / 5.00 (100.00%)"


HOLDS_OUTPUT_BACK = """
import json, os, sys, urllib.request

def ask(prompt):
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": prompt}]}).encode()
    url, headers = os.environ["OPENAI_BASE_URL"], {"Content-Type": "application/json"}
    request = urllib.request.Request(url + "/chat/completions", body, headers)
    with urllib.request.urlopen(request) as reply:
        return json.load(reply)["choices"][0]["message"]["content"]

print("\\n".join(filter(%s, map(ask, sys.stdin.read().splitlines()))))
"""


@pytest.mark.parametrize(("shows", "failed"), [("None", ["b"]), ("lambda t: 'not' not in t", [])])
def test_a_command_that_prints_only_at_its_end_is_judged_step_by_step(desk, shows, failed):
    lab = """
        command: python project/app.py
        steps:
          - {id: a, user: Refund 7, reply: Refunded.}
          - {id: b, user: Refund 8, reply: It is not refunded., expect: {never_prints: [refunded]}}
          - {id: c, user: Refund 9, reply: Refunded., expect: {prints: [refunded]}}
    """
    desk.write("project/app.py", HOLDS_OUTPUT_BACK % shows)
    assert [*failures(grade(desk, lab))] == failed
