"""A small lab, a right program for it, and slips that beginners make in such a program."""

LAB = """
schema_version: 2
steps:
  - id: greet
    user: Hello, I'm Ada.
    expect: {system: [Corner Books]}
    reply: Welcome, Ada.
  - id: stock
    user: How many copies of Emma are there?
    expect: {history: true, tools: [count_stock]}
    reply:
      - {call: count_stock, arguments: {title: Emma}, result_contains: 14}
      - We have 14.
  - id: thanks
    user: Thank you.
    expect: {history: true}
    reply: You are welcome.
"""
INSTRUCTIONS = "You work at Corner Books.\n"
RIGHT = """
import json
import urllib.request

SCHEMA = {"name": "count_stock", "parameters": {"type": "object", "properties": {}}}
TOOLS = [{"type": "function", "function": SCHEMA}]

def count_stock(title):
    return {"Emma": 14}.get(title, 0)

def ask(context, messages):
    body = {"model": context.model_name, "messages": messages, "tools": TOOLS}
    url, headers = context.base_url + "/chat/completions", {"Content-Type": "application/json"}
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]

def run_tool(call):
    result = count_stock(**json.loads(call["function"]["arguments"]))
    return {"role": "tool", "tool_call_id": call["id"], "content": str(result)}

def run_harness(context):
    history = [{"role": "system", "content": open(context.instructions_path).read()}]
    while (prompt := context.get_user_prompt()) is not None:
        history.append(prompt)
        reply = ask(context, history)  # first
        while reply.get("tool_calls"):
            history.append(reply)
            for call in reply["tool_calls"]:
                history.append(run_tool(call))
            reply = ask(context, history)
        history.append(reply)  # last
        print(reply["content"])
"""
PROMPT, REPLY = "history.append(prompt)", "history.append(reply)  # last"
LOOP = "while (prompt := context.get_user_prompt()) is not None:"
RUN = 'result = count_stock(**json.loads(call["function"]["arguments"]))'
UNPARSED = 'result = count_stock(**call["function"]["arguments"])'
SHOW = 'print(reply["content"])'

#: The right code, and what was written instead.
SLIPS = {
    "prompt wrapped twice": (PROMPT, 'history.append({"role": "user", "content": prompt})'),
    "bare prompt": (PROMPT, 'history.append(prompt["content"])'),
    "bare reply": (REPLY, 'history.append(reply["content"])'),
    "number as result": ("str(result)", "result"),
    "unparsed arguments": (RUN, UNPARSED),
    "unparsed arguments, caught": (
        RUN,
        f"try:\n        {UNPARSED}\n    except Exception as error:\n"
        "        result = f'Error: {error}'",
    ),
    "arguments as the title": (RUN, 'result = count_stock(call["function"]["arguments"])'),
    "asks twice": (
        "reply = ask(context, history)  # first",
        "print(ask(context, history))\n        reply = ask(context, history)",
    ),
    "keeps the choice": (REPLY, 'history.append({"index": 0, "message": reply})'),
    "made-up role": (REPLY, 'history.append({"role": "bot", "content": reply["content"]})'),
    "keeps what append returns": (PROMPT, "history = history.append(prompt)"),
    "adds a dict to a list": (PROMPT, "history += prompt"),
    "forgets the brackets": ("context.get_user_prompt())", "context.get_user_prompt)"),
    "sends the path": ("open(context.instructions_path).read()", "context.instructions_path"),
    "bare tool": ('{"type": "function", "function": SCHEMA}', "SCHEMA"),
    "no call id": ('"tool_call_id": call["id"], ', ""),
    "prompt as its repr": (PROMPT, 'history.append({"role": "user", "content": f"{prompt}"})'),
    "dict with a dot": (SHOW, "print(reply.content)"),
    "no end to the loop": (LOOP, "while True:\n        prompt = context.get_user_prompt()"),
    "returns in the loop": (SHOW, 'return reply["content"]'),
}


def program_with(right, wrong):
    assert RIGHT.count(right) == 1
    return RIGHT.replace(right, wrong)
