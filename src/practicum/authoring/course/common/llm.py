"""What you built in labs 1 to 5, ready to use. The labs provide this file, so do not edit it."""

import http.client
import json
import time
import urllib.error
import urllib.request

EMBEDDING_MODEL = "text-embedding-3-small"
MAX_ATTEMPTS = 4
FIRST_WAIT_SECONDS = 0.5
MAX_TOOL_ROUNDS = 6


class ModelError(Exception):
    """The model gave no reply, and asking again will not help."""


def post(context, path, body):
    """Send a request to the model's server, again if need be, and return the JSON of its reply."""
    request = urllib.request.Request(
        context.base_url + path,
        data=json.dumps(body).encode("utf-8"),
        headers={"Content-Type": "application/json", "Authorization": "Bearer " + context.api_key},
    )
    for attempt in range(MAX_ATTEMPTS):
        wait = FIRST_WAIT_SECONDS * 2**attempt
        try:
            with urllib.request.urlopen(request, timeout=context.timeout_seconds) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            if error.code not in (408, 409, 429) and error.code < 500:
                reason = error.read().decode("utf-8", "replace")
                raise ModelError(f"the request was refused ({error.code}): {reason}") from error
            advice = error.headers.get("Retry-After", "")
            wait = int(advice) if advice.isdigit() else wait
        except (OSError, http.client.HTTPException, ValueError):
            pass  # the reply did not arrive whole
        if attempt + 1 < MAX_ATTEMPTS:
            time.sleep(wait)
    raise ModelError(f"there was no reply after {MAX_ATTEMPTS} attempts")


def chat(context, messages, **settings):
    """Return the model's next message in this conversation, or raise ModelError."""
    if settings.get("tools"):
        settings.setdefault("reasoning_effort", "none")  # OpenAI refuses tools without it
    body = {"model": context.model_name, "messages": messages, **settings}
    return post(context, "/chat/completions", body)["choices"][0]["message"]


def ask(context, instructions, text, **settings):
    """Send only a system message and a user message, and return the text of the reply."""
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
    return chat(context, messages, **settings)["content"] or ""


def read_json(reply):
    """Return the JSON object in a reply, which may have words around it. Or raise ValueError."""
    return json.loads(reply[reply.index("{") : reply.rindex("}") + 1])


def answer(context, history, tools, run_tool):
    """The tool loop. It adds to `history`, and returns the text of the model's last reply.

    It calls run_tool(name, arguments) for each tool call, with the arguments as a dict, and sends
    the model the text that this returns.
    """
    for _ in range(MAX_TOOL_ROUNDS):
        reply = chat(context, history, **({"tools": tools} if tools else {}))
        history.append(reply)
        if not reply.get("tool_calls"):
            return reply["content"]
        for call in reply["tool_calls"]:
            result = _result_of(call["function"], run_tool)
            history.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return "Sorry, I could not work that out."


def _result_of(function, run_tool):
    try:
        arguments = dict(json.loads(function["arguments"]))
    except (TypeError, ValueError):
        return "Error: the arguments must be a JSON object."
    return run_tool(function["name"], arguments)


def embed(context, texts):
    """Return one vector, which is a list of numbers, for each text in the list `texts`."""
    reply = post(context, "/embeddings", {"model": EMBEDDING_MODEL, "input": texts})
    return [item["embedding"] for item in reply["data"]]
