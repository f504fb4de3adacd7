"""The assistant at Corner Books: a program that talks to a language model."""

import http.client
import json
import time
import urllib.error
import urllib.request
from pathlib import Path

import shop

MAX_ATTEMPTS = 4
FIRST_WAIT_SECONDS = 0.05
MAX_TOOL_ROUNDS = 6
MAX_ORDER_ATTEMPTS = 3
ORDER_FORMAT = {
    "type": "json_schema",
    "json_schema": {
        "name": "order",
        "strict": True,
        "schema": {
            "type": "object",
            "properties": {"title": {"type": "string"}, "quantity": {"type": "integer"}},
            "required": ["title", "quantity"],
            "additionalProperties": False,
        },
    },
}


class ModelError(Exception):
    """The model gave no reply, and asking again will not help."""


def post(context, body):
    """Send one request to the model's server, and return its open response."""
    request = urllib.request.Request(
        context.base_url + "/chat/completions",
        data=json.dumps(body).encode("utf-8"),
        headers={"Content-Type": "application/json", "Authorization": "Bearer " + context.api_key},
    )
    return urllib.request.urlopen(request, timeout=context.timeout_seconds)


def read_choices(response):
    """Yield the useful part of each chunk in a stream of server-sent events."""
    for raw_line in response:
        line = raw_line.decode("utf-8")
        if not line.startswith("data:"):
            continue  # a blank line between two events
        data = line.removeprefix("data:").strip()
        if data == "[DONE]":
            return
        yield from json.loads(data).get("choices", [])


def add_fragment(calls, fragment):
    """Add one streamed piece to the tool call that it belongs to."""
    if fragment["index"] == len(calls):  # the first piece of a new call
        function = {"name": fragment["function"]["name"], "arguments": ""}
        calls.append({"id": fragment["id"], "type": "function", "function": function})
    calls[fragment["index"]]["function"]["arguments"] += fragment["function"].get("arguments") or ""


def read_stream(response):
    """Print a streamed reply as it arrives, and return it as one message."""
    reply = {"role": "assistant", "content": ""}
    finished = False
    for choice in read_choices(response):
        piece = choice["delta"].get("content") or ""
        print(piece, end="", flush=True)
        reply["content"] += piece
        for fragment in choice["delta"].get("tool_calls") or []:
            add_fragment(reply.setdefault("tool_calls", []), fragment)
        if choice.get("finish_reason"):
            finished = True
    print()
    if not finished:
        raise ConnectionError("the reply was cut short")
    return reply


def seconds_to_wait(error, usual):
    """The server knows best when to come back. Without its advice, wait the usual time."""
    try:
        if "Retry-After-Ms" in error.headers:
            return float(error.headers["Retry-After-Ms"]) / 1000
        return float(error.headers.get("Retry-After", usual))
    except ValueError:  # the header may hold a date instead
        return usual


def ask(context, messages, **settings):
    """Return the model's next message in this conversation, or raise ModelError."""
    body = {"model": context.model_name, "messages": messages, "stream": True, **settings}
    for attempt in range(MAX_ATTEMPTS):
        wait = FIRST_WAIT_SECONDS * 2**attempt
        try:
            with post(context, body) as response:
                return read_stream(response)
        except urllib.error.HTTPError as error:
            if error.code not in (408, 409, 429) and error.code < 500:
                raise ModelError(f"the request was refused with status {error.code}") from error
            wait = seconds_to_wait(error, wait)
        except (OSError, http.client.HTTPException, ValueError) as error:
            print(f"(The reply did not arrive whole: {error})")
        if attempt + 1 < MAX_ATTEMPTS:
            time.sleep(wait)
    raise ModelError(f"there was no reply after {MAX_ATTEMPTS} attempts")


def parse_order(text):
    """Return the order in a reply. Raise ValueError, saying why, if there is none."""
    order = json.loads(text)  # its JSONDecodeError is a kind of ValueError
    if not isinstance(order, dict):
        raise ValueError("it is not a JSON object")
    if not isinstance(order.get("title"), str):
        raise ValueError("title must be text")
    if type(order.get("quantity")) is not int or order["quantity"] < 1:
        raise ValueError("quantity must be a whole number, at least 1")
    return order


def save_order(context, order):
    path = Path(context.artifacts_directory) / "orders.jsonl"
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(order) + "\n")


def take_order(context, history):
    """Get the customer's order from the model as JSON, and save it."""
    for _ in range(MAX_ORDER_ATTEMPTS):
        reply = ask(context, history, response_format=ORDER_FORMAT)
        history.append(reply)
        try:
            order = parse_order(reply["content"])
        except ValueError as problem:
            history.append({"role": "user", "content": f"That is not a valid order: {problem}."})
        else:
            save_order(context, order)
            return
    print("Sorry, I could not take that order.")


def run_tool(call):
    """Carry out one tool call, and return the message that holds its result."""
    try:
        function = shop.FUNCTIONS[call["function"]["name"]]
        result = function(**json.loads(call["function"]["arguments"]))
    except (KeyError, TypeError, ValueError) as problem:
        # The model made the mistake, so tell the model. It can try again.
        result = f"Error: no such tool, or bad arguments ({problem})"
    return {"role": "tool", "tool_call_id": call["id"], "content": str(result)}


def answer(context, history):
    """Ask the model, and run the tools that it calls, until it has an answer."""
    for _ in range(MAX_TOOL_ROUNDS):
        reply = ask(context, history, tools=shop.TOOLS, reasoning_effort="none")
        history.append(reply)
        if "tool_calls" not in reply:
            return
        for call in reply["tool_calls"]:
            history.append(run_tool(call))
    print("Sorry, I could not work that out.")


def run_harness(context):
    instructions = Path(context.instructions_path).read_text(encoding="utf-8")
    # The model remembers nothing, so this list is the conversation's only memory.
    history = [{"role": "system", "content": instructions}]
    while (prompt := context.get_user_prompt()) is not None:
        history.append(prompt)
        try:
            if prompt["content"].startswith("/order"):
                take_order(context, history)
            else:
                answer(context, history)
        except ModelError as error:
            print(f"Sorry, {error}.")


if __name__ == "__main__":
    from practicum.harness import run_live_harness

    raise SystemExit(run_live_harness(run_harness))
