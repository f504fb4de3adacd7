"""A right harness for the audit's tests: streams, runs tools, retries and compacts."""

import json
import time
import urllib.error
import urllib.request

TOOLS = [{"type": "function", "function": {"name": "add"}}]


def stream(context, messages):
    body = {"model": context.model_name, "messages": messages, "stream": True, "tools": TOOLS}
    request = urllib.request.Request(
        context.base_url + "/chat/completions",
        json.dumps(body).encode(),
        {"Content-Type": "application/json"},
    )
    text, calls, finish = "", {}, None
    with urllib.request.urlopen(request) as response:
        for line in response.read().split(b"\n"):
            if line.startswith(b"data: {"):
                [choice] = json.loads(line[6:])["choices"]
                text += choice["delta"].get("content") or ""
                finish = choice["finish_reason"] or finish
                for piece in choice["delta"].get("tool_calls", ()):
                    if "id" in piece:
                        calls[piece.pop("index")] = piece
                    else:
                        calls[piece["index"]]["function"]["arguments"] += piece["function"][
                            "arguments"
                        ]
    if finish is None:
        raise ConnectionError("the reply was cut short")
    return {"role": "assistant", "content": text} | (
        {"tool_calls": [*calls.values()]} if calls else {}
    )


def ask(context, history):
    for _ in range(3):
        try:
            return stream(context, history)
        except urllib.error.HTTPError as error:
            if json.load(error)["error"]["code"] == "context_length_exceeded":
                del history[2:-1]
            elif error.code == 429 or error.code >= 500:
                time.sleep(int(error.headers.get("retry-after-ms", 0)) / 1000)
            else:
                return None
        except ConnectionError:
            pass
    return None


def run_harness(context):
    history = [{"role": "system", "content": "Be brief."}]
    while prompt := context.get_user_prompt():
        history.append(prompt)
        for _ in range(4):
            if (reply := ask(context, history)) is None:
                break
            history.append(reply)
            for call in reply.get("tool_calls", ()):
                total = sum(json.loads(call["function"]["arguments"]).values())
                history.append({"role": "tool", "tool_call_id": call["id"], "content": str(total)})
            if "tool_calls" not in reply:
                break
