import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wire.kit import (
    ALL_APIS,
    APIS,
    KIOSK,
    PATHS,
    TOOLS,
    Talk,
    always,
    ask,
    body_for,
    path_for,
    send,
    user,
)
from wire.test_requests import ACCEPTED, ITEM, OUTPUT, REFUSED

from practicum import Simulator

TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from(' \n"\\\0\u2028%é'), max_size=40)
CALL = st.fixed_dictionaries(
    {"call": st.just("weather"), "arguments": st.dictionaries(st.sampled_from("abc"), TEXT)}
)
REPLY = st.fixed_dictionaries(
    {"text": TEXT, "reasoning": TEXT, "calls": st.lists(CALL, max_size=3)}
) | st.fixed_dictionaries({"refusal": TEXT})


@pytest.mark.parametrize("api", ALL_APIS)
@settings(max_examples=15)
@given(reply=REPLY, words=st.integers(1, 4), limit=st.integers(16, 40))
def test_a_reassembled_stream_equals_the_plain_reply(api, reply, words, limit):
    # A call that a limit cuts short is, in the plain Messages API alone, an empty object.
    cuts = api != "messages" or not reply.get("calls")
    name = "max_output_tokens" if api == "responses" else "max_tokens"
    more = {name: limit} if cuts else {}
    with Simulator(always(reply, timing={"chunk_words": words})) as sim:
        plain, streamed = (Talk(sim, api, stream).say("Hi", **more) for stream in (False, True))
        assert (streamed, streamed.tokens) == (plain, plain.tokens)
        if api == "responses":  # its SDK takes the last event's word for it
            events = ask(sim, api, stream=True, tools=TOOLS[api], **more).events
            whole = plain.reasoning + plain.text + plain.refusal
            whole += "".join(arguments for _, arguments in plain.calls)
            assert "".join(event.get("delta", "") for event in events) == whole


VOCABULARY = """type text role user assistant tool function name content id object array string
required properties items $ref # anyOf allOf json_schema json_object schema auto any custom input
parts model functionCall function_response args response parameters OBJECT thread create
continue reasoning
arguments tool_use tool_result function_call item_reference allowed_tools minimum"""
WORDS = VOCABULARY.split()
ODD = [0, -1, 1.5, 2**63, 10**30, 1e308, "", "\ud800", "\0", None, True, [], {}]
SCHEMA = {
    "type": "object",
    "properties": {"a": {"type": "array", "items": {"type": "integer", "minimum": 1}}},
}
CLOSED = {"type": "object", "properties": {"a": {"enum": [1]}}, "additionalProperties": False}
FORMATS = {
    "chat": {
        "response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": SCHEMA}}
    },
    "responses": {"text": {"format": {"type": "json_schema", "name": "a", "schema": SCHEMA}}},
    "messages": {"output_config": {"format": {"type": "json_schema", "schema": CLOSED}}},
    "gemini": {
        "generationConfig": {"responseMimeType": "application/json", "responseSchema": SCHEMA}
    },
    "ollama": {"format": SCHEMA, "options": {"num_predict": 9, "stop": ["a"]}},
}
FORCED = {"chat": "required", "responses": "required", "messages": {"type": "any"}}
LISTED = {"type": "message", "id": "m", "status": "completed"}
LISTED |= user([{"type": "input_text", "text": "a"}])
SEEDS = [
    *(
        (path_for(case[0], "kiosk-small"), body_for(case[0]) | case[1])
        for case in (*ACCEPTED, *REFUSED)
    ),
    *((path_for(api, "kiosk-small"), body_for(api, **FORMATS[api])) for api in [*FORMATS] * 5),
    *((PATHS[api], body_for(api, tools=TOOLS[api], tool_choice=FORCED[api])) for api in APIS * 5),
    ("/v1/chat/completions/input_tokens", body_for("chat")),
    ("/v1/responses/input_tokens", body_for("responses")),
    ("/v1/messages/count_tokens", body_for("messages")),
    ("/v1/embeddings", {"model": "e", "input": ["a", "b"], "dimensions": 3}),
    ("/v1/completions", {"prompt": ["a"], "suffix": "b", "logprobs": 1, "n": 2, "stream": True}),
    ("/v1/responses/compact", body_for("responses", [user("a"), ITEM, OUTPUT, LISTED])),
    ("/v1/responses", body_for("responses", [LISTED])),
    ("/v1/moderations", {"input": [{"type": "text", "text": "a"}]}),
    ("/v1/conversations", {"items": [user("a"), ITEM], "metadata": {"a": "b"}}),
    ("/v1/responses", body_for("responses", [user("a"), ITEM, OUTPUT], conversation={"id": "c"})),
    ("/v1/messages", body_for("messages", thread={"type": "create"})),
    ("/v1/models/e:batchEmbedContents", {"requests": [{"content": {"parts": [{"text": "a"}]}}]}),
    ("/v1/models/e:countTokens", {"generateContentRequest": body_for("gemini")}),
    ("/api/generate", {"prompt": "a", "images": ["AA"], "context": [1]}),
    ("/api/embed", {"input": ["a"], "dimensions": 3}),
    ("/api/show", {}),
    ("/tokenize", {"content": "é", "with_pieces": True}),
    ("/detokenize", {"tokens": [1]}),
    ("/sim/v1/sessions", {"seed": 1, "attempt_number": 1}),
]


def any_json(draw, depth=2):
    """Not from Hypothesis, whose own work would take longer than the requests."""
    kind, size = draw.randrange(4 if depth else 2), range(draw.randint(1, 3))
    if kind < 2:
        return json.loads(json.dumps(draw.choice((ODD, WORDS)[kind])))
    inner = {draw.choice(WORDS): any_json(draw, depth - 1) for _ in size}
    return inner if kind == 2 else [*inner.values()]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.fixture(scope="module")
def servers():
    sampling = always({"schema": "request"})
    with (
        Simulator(sampling) as strict,
        Simulator(KIOSK) as legacy,
        Simulator(sampling, dialect="llama.cpp") as llama,
    ):
        yield strict, legacy, llama


def assert_no_failure(servers, path, body):
    for sim in servers:
        reply = send(sim, path, body)
        if reply.status >= 500:  # as the real llama.cpp answers what it cannot parse
            assert sim is servers[2], (path, body)
            assert b"simulator failed" not in reply.body


def test_no_change_to_a_request_gives_a_500(servers):
    draw = random.Random(1)
    for path, seed in SEEDS * 3:
        body = json.loads(json.dumps(seed | {"model": "kiosk-small"}))
        for _ in range(draw.randint(1, 2)):
            holder, key = draw.choice([*places(body)])
            holder[key] = any_json(draw)
        assert_no_failure(servers, path, body)


def test_no_other_body_gives_a_500(servers):
    draw = random.Random(1)
    for path in dict(SEEDS):
        for body in (draw.randbytes(draw.randrange(20)), json.dumps(any_json(draw)).encode()):
            assert_no_failure(servers, path, body)
