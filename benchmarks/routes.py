"""CPU time of each route and library call, on a usual input and on one ten times as large.

python benchmarks/routes.py [WORD]    # only the rows whose name holds WORD

A route's figure is the server's own time for one request, whose text it has not seen before.
"""

import http.client
import itertools
import json
import random
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from practicum import Simulator

CHAT, RESPONSES = "/v1/chat/completions", "/v1/responses"
GEMINI = "/v1beta/models/m"
SHAPE = {"type": "object", "properties": {"city": {"type": "string"}}}
DRAW = random.Random(1)
WORDS = ["".join(DRAW.choices("aeioubcdlmnrst", k=DRAW.randint(2, 9))) for _ in range(5000)]
ROUNDS = 5


def text(words=60):
    return " ".join(DRAW.choices(WORDS, k=words))


def turns(size):
    roles = itertools.islice(itertools.cycle(("user", "assistant")), 20 * size + 1)
    return [{"role": role, "content": text()} for role in roles]


def functions(size):
    return [
        {"name": f"f{n}", "description": text(12), "parameters": SHAPE} for n in range(3 * size)
    ]


def chat(size):
    tools = [{"type": "function", "function": one} for one in functions(size)]
    return {"messages": turns(size), "tools": tools}


def responses(size):
    return {"input": turns(size), "tools": [{"type": "function", **one} for one in functions(size)]}


def messages(size):
    tools = [{"name": one["name"], "input_schema": SHAPE} for one in functions(size)]
    return {"messages": turns(size), "tools": tools, "max_tokens": 99_000}


def gemini(size):
    contents = [
        {"role": one["role"].replace("assistant", "model"), "parts": [{"text": one["content"]}]}
        for one in turns(size)
    ]
    return {"contents": contents, "tools": [{"functionDeclarations": functions(size)}]}


def texts(size):
    return {"input": [text(150) for _ in range(10 * size)]}


def gemini_texts(size):
    return {"requests": [{"content": {"parts": [{"text": one}]}} for one in texts(size)["input"]]}


def streamed(body):
    return lambda size: body(size) | {"stream": True}


ROUTES = {
    "Chat Completions": (CHAT, chat),
    "Chat Completions, streamed": (CHAT, streamed(chat)),
    "Completions": ("/v1/completions", lambda size: {"prompt": text(1200 * size)}),
    "Responses": (RESPONSES, responses),
    "Responses, streamed": (RESPONSES, streamed(responses)),
    "Responses, compact": (f"{RESPONSES}/compact", responses),
    "Messages": ("/v1/messages", messages),
    "Messages, streamed": ("/v1/messages", streamed(messages)),
    "Azure": ("/openai/deployments/m/chat/completions?api-version=1", chat),
    "Gemini": (f"{GEMINI}:generateContent", gemini),
    "Gemini, streamed": (f"{GEMINI}:streamGenerateContent?alt=sse", gemini),
    "Ollama": ("/api/chat", lambda size: chat(size) | {"stream": False}),
    "Ollama, streamed": ("/api/chat", chat),
    "Embeddings": ("/v1/embeddings", lambda size: texts(size) | {"encoding_format": "base64"}),
    "Embeddings, Gemini": (f"{GEMINI}:batchEmbedContents", gemini_texts),
    "Embeddings, Ollama": ("/api/embed", texts),
    "Moderation": ("/v1/moderations", texts),
}


def connect(sim):
    return closing(http.client.HTTPConnection(sim.url.removeprefix("http://")))


def post(client, path, body):
    client.request(
        "POST", path, json.dumps({"model": "m"} | body), {"content-type": "application/json"}
    )
    reply = client.getresponse()
    data = reply.read()
    assert reply.status == 200, data
    return data


def server_seconds():
    return time.process_time() - time.thread_time()


def least(action, clock=time.process_time):
    def once():
        started = clock()
        action()
        return clock() - started

    return min(once() for _ in range(ROUNDS))


def always(reply):
    return Simulator({"fallback": reply, "context": {"limit": 10**8}})


def route(path, body):
    def measure(size):
        with always(lambda request: text(100 * size)) as sim, connect(sim) as client:
            return least(lambda: post(client, path, body(size)), server_seconds)

    return measure


def stored(path, first, following):
    """A whole conversation of 20 turns, which the server keeps."""

    def measure(size):
        def converse():
            named = first()
            for _ in range(20 * size):
                named = following(json.loads(post(client, path, named | said(path))), named)

        with always(text()) as sim, connect(sim) as client:
            return least(converse, server_seconds)

    return measure


def said(path):
    turn = [{"role": "user", "content": text()}]
    return {"input": turn} if path == RESPONSES else {"messages": turn, "max_tokens": 999}


def script(size):
    call = {"call": "f0", "result_contains": "mild", "expect": {"tools": ["f0"]}}
    steps = [{"user": f"Question {n}", "reply": [call, text()]} for n in range(10 * size)]
    return {"steps": steps, "context": {"limit": 10**8}}


def agent(sim, size):
    """One conversation of 10 tool rounds."""
    history, tools = [], [{"type": "function", "function": {"name": "f0"}}]
    with connect(sim) as client:
        for n in range(20 * size):
            if n % 2:
                call_id = history[-1]["tool_calls"][0]["id"]
                history.append({"role": "tool", "tool_call_id": call_id, "content": f"mild {n}"})
            else:
                history.append({"role": "user", "content": f"Question {n // 2}"})
            reply = json.loads(post(client, CHAT, {"messages": history, "tools": tools}))
            history.append(reply["choices"][0]["message"])


def start(size):
    data = script(size)
    return least(lambda: Simulator(data).start().close())


def verify(size):
    with Simulator(script(size), strict=True) as sim:
        agent(sim, size)
        return least(sim.verify)


def recorded(size, path):
    path.unlink(missing_ok=True)
    with Simulator(script(size), verify=False) as real, Simulator(path, record=real.url) as sim:
        agent(sim, size)


def record(size):
    with tempfile.TemporaryDirectory() as folder:
        return least(lambda: recorded(size, Path(folder, "r.yaml")), server_seconds)


def replay(size):
    def again():
        with Simulator(path) as sim:
            agent(sim, size)

    with tempfile.TemporaryDirectory() as folder:
        recorded(size, path := Path(folder, "r.yaml"))
        return least(lambda: Simulator(path)) + least(again, server_seconds)


ROWS = {name: route(*how) for name, how in ROUTES.items()} | {
    "20 turns by previous_response_id": stored(
        RESPONSES, dict, lambda reply, _: {"previous_response_id": reply["id"]}
    ),
    "20 turns in a conversation": stored(
        RESPONSES, lambda: {"conversation": f"conv_{DRAW.random()}"}, lambda _, named: named
    ),
    "20 turns in a thread": stored(
        "/v1/messages",
        lambda: {"thread": {"type": "create"}},
        lambda reply, _: {"thread": {"type": "continue", "previous_message_id": reply["id"]}},
    ),
    "Simulator, 10 steps": start,
    "verify, 20 requests": verify,
    "record, 20 requests": record,
    "replay, 20 requests": replay,
}

if __name__ == "__main__":
    print(f"{'ms of CPU':36}{'usual':>9}{'ten times':>11}")
    for name, measure in ROWS.items():
        if all(word in name for word in sys.argv[1:]):
            usual, large = measure(1), measure(10)
            print(f"{name:36}{usual * 1000:9.2f}{large * 1000:11.2f}{large / usual:7.1f} x")
