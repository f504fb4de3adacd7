"""`chat` and `live`, with the person's lines coming through a pipe."""

import subprocess
import sys

import pytest
from agent_desk import AGENT, DESK
from beginners import LAB, SLIPS, program_with

from practicum import Simulator

PROGRAM = AGENT.replace("CONFIRM,", "context.confirm,").replace("WORKERS", "2")
CAPTURED = {"capture_output": True, "text": True, "timeout": 120}
REFUND = [{"fault": 503}, {"call": "refund", "arguments": {"order": 7}}, "All done."]
ASKS_AND_RETRIES = """
import os, urllib.error

def run_harness(context):
    history = []
    while prompt := context.get_user_prompt():
        history.append(prompt)
        try:
            ask(context, history, tools=context.tools)
        except urllib.error.HTTPError:
            ask(context, history, tools=context.tools)
        if context.confirm("Refund?"):
            print(context.call_tool("refund", {"order": 7}), sorted(os.listdir(context.data_directory)))
        print(os.environ["MINE"])

if __name__ == "__main__":
    from practicum.harness import run_live_harness
    raise SystemExit(run_live_harness(run_harness))
"""  # noqa: E501


def in_order(result, *texts):
    rest = " ".join(result.stdout.replace("|", " ").split())
    for text in texts:
        assert text in rest, result.stdout + result.stderr
        rest = rest.partition(text)[2]


@pytest.mark.parametrize("command", ["", "command: python project/project_harness.py\n"])
def test_data_threads_tools_and_questions(desk, command):
    desk.write("labs/lab01/lab.yaml", DESK + command)
    desk.write("project/project_harness.py", PROGRAM)
    result = desk.run("chat", "lab01", input="\n2\n3\ny\nrefund order 8.\nn\nq\n")
    in_order(
        result,
        "4 Refund order 8.",
        "You: How long do I have",
        "tokens, ",
        "You have 70 days.",
        "[write]",
        "Go ahead? [y/N] y Ran refund",
        "+ tool: Refunded, ticket",
        "Done.",
        "+ tool: Refused.",
    )
    assert (result.returncode, result.stderr) == (0, "")


def test_off_script_and_hidden_prompts_and_the_logs_that_are_handed_in(desk):
    hidden = "  - {id: secret, hidden: true, user: Xylophone., reply: Hush.}\n"
    desk.write("labs/lab01/lab.yaml", LAB + hidden)
    desk.harness("""
        def run_harness(context):
            open(context.artifacts_directory + "/log.txt", "w").close()
            converse(context)
    """)
    result = desk.run("chat", "lab01", input="Is it raining?\n1\n")
    in_order(result, "script has no reply", "Welcome, Ada.")
    assert "Xylophone" not in result.stdout
    assert not (desk.root / "labs/lab01/logs/log.txt").exists()


def test_a_version_1_lab_offers_the_prompts_of_its_state(desk):
    desk.sample("lab01")
    assert "no program to chat with" in desk.call("chat", "lab01").stderr
    harness = desk.harness("run_harness = converse")
    result = desk.run("chat", "lab01", "--harness", harness, input="1\nEh?\n")
    in_order(result, "The ridge loop", "1 How much water", "Try the paper map")


def test_a_slip_is_named_as_it_happens(desk):
    desk.write("labs/lab01/lab.yaml", LAB)
    desk.write("project/project_harness.py", program_with(*SLIPS["number as result"]))
    result = subprocess.run(desk.command("chat", "lab01"), input="2\n", cwd=desk.root, **CAPTURED)
    in_order(result, "calls count_stock", '"content": 14}', "sends a number as a tool result")
    assert (result.returncode, "HTTPError" in result.stderr) == (1, True)


@pytest.mark.parametrize("start", [["-m", "practicum", "live"], ["project/project_harness.py"]])
def test_a_live_model_gets_the_same_view_and_the_labs_tools(desk, monkeypatch, start):
    desk.write("labs/lab01/lab.yaml", DESK)
    desk.harness(ASKS_AND_RETRIES)
    monkeypatch.setenv("MINE", "my own variable")
    with Simulator(REFUND) as sim:
        command = [sys.executable, *start, "--lab", "lab01", "--model-url", sim.url]
        result = subprocess.run(command, input="3\nyes\n", cwd=desk.root, **CAPTURED)
    in_order(
        result,
        "+ user: Refund order 7. Reply 1: Refused (503)",
        "retry after",
        'Reply 2: calls refund({"order": 7})',
        "Refund? [y/N] yes",
        "['returns.md', 'staff.md'] my own variable",
    )
    assert [tool.name for tool in sim.requests[-1].tools] == ["refund"]
