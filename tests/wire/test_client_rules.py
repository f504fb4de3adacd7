"""Nineteen ways in which other servers have broken real clients."""

import base64
import itertools
import json
import struct

import pytest
from wire.kit import APIS, CHAT, LIMA, OSLO, TOOLS, Talk, always, ask, send, user

from practicum import Simulator


@pytest.fixture(scope="module")
def sim():
    rules = {
        "calls": {"calls": [OSLO, LIMA, OSLO]},
        "think": {"reasoning": "Let me see.", "text": "Four."},
        "filter": {"text": "Well", "finish": "content_filter"},
        "busy": {"fault": 503},
        "break": {"text": "One two three four", "fault": "stream_error"},
    }
    listed = [{"when": {"exact": word}, "reply": reply} for word, reply in rules.items()]
    with Simulator(always("One two three.", rules=listed)) as running:
        yield running


@pytest.fixture(scope="module")
def call_deltas(sim):
    deltas = [
        chunk["choices"][0]["delta"]
        for chunk in ask(sim, prompt="calls", tools=TOOLS["chat"], stream=True).events
    ]
    return [call for delta in deltas for call in delta.get("tool_calls", ())]


def by_call(deltas):
    return [list(group) for _, group in itertools.groupby(deltas, lambda delta: delta["index"])]


def reasons(reply):
    return [chunk["choices"][0]["finish_reason"] for chunk in reply.events]


def test_01_every_call_delta_has_an_integer_index(call_deltas):
    assert {type(delta["index"]) for delta in call_deltas} == {int}


def test_02_indexes_count_from_zero(call_deltas):
    assert [deltas[0]["index"] for deltas in by_call(call_deltas)] == [0, 1, 2]


def test_03_a_call_opens_with_its_id_type_and_name(call_deltas):
    for first, *_ in by_call(call_deltas):
        assert first["id"]
        assert (first["type"], first["function"]["name"]) == ("function", "weather")


def test_04_the_header_is_not_repeated(call_deltas):
    for _, *later in by_call(call_deltas):
        assert len(later) > 1
        assert all(
            set(d) == {"index", "function"} and set(d["function"]) == {"arguments"} for d in later
        )


def test_05_arguments_are_a_string_of_json(sim):
    call = ask(sim, prompt="calls", tools=TOOLS["chat"]).json["choices"][0]["message"][
        "tool_calls"
    ][0]
    assert json.loads(call["function"]["arguments"]) == {"city": "Oslo"}


@pytest.mark.parametrize("api", APIS)
def test_06_call_ids_differ_across_turns(sim, api):
    talk = Talk(sim, api)
    first = talk.say("calls")
    talk.answer(first)
    ids = first.ids + talk.say("calls").ids
    assert len(set(filter(None, ids))) == 6


def test_07_finish_reasons_are_the_known_ones(sim):
    replies = [
        ask(sim),
        ask(sim, max_tokens=1),
        ask(sim, prompt="calls", tools=TOOLS["chat"]),
        ask(sim, prompt="filter"),
    ]
    found = [reply.json["choices"][0]["finish_reason"] for reply in replies]
    assert found == ["stop", "length", "tool_calls", "content_filter"]


def test_08_a_stream_has_its_finish_reason_last(sim):
    assert reasons(ask(sim, stream=True)) == [None, None, None, None, "stop"]
    assert reasons(ask(sim, stream=True, max_tokens=1)) == [None, None, "length"]


def test_09_usage_is_one_extra_chunk(sim):
    reply = ask(sim, stream=True, stream_options={"include_usage": True})
    *earlier, finish, usage = reply.events
    assert (usage["choices"], usage["usage"]["completion_tokens"]) == ([], 4)
    assert finish["choices"][0]["finish_reason"] == "stop"
    assert all(chunk["usage"] is None for chunk in (*earlier, finish))
    assert reply.body.endswith(b"}\n\ndata: [DONE]\n\n")


@pytest.mark.parametrize("api", APIS)
def test_10_a_failure_before_output_has_its_real_status(sim, api):
    busy, bad = ask(sim, api, "busy", stream=True), ask(sim, api, stream=True, temperature=9)
    assert (busy.status, bad.status) == (503, 400)
    assert busy.headers.get_content_type() == "application/json"
    assert "temperature" in bad.error["message"]


def test_11_a_failure_in_mid_stream_is_a_data_line(sim):
    reply = ask(sim, prompt="break", stream=True)
    assert reply.status == 200
    assert reply.body.split(b"\n\n")[-2].startswith(b'data: {"error":{')


@pytest.mark.parametrize("api", APIS)
def test_12_every_event_has_data(sim, api):
    *blocks, rest = ask(sim, api, "calls", stream=True).body.split(b"\n\n")
    assert rest == b""
    assert all(block.split(b"\n")[-1].startswith((b"data: {", b"data: [")) for block in blocks)


def test_13_embeddings_honour_base64(sim):
    def vector(encoding):
        body = {"model": "e", "input": "A cat", "encoding_format": encoding}
        return send(sim, "/v1/embeddings", body).json["data"][0]["embedding"]

    assert list(struct.unpack("<1536f", base64.b64decode(vector("base64")))) == vector("float")


def test_14_responses_events_run_in_order(sim):
    events = ask(sim, "responses", stream=True).events
    assert [event["type"].removeprefix("response.") for event in events] == [
        *("created", "in_progress", "output_item.added", "content_part.added"),
        *["output_text.delta"] * 3,
        *("output_text.done", "content_part.done", "output_item.done", "completed"),
    ]
    assert [event["sequence_number"] for event in events] == list(range(11))
    assert {"item_id", "output_index", "content_index", "logprobs"} <= set(events[4])


def test_15_anthropic_streams_are_named_events(sim):
    reply = ask(sim, "messages", stream=True)
    names = [line[7:].decode() for line in reply.body.split(b"\n") if line.startswith(b"event: ")]
    assert reply.headers.get_content_type() == "text/event-stream"
    assert (
        names
        == [event["type"] for event in reply.events]
        == [
            *("message_start", "content_block_start", "ping"),
            *["content_block_delta"] * 3,
            *("content_block_stop", "message_delta", "message_stop"),
        ]
    )


def test_16_the_answer_is_in_content_beside_the_reasoning(sim):
    message = ask(sim, prompt="think").json["choices"][0]["message"]
    assert (message["content"], message["reasoning_content"]) == ("Four.", "Let me see.")


def test_17_parts_and_no_stream_options_are_accepted(sim):
    parts = [{"type": "text", "text": "th"}, {"type": "text", "text": "ink"}]
    reply = ask(sim, prompt=[user(parts)], stream=True)
    assert reply.events[-2]["choices"][0]["delta"] == {"content": "Four."}
    assert "usage" not in reply.events[-1]


def test_18_required_nulls_are_sent(sim):
    [choice] = ask(sim).json["choices"]
    assert (choice["logprobs"], choice["message"]["refusal"]) == (None, None)


def test_19_a_preflight_allows_the_sdk_headers(sim):
    wanted = "authorization,content-type,x-stainless-lang,user-agent"
    headers = {"Origin": "http://localhost:5173", "Access-Control-Request-Headers": wanted}
    reply = send(sim, CHAT, headers=headers, method="OPTIONS")
    assert reply.status == 204
    assert reply.headers["access-control-allow-headers"] == wanted
    assert reply.headers["access-control-allow-origin"] == "http://localhost:5173"
