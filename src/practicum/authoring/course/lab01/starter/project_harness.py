"""The assistant at Corner Books: a program that talks to a language model."""

import json
import urllib.request


def post(context, body):
    """Send one request to the model's server, and return its open response."""
    request = urllib.request.Request(
        context.base_url + "/chat/completions",
        data=json.dumps(body).encode("utf-8"),
        headers={"Content-Type": "application/json", "Authorization": "Bearer " + context.api_key},
    )
    return urllib.request.urlopen(request, timeout=context.timeout_seconds)


def ask(context, messages):
    """Return the model's next message in this conversation."""
    body = {"model": context.model_name, "messages": messages}
    with post(context, body) as response:
        reply = json.load(response)["choices"][0]["message"]
    print(reply["content"])
    return {"role": "assistant", "content": reply["content"]}


def run_harness(context):
    # TODO 1: Read the file at context.instructions_path. Start a list named `history` with one
    #   message: {"role": "system", "content": <the file's text>}.
    while (prompt := context.get_user_prompt()) is not None:
        # TODO 2: Append the prompt to the history, and send the whole history.
        # TODO 3: Append the reply, which `ask` returns, to the history too.
        ask(context, [prompt])


if __name__ == "__main__":
    from practicum.harness import run_live_harness

    raise SystemExit(run_live_harness(run_harness))
