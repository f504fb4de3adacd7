"""A lab with data, tools, questions and threads, and a right program for it."""

from pathlib import Path

from scripted_labs import run, set_up

DESK = (Path(__file__).parent / "fixtures" / "desk.yaml").read_text(encoding="utf-8")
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
