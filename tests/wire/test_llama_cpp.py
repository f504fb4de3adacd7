"""The llama.cpp dialect. Set PRACTICUM_LLAMA_URL to compare it with a running llama-server."""

import os
import re
from types import SimpleNamespace

import pytest
from wire.kit import CHAT, OSLO, TOOLS, Talk, always, ask, body_for, send, user

from practicum import Simulator
from practicum.server.host import Host
from practicum.server.model_service import ModelService
from practicum.simulator.simulation import Settings, Simulation
from practicum.support.sockets import listen, url_of


@pytest.fixture(scope="module")
def sim():
    rules = [{"when": {"exact": "call"}, "reply": OSLO}]
    scenario = always(
        "Hello there, my good friend.", model="tiny", context={"limit": 80}, rules=rules
    )
    with Simulator(scenario, dialect="llama.cpp") as running:
        yield running


def test_a_reply(sim):
    reply = ask(sim, temperature="hot")
    assert (reply.headers["server"], reply.json["model"]) == ("llama.cpp", "tiny")
    assert re.fullmatch("chatcmpl-[A-Za-z0-9]{32}", reply.json["id"])
    message = {"role": "assistant", "content": "Hello there, my good friend."}
    assert reply.json["choices"] == [{"finish_reason": "stop", "index": 0, "message": message}]
    assert (reply.json["timings"]["predicted_n"], reply.json["timings"]["predicted_ms"]) == (7, 140)


@pytest.mark.parametrize("options", [{}, {"stream_options": {"include_usage": True}}])
def test_a_stream_opens_with_null_and_ends_with_timings(sim, options):
    first, *middle, last = ask(sim, stream=True, **options).events
    assert first["choices"][0]["delta"] == {"role": "assistant", "content": None}
    assert not any("timings" in chunk or "usage" in chunk for chunk in middle)
    assert ("timings" in last, "usage" in last) == (True, bool(options))


def test_tool_calls(sim):
    message = ask(sim, prompt="call", tools=TOOLS["chat"]).json["choices"][0]["message"]
    assert message["content"] == ""
    assert re.fullmatch("[A-Za-z0-9]{32}", message["tool_calls"][0]["id"])
    assert Talk(sim, "chat", stream=True).say("call").calls == [("weather", '{"city": "Oslo"}')]


def test_overflow_and_a_full_window(sim):
    error = ask(sim, prompt="x" * 400, stream=True).error
    assert (error["code"], error["type"]) == (400, "exceed_context_size_error")
    assert (error["n_prompt_tokens"], error["n_ctx"]) == (107, 80)
    full = ask(sim, prompt="x" * 280).json
    assert (full["choices"][0]["finish_reason"], full["usage"]["total_tokens"]) == ("length", 80)


def test_errors(sim):
    broken = {"id": "a", "type": "function", "function": {"name": "w", "arguments": "{"}}
    replies = [
        send(sim, CHAT, b"{"),
        ask(sim, prompt=[user("Hi"), {"role": "assistant", "tool_calls": [broken]}]),
        send(sim, CHAT, {}),
        ask(sim, tools=[{"type": "function"}]),
        send(sim, "/nothing"),
        send(sim, "/metrics"),
    ]
    assert [(reply.status, reply.error["code"], reply.error["type"]) for reply in replies] == [
        *[(500, 500, "server_error")] * 2,
        *[(400, 400, "invalid_request_error")] * 2,
        (404, 404, "not_found_error"),
        (501, 501, "not_supported_error"),
    ]


def test_health_while_loading(sim):
    assert send(sim, "/health").json == {"status": "ok"}
    loading = Simulation(sim.scenario, Settings(dialect="llama.cpp", startup_delay_ms=60_000))
    listener = listen()
    with Host({listener: ModelService(loading)}):
        reply = send(SimpleNamespace(url=url_of(listener)), "/health")
    assert reply.error == {"message": "Loading model", "type": "unavailable_error", "code": 503}


def test_its_own_routes(sim):
    text = "Hi, 日本\0"
    tokens = send(sim, "/tokenize", {"content": text}).json["tokens"]
    assert send(sim, "/detokenize", {"tokens": tokens}).json == {"content": text}
    pieces = send(sim, "/tokenize", {"content": text, "with_pieces": True}).json["tokens"]
    assert [piece["piece"] for piece in pieces[:2]] == ["Hi, ", [230, 151, 165, 230]]
    assert send(sim, "/props").json["default_generation_settings"]["n_ctx"] == 80
    prompt = send(sim, "/apply-template", body_for("chat")).json["prompt"]
    assert prompt == "<|im_start|>user\nHello<|im_end|>\n<|im_start|>assistant\n"


def shape(value):
    """Keys and types. The sampler's own settings are not imitated."""
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items() if key != "params"}
    if isinstance(value, list):
        return [shape(item) for item in value[:1]]
    return "number" if type(value) in (int, float) else type(value).__name__


def short(**more):
    return CHAT, body_for("chat", **{"max_tokens": 2, "temperature": 0, **more})


@pytest.mark.live
@pytest.mark.skipif("PRACTICUM_LLAMA_URL" not in os.environ, reason="needs PRACTICUM_LLAMA_URL")
@pytest.mark.parametrize(
    ("path", "body"),
    [
        *((path, None) for path in ("/health", "/v1/models", "/props", "/nothing", "/metrics")),
        ("/tokenize", {"content": "Hello world"}),
        ("/tokenize", {"content": "Hello world", "with_pieces": True}),
        ("/detokenize", {"tokens": [1000]}),
        ("/apply-template", body_for("chat")),
        short(),
        short(n=2),
        short(stream=True),
        short(stream=True, stream_options={"include_usage": True}),
        short(temperature="hot"),
        short(tool_choice="sometimes"),
        short(tool_choice={"type": "function"}),
        short(response_format={"type": "poem"}),
        short(messages=[]),
        short(messages=[{"role": "user"}]),
        short(messages=[user("word " * 9000)], stream=True),
        (CHAT, {}),
        (CHAT, b"{"),
    ],
)
def test_beside_a_real_server(sim, path, body):
    def seen(server):
        reply = send(server, path, body)
        events = reply.events
        documents = [*events[:2], *events[-2:][1:]] if events else [reply.json]
        kind = reply.error["type"] if reply.status != 200 else None
        headers = [reply.headers[name] for name in ("server", "content-type", "transfer-encoding")]
        return reply.status, kind, headers, [shape(document) for document in documents]

    assert seen(sim) == seen(SimpleNamespace(url=os.environ["PRACTICUM_LLAMA_URL"]))


SAID = {"role": "assistant", "content": "So"}


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"messages": [user("Hi"), SAID, SAID]}, 400),
        ({"messages": [user([{"type": "file", "file": {}}])]}, 400),
        ({"grammar": "root ::= x", "tools": TOOLS["chat"]}, 400),
        ({"grammar": "root ::= x", "json_schema": {}}, 400),
        ({"top_logprobs": 2}, 400),
        ({"logprobs": True, "stream": True, "tools": TOOLS["chat"]}, 400),
        ({"logprobs": True, "top_logprobs": 2, "grammar": "root ::= x"}, 200),
        ({"messages": [user([{"type": "input_video", "input_video": {"data": "AA"}}])]}, 200),
    ],
)
def test_what_its_source_refuses(simulator, fields, status):
    assert ask(simulator(always("Yes"), dialect="llama.cpp"), **fields).status == status
