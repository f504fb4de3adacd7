import asyncio
import socket
import subprocess
import sys
import threading
import time
from urllib.parse import urlsplit

import openai
import pytest
from wire.kit import TOOLS, always, ask

import practicum
from practicum import Simulator


def test_a_list_is_sent_in_order_whatever_is_asked_and_then_ends():
    with Simulator(["One {{ x }}", {"json": {"a": 1}}]) as sim:
        assert [ask(sim).text, ask(sim).text] == ["One {{ x }}", '{"a": 1}']
        assert ask(sim).error["code"] == "script_ended"


def test_requests_are_typed_and_outlive_the_server():
    with Simulator([{"fault": 500}]) as sim:
        ask(sim, "messages", "Hi", system="Be brief", tools=TOOLS["messages"], temperature=0.5)
    [request] = sim.requests
    assert isinstance(request, practicum.ChatRequest)
    assert request.messages == [
        practicum.Message("system", "Be brief"),
        practicum.Message("user", "Hi"),
    ]
    assert (request.tools[0].name, request.body["temperature"]) == ("weather", 0.5)


def test_it_leaves_no_thread_or_port_and_can_start_again():
    threads, sim = threading.active_count(), Simulator(["One"])
    for _ in range(2):
        with sim:
            assert ask(sim).text == "One"
        assert threading.active_count() == threads
        socket.create_server(("127.0.0.1", urlsplit(sim.url).port)).close()


def test_it_starts_inside_a_running_event_loop():
    async def main():
        with Simulator(["One"]) as sim:
            async with openai.AsyncOpenAI(base_url=sim.base_url, api_key=sim.api_key) as client:
                return (await client.responses.create(model="m", input="Hi")).output_text

    assert asyncio.run(main()) == "One"


def test_acceleration_turns_scripted_time_into_waiting():
    with Simulator(always("One", timing={"ttft_ms": 600}), acceleration=10) as sim:
        began = time.monotonic()
        ask(sim, stream=True)
        assert time.monotonic() - began > 0.055


def test_mistakes_are_named():
    with pytest.raises(practicum.InvalidFile, match="Did you mean 'fault'"):
        Simulator([{"falt": 429}])
    with pytest.raises(practicum.PracticumError, match="a list of replies"):
        Simulator("Hello there.")
    with pytest.raises(RuntimeError, match="with Simulator"):
        _ = Simulator(["Hi"]).base_url


def test_the_fixture_keeps_a_proxy_out_of_the_way(request, monkeypatch):
    with Simulator(["From the proxy"]) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        request.getfixturevalue("simulator")(["Direct"])
        with openai.OpenAI() as client:
            assert client.responses.create(model="m", input="Hi").output_text == "Direct"


@pytest.mark.parametrize("word", ["One", "Two"])
def test_the_fixture_points_the_openai_modules_own_client_at_each_server(simulator, word):
    for text in (word, "Again"):
        simulator([text])
        assert openai.responses.create(model="m", input="Hi").output_text == text


def test_the_plugin_imports_nothing_until_it_is_used():
    code = "import sys, pytest, practicum.pytest_plugin; print(*sorted(sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = [name for name in loaded if name.startswith(("practicum", "httptools", "msgspec"))]
    assert ours == ["practicum", "practicum.pytest_plugin", "practicum.version"]
