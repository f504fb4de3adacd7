"""The ollama SDK, which drops the ids of tool calls."""

import re
import time

import ollama

TOOLS = {"add": lambda x, y: x + y, "times": lambda x, y: x * y}
SPECS = [{"type": "function", "function": {"name": name}} for name in TOOLS]
SYSTEM = {"role": "system", "content": "You mind a shop."}


def run_harness(context):
    history = []
    while prompt := context.get_user_prompt():
        turn = [prompt]
        if finish(history, turn, "JSON" in prompt["content"]):
            history += turn


def finish(history, turn, wants_json):
    for _ in range(5):
        try:
            messages, form = [SYSTEM, *history, *turn], "json" * wants_json
            chunks = list(ollama.chat("llama-x", messages, tools=SPECS, stream=True, format=form))
        except ollama.ResponseError as error:
            if error.status_code == 400:
                del history[2:]
            elif error.status_code == 429 or error.status_code >= 500:
                wait = re.search(r"Retry in (.+)s", error.error)
                time.sleep(float(wait[1]) if wait else 0)
            else:
                return False
            continue
        if not chunks[-1].done:
            continue
        text = "".join(chunk.message.content for chunk in chunks)
        calls = [call for chunk in chunks for call in chunk.message.tool_calls or ()]
        turn.append({"role": "assistant", "content": text, "tool_calls": calls})
        for call in reversed(calls):
            name, arguments = call.function.name, call.function.arguments
            turn.append(
                {"role": "tool", "tool_name": name, "content": str(TOOLS[name](**arguments))}
            )
        if not calls and wants_json and not text.endswith("}"):
            turn.append({"role": "user", "content": "That JSON is broken."})
        elif not calls:
            return True
    return False
