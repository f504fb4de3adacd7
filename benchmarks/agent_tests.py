"""A suite of 200 agent tests, each with its own script, beside aimock-pytest. Needs npm.

python benchmarks/agent_tests.py [--aimock NODE_MODULES_PARENT] [--python ENV_PYTHON] [--rounds N]

Each figure is a whole pytest run. The SDK's own time is that of the same suite with no server:
its transport hands back ready replies. A second baseline sends those replies over a real socket,
and so shows the part that the SDK's HTTP code adds to any server.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from _support import ENVIRONMENT, ROOT, install

AIMOCK, PLUGIN = "@copilotkit/aimock@1.44.0", "aimock-pytest==0.7.0"
TESTS = 200
#: A Node process for each of 200 tests takes minutes, so that figure is scaled from fewer.
FEW = 5

AGENT = """
import json, os, ssl
import httpx2, openai, pytest

CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": CITY}}]
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # loading certificates would drown all else
each = pytest.mark.parametrize("n", range(int(os.environ["TESTS"])))

def check(n, base_url, transport=None):
    http = httpx2.Client(verify=NO_TLS, trust_env=False, transport=transport)
    with openai.OpenAI(base_url=base_url, api_key="k", http_client=http) as client:
        messages = [{"role": "user", "content": f"Weather in town {n}?"}]
        while True:
            reply = client.chat.completions.create(model="m", messages=messages, tools=TOOLS)
            messages.append(message := reply.choices[0].message)
            if not message.tool_calls:
                break
            [call] = message.tool_calls
            result = f"Mild in {json.loads(call.function.arguments)['city']}"
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    assert (messages[2]["content"], message.content) == (f"Mild in town {n}", f"Answer {n}")
"""
READY = """
def ready(n):
    function = {"name": "weather", "arguments": json.dumps({"city": f"town {n}"})}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    for said in ({"tool_calls": [{"id": "c", "type": "function", "function": function}]},
                 {"content": f"Answer {n}"}):
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **said}}
        yield {"id": "r", "choices": [choice], "usage": usage}
"""
ALONE = (
    READY
    + """
@each
def test(n):
    replies = ready(n)
    transport = httpx2.MockTransport(lambda request: httpx2.Response(200, json=next(replies)))
    check(n, "http://127.0.0.1/v1", transport)
"""
)
SOCKET = (
    READY
    + r"""
import itertools, socket, threading
LISTENER = socket.create_server(("127.0.0.1", 0))
HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"

def serve():
    for n in itertools.count():
        with LISTENER.accept()[0] as client:
            for reply in ready(n):
                while not client.recv(65536).endswith(b"}"):
                    pass
                body = json.dumps(reply).encode()
                client.sendall(HEAD % len(body) + body)

threading.Thread(target=serve, daemon=True).start()

@each
def test(n):
    check(n, f"http://127.0.0.1:{LISTENER.getsockname()[1]}/v1")
"""
)
OURS = """
@each
def test(simulator, n):
    call = {"call": "weather", "arguments": {"city": f"town {n}"}}
    check(n, simulator([call, f"Answer {n}"]).base_url)
"""
THEIRS = """
@each
def test(FIXTURE, n):
    mock = FIXTURE
    RESET
    call = {"name": "weather", "arguments": json.dumps({"city": f"town {n}"})}
    mock.on_message(f"town {n}?", {"content": f"Answer {n}"}, hasToolResult=True)
    mock.on_message(f"town {n}?", {"toolCalls": [call]}, hasToolResult=False)
    check(n, f"{mock.base_url}/v1")
"""
SHARED = THEIRS.replace("FIXTURE", "aimock_session").replace("RESET", "mock.reset()")
FRESH = THEIRS.replace("FIXTURE", "aimock").replace("RESET", "")
#: The suite, its plugin and its number of tests.
SUITES = {
    "The SDK alone": (ALONE, None, TESTS),
    "A socket with ready replies": (SOCKET, None, TESTS),
    "Practicum": (OURS, "practicum.pytest_plugin", TESTS),
    "aimock, one shared server": (SHARED, "aimock_pytest.plugin", TESTS),
    "aimock, a server for each test": (FRESH, "aimock_pytest.plugin", FEW),
    "few": (ALONE, None, FEW),
}


def run(python, folder, name, aimock):
    """Seconds on the clock, and of CPU for pytest and its children."""
    source, plugin, count = SUITES[name]
    file = folder / f"test_{[*SUITES].index(name)}.py"
    if not file.exists():
        file.write_text(AGENT + source)
    settings = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "TESTS": str(count)}
    settings["AIMOCK_CLI_PATH"] = str(aimock / "node_modules/@copilotkit/aimock/dist/cli.js")
    command = [python, "-m", "pytest", "-q", file, *(["-p", plugin] if plugin else [])]
    started, used = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(
        command, cwd=folder, env=ENVIRONMENT | settings, capture_output=True, text=True
    )
    if f"{count} passed" not in done.stdout:
        raise SystemExit(f"{name} failed:\n{done.stdout[-3000:]}{done.stderr}")
    return time.perf_counter() - started, sum(os.times()[2:4]) - used


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--aimock", type=Path, help="a folder in which npm has installed it")
    parser.add_argument("--python", help="one with Practicum, openai, pytest and aimock-pytest")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if not options.aimock:
            subprocess.run(["npm", "install", "--silent", "--prefix", folder, AIMOCK], check=True)
        python = (
            options.python or install(folder / "env", ROOT, "openai", "pytest", PLUGIN) / "python"
        )
        rounds = [
            {name: run(python, folder, name, options.aimock or folder) for name in SUITES}
            for _ in range(options.rounds + 1)
        ][1:]  # the first fills the bytecode cache
    for column, title in enumerate(("On the clock", "CPU")):
        took = {name: statistics.median(one[name][column] for one in rounds) for name in SUITES}
        alone = {TESTS: took.pop("The SDK alone"), FEW: took.pop("few")}
        print(f"{title}: the SDK alone takes {alone[TESTS]:.2f} s for {TESTS} tests. Above that:")
        added = {name: (took[name] - alone[SUITES[name][2]]) / SUITES[name][2] for name in took}
        floor, ours = added.pop("A socket with ready replies"), added["Practicum"]
        print(f"  {'A socket with ready replies':32}{floor * 1000:7.1f} ms a test")
        for name, each in added.items():
            ratios = (
                f"{each / ours:7.1f} x, or {(each - floor) / (ours - floor):.1f} x above the socket"
            )
            print(f"  {name:32}{each * 1000:7.1f} ms a test{ratios}")


main()
