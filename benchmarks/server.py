"""The Model Simulator beside aimock, and its own limits. Needs wrk, and npm for the peer.

python benchmarks/server.py [--aimock NODE_MODULES_PARENT] [--only throughput,routes,...]
"""

import argparse
import asyncio
import json
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

import psutil

AIMOCK = "@copilotkit/aimock@1.44.0"
CHAT = "/v1/chat/completions"
SHORT = "The gate is open from dawn until dusk."
# Five characters a word, so that both servers cut it into the same 50 chunks.
LONG = "word " * 50
ROUNDS = 5
#: wrk puts a new number in its place each time, so that no server can reuse its work on a body.
COUNTER = "#COUNTER#"
VARYING = f"""
local before, after = wrk.body:match("^(.*){COUNTER}(.*)$")
local count = 0
request = function()
  count = count + 1
  return wrk.format(nil, nil, nil, before .. count .. after)
end"""


def version_2(**more):
    rules = [
        {"when": {"contains_any": ["hours"]}, "reply": SHORT},
        {"when": {"contains_any": ["story"]}, "reply": LONG},
    ]
    return {"schema_version": 2, "rules": rules, **more}


def version_1(states=1):
    def state(number):
        matches = {
            "hours": {"contains_any": ["hours"]},
            "story": {"contains_any": ["story"]},
            "other": {"fallback": True},
        }
        transitions = [
            {
                "id": f"{name}-{number}",
                "priority": -rank,
                "match": match,
                "response": "long" if name == "story" else "short",
                "next_state": f"s{(number + 1) % states}",
            }
            for rank, (name, match) in enumerate(matches.items())
        ]
        return {"allow_self_loop": True, "transitions": transitions}

    return {
        "schema_version": 1,
        "scenario": {
            "id": "bench",
            "version": "1.0.0",
            "title": "Benchmark",
            "seed": 1,
            "model_alias": "bench",
            "visibility": "practice",
            "initial_state": "s0",
        },
        "defaults": {
            "timing": {"ttft_ms": 0, "tokens_per_second": 50, "chunk_tokens": 1},
            "context": {
                "limit": 128_000,
                "reserved_completion": 1,
                "accounting": "approximate",
                "overflow_policy": "reject",
            },
        },
        "responses": {
            name: {"content": text, "finish_reason": "stop"}
            for name, text in (("short", SHORT), ("long", LONG))
        },
        "states": {f"s{number}": state(number) for number in range(states)},
    }


def ask(stream=False, earlier=0):
    history = [
        {"role": ("assistant", "user")[number % 2], "content": f"Message {number}. {SHORT * 3}"}
        for number in range(1, earlier + 1)
    ]
    prompt = "Tell me a story." if stream else "What are your hours?"
    prompt += f" ({COUNTER})" if earlier else ""
    messages = [*history, {"role": "user", "content": prompt}]
    return {"model": "bench", "messages": messages, "stream": stream}


def post(url, body, headers=()):
    headers = {"Content-Type": "application/json", **dict(headers)}
    with urlopen(Request(url, json.dumps(body).encode(), headers)) as reply:
        return reply.read()


class Server:
    def __init__(self, process, port):
        self.process, self.port, self.url = process, port, f"http://127.0.0.1:{port}"

    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])

    def megabytes(self):
        return self.process.memory_info().rss / 1e6

    def session(self):
        created = json.loads(post(f"{self.url}/sim/v1/sessions", {}))
        return {"X-CIT-Sim-Session": created["session_id"]}


@contextmanager
def started(command, folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with (folder / f"{port}.log").open("wb") as log:
        process = psutil.Popen([*command, "--port", str(port)], cwd=folder, stdout=log)
    try:
        while True:
            try:
                urlopen(f"http://127.0.0.1:{port}/health").close()
                break
            except OSError:
                if process.poll() is not None:
                    raise SystemExit(f"{command} did not start.") from None
                time.sleep(0.02)
        yield Server(process, port)
    finally:
        process.terminate()
        process.wait()


def practicum(scenario, folder, acceleration="inf"):
    home = Path(tempfile.mkdtemp(dir=folder))
    (home / "scenario.json").write_text(json.dumps(scenario))
    serve = [sys.executable, "-m", "practicum", "serve", "scenario.json"]
    return started([*serve, "--acceleration", acceleration], home)


def aimock(installed, folder):
    if installed is None:
        installed = folder
        npm = ["npm", "install", "--silent", "--prefix", folder, AIMOCK]
        subprocess.run(npm, check=True)
    fixtures = [
        {"match": {"userMessage": word}, "response": {"content": text}}
        for word, text in (("hours", SHORT), ("story", LONG))
    ]
    (folder / "aimock.json").write_text(json.dumps({"fixtures": fixtures}))
    program = installed.resolve() / "node_modules/.bin/llmock"
    return started(["node", program, "--fixtures", "aimock.json", "--chunk-size", "5"], folder)


def load(server, body, headers, folder, seconds=1, path=CHAT):
    """Requests a second, and the server's CPU microseconds for each."""
    script = folder / "request.lua"
    posting = ['wrk.method = "POST"', f"wrk.body = [==[{json.dumps(body)}]==]"]
    lines = [] if body is None else posting
    for name, value in {"Content-Type": "application/json", **headers}.items():
        lines.append(f'wrk.headers["{name}"] = "{value}"')
    lines += [VARYING] if COUNTER in json.dumps(body) else []
    script.write_text("\n".join(lines))
    before = server.cpu_seconds()
    wrk = ["wrk", "-t1", "-c16", f"-d{seconds}s", "-s", script, server.url + path]
    report = subprocess.run(wrk, capture_output=True, text=True, check=True).stdout
    if "Non-2xx" in report or "Socket errors" in report:
        raise SystemExit(f"Some requests failed:\n{report}")
    count = int(re.search(r"(\d+) requests in", report)[1])
    rate = float(re.search(r"Requests/sec:\s+([\d.]+)", report)[1])
    return rate, 1e6 * (server.cpu_seconds() - before) / count


def compare(title, body, rivals, folder):
    """The first rival is the peer. Rounds are interleaved, so that all meet the same noise."""
    for _, server, headers in rivals:
        chunks = post(server.url + CHAT, body, headers).count(b'"content":"word "')
        assert chunks == (50 if body["stream"] else 0), chunks
    load(rivals[0][1], body, {}, folder, seconds=5)  # lets Node compile its hot paths
    rounds = [
        [load(server, body, headers, folder) for _, server, headers in rivals]
        for _ in range(ROUNDS)
    ]
    medians = [
        [statistics.median(figures) for figures in zip(*runs, strict=True)]
        for runs in zip(*rounds, strict=True)
    ]
    peer_rate, peer_cpu = medians[0]
    print(f"\n{title:<34}{'requests/s':>11}{'ratio':>7}{'CPU us':>9}{'ratio':>7}")
    for (name, _, _), (rate, cpu) in zip(rivals, medians, strict=True):
        print(
            f"  {name:<32}{rate:>11,.0f}{rate / peer_rate:>7.1f}{cpu:>9.0f}{peer_cpu / cpu:>7.1f}"
        )


def throughput(options, folder):
    with ExitStack() as running:
        rivals = [("aimock", running.enter_context(aimock(options.aimock, folder)), {})]
        for version in options.versions:
            scenario = version_2() if version == 2 else version_1()
            server = running.enter_context(practicum(scenario, folder))
            print(f"Idle memory, version {version}: {server.megabytes():.0f} MB")
            rivals.append((f"version {version}", server, {}))
            rivals.append((f"version {version}, session header", server, server.session()))
        steps = [{"user": f"Question {number}", "reply": SHORT} for number in range(20)]
        server = running.enter_context(practicum(version_2(steps=steps), folder))
        rivals.append(("version 2, with 20 steps", server, {}))
        compare("Plain", ask(), rivals, folder)
        compare("50-chunk stream", ask(stream=True), rivals, folder)
        compare("100 messages, the last one new", ask(earlier=99), rivals, folder)
        sizes = ", ".join(f"{name} {server.megabytes():.0f} MB" for name, server, _ in rivals[::2])
        print(f"\nMemory after the load: {sizes}")


def scale(options, folder):
    steps = [{"user": f"Question {number}", "reply": SHORT} for number in range(5000)]
    print(f"\n{'5,000 states or steps':<34}{'requests/s':>11}{'CPU us':>9}{'start s':>9}")
    for name, scenario in (("version 1", version_1(5000)), ("version 2", version_2(steps=steps))):
        began = time.perf_counter()
        with practicum(scenario, folder) as server:
            took = time.perf_counter() - began
            rate, cpu = load(server, ask(), server.session(), folder)
        print(f"  {name:<32}{rate:>11,.0f}{cpu:>9.0f}{took:>9.2f}")


def routes(options, folder):
    def responses(chat):
        return {"model": "bench", "input": chat["messages"], "stream": chat["stream"]}

    def gemini(chat):
        roles = {"user": "user", "assistant": "model"}
        turns = [(roles[turn["role"]], turn["content"]) for turn in chat["messages"]]
        return {"contents": [{"role": role, "parts": [{"text": text}]} for role, text in turns]}

    print(f"\n{'Other routes':<58}{'requests/s':>11}{'CPU us':>9}")
    with practicum(version_2(), folder) as server:
        session = f"/sim/v1/sessions/{server.session()['X-CIT-Sim-Session']}"
        jobs = [("/health", "", None), ("/v1/models", "", None), (f"{session}/options", "", None)]
        sizes = {"": ask(), "stream": ask(stream=True), "100 messages": ask(earlier=99)}
        for size, chat in sizes.items():
            jobs.append(("/v1/responses", size, responses(chat)))
            jobs.append(("/v1/messages", size, chat | {"max_tokens": 500}))
            jobs.append(("/api/chat", size, chat))
            action = "streamGenerateContent?alt=sse" if chat["stream"] else "generateContent"
            jobs.append((f"/v1/models/bench:{action}", size, gemini(chat)))
        jobs.append((f"{CHAT}/input_tokens", "", ask()))
        for count in (1, 100):
            texts = {"model": "bench", "input": [SHORT] * count, "encoding_format": "base64"}
            jobs.append(("/v1/embeddings", f"{count} text(s)", texts))
        jobs.append(("/sim/v1/sessions", "create", {}))
        for path, size, body in jobs:
            rate, cpu = load(server, body, {}, folder, path=path)
            print(f"  {f'{path} {size}':<56}{rate:>11,.0f}{cpu:>9.0f}")


class Listener(asyncio.Protocol):
    """Times one stream, from its request to its last byte."""

    def __init__(self):
        self.data, self.took = b"", asyncio.get_running_loop().create_future()

    def connection_made(self, transport):
        self.transport = transport

    def ask(self, request):
        self.began = time.perf_counter()
        self.transport.write(request)

    def data_received(self, data):
        self.data += data
        if self.data.endswith(b"\r\n0\r\n\r\n"):
            self.took.set_result(time.perf_counter() - self.began)

    def connection_lost(self, error):
        if not self.took.done():
            self.took.set_result(None)


async def paced_streams(port, count):
    body = json.dumps(ask(stream=True))
    request = (
        f"POST {CHAT} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}"
    ).encode()
    connect = asyncio.get_running_loop().create_connection
    listeners = [(await connect(Listener, "127.0.0.1", port))[1] for _ in range(count)]
    for listener in listeners:
        listener.ask(request)
    times = await asyncio.gather(*(listener.took for listener in listeners))
    for listener in listeners:
        listener.transport.close()
    whole = [listener.data.count(b'"content":"word "') == 50 for listener in listeners]
    return [took for took, ok in zip(times, whole, strict=True) if ok and took]


def pacing(options, folder):
    # 500 ms to the first word, then 49 more of 2 tokens each at 25 tokens a second.
    scripted = 0.5 + 49 * 2 / 25
    scenario = version_2(timing={"ttft_ms": 500, "tokens_per_second": 25})
    with practicum(scenario, folder, acceleration="1") as server:
        times = asyncio.run(paced_streams(server.port, 1000))
    errors = [100 * abs(took / scripted - 1) for took in times]
    print(
        f"\n1,000 paced streams of {scripted:.2f} s at once: {1000 - len(times)} failed; off by "
        f"{statistics.median(errors):.1f}% at the median and {max(errors):.1f}% at worst"
    )


STARTS = """
import time, urllib.request
from practicum import Simulator
urllib.request.install_opener(urllib.request.build_opener())
for _ in range(11):
    began = time.perf_counter()
    with Simulator(["Hello."]) as sim:
        urllib.request.urlopen(sim.url + "/health").close()
        print(1000 * (time.perf_counter() - began))
"""
PLUGIN = """
import sys, time, pytest
before, began = set(sys.modules), time.perf_counter()
import practicum.pytest_plugin
print(f"{1000 * (time.perf_counter() - began):.1f} ms, for", *sorted(set(sys.modules) - before))
"""


def start(options, folder):
    def output(code):
        return subprocess.check_output([sys.executable, "-c", code], text=True)

    first, *later = map(float, output(STARTS).split())
    usual = statistics.median(later)
    print(f"\nSimulator, from its start to a first reply: {first:.1f} ms, then {usual:.1f} ms")
    print(f"The pytest plugin adds {output(PLUGIN).strip()}")


def main():
    parts = {part.__name__: part for part in (throughput, routes, scale, pacing, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--aimock", type=Path, help="a folder in which npm has installed it")
    parser.add_argument("--only", default=",".join(parts))
    parser.add_argument("--versions", type=int, nargs="+", default=[2, 1], help="of the file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.only.split(","):
            parts[name](options, Path(folder))


if __name__ == "__main__":
    main()
