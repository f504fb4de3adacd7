"""Data, tools, questions, output and threads, through real processes."""

from pathlib import Path

import pytest
from scripted_labs import failures, named, run, set_up

DESK = (Path(__file__).parents[1] / "fixtures" / "desk.yaml").read_text(encoding="utf-8")
AGENT = """
import json, os, sys, urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

def post(url, body):
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    return json.load(urllib.request.urlopen(request))

def chat(*messages, system="Help.", **more):
    said = [{"role": "user", "content": m} if isinstance(m, str) else m for m in messages]
    body = {"model": "m", "messages": [{"role": "system", "content": system}, *said], **more}
    return post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)["choices"][0]["message"]

def answer(prompt, data, tools, confirm, call_tool):
    if prompt.startswith("How"):
        return chat(prompt, system=Path(data, "returns.md").read_text())
    if prompt.startswith("Which"):
        research = lambda name: chat(name, system="A researcher.")["content"]
        return chat(" ".join(ThreadPoolExecutor(WORKERS).map(research, ["north", "south"])))
    reply = chat(prompt, tools=tools)
    [call] = reply["tool_calls"]
    name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
    result = call_tool(name, arguments) if confirm("Go ahead? ") else "Refused."
    return chat(prompt, reply, {"role": "tool", "tool_call_id": call["id"], "content": result})

def run_harness(context):
    while not context.is_complete():
        chat("ping")
        context.is_complete()
        prompt = context.get_user_prompt()["content"]
        print(answer(prompt, context.data_directory, context.tools, CONFIRM, context.call_tool)["content"])

if __name__ == "__main__":
    tools_url = os.environ["PRACTICUM_TOOLS_URL"]
    tools = json.load(urllib.request.urlopen(tools_url))
    confirm = lambda question: post(os.environ["PRACTICUM_CONFIRM_URL"], {"question": question})["approved"]
    call_tool = lambda name, arguments: post(f"{tools_url}/{name}", arguments)["result"]
    for line in sys.stdin:
        print(answer(line.strip(), os.environ["PRACTICUM_DATA"], tools, confirm, call_tool)["content"])
"""  # noqa: E501


def graded(desk, lab=DESK, confirm="context.confirm", workers=2, **options):
    set_up(desk, lab)
    program = AGENT.replace("CONFIRM,", f"{confirm},").replace("WORKERS", str(workers))
    desk.write("project/project_harness.py", program)
    return run(desk, **options)


@pytest.mark.parametrize(
    "confirm",
    ["context.confirm", "lambda q: input(q) == 'y'", "lambda q: input('Sure? (yes/no) ') == 'yes'"],
)
def test_a_harness_gets_full_marks_however_it_asks(desk, confirm):
    record = graded(desk, confirm=confirm, seed=3)
    assert failures(record) == {}
    assert record.steps["compare"].printed == "The one by the river.\n"


def test_a_command_gets_it_all_through_its_environment(desk):
    assert failures(graded(desk, f"{DESK}command: python project/project_harness.py\n")) == {}


def test_a_program_that_waits_for_each_reply_is_let_go_and_loses_that_check_alone(desk):
    record = graded(desk, workers=1, timeout=1.5)
    assert (failures(record), named(record)) == ({"compare": ["together"]}, {"waits-for-each"})


def test_a_saved_run_is_judged_again_by_the_lab_as_it_is_now(desk):
    graded(desk)
    trace = str(desk.root / "labs/lab01/results/trace.json.gz")
    assert "Score: 4.00 / 4.00" in desk.run("lab", "judge", "lab01", trace).stdout
    desk.write("labs/lab01/lab.yaml", DESK.replace("[by the river]", "[on the hill]"))
    shown = desk.run("lab", "judge", "lab01", trace).stdout
    assert "Not true: The user is shown 'on the hill'" in shown
    assert "Score: 3.80 / 4.00" in shown
