"""Every kind of fault, as a client meets it."""

import http.client
import json
import socket
import time

import anthropic
import httpx2
import openai
import pytest
from wire.kit import (
    APIS,
    OSLO,
    OTHER_APIS,
    PATHS,
    TOOLS,
    Talk,
    always,
    ask,
    body_for,
    connect,
    open_session,
    send,
)

TEXT = "Un café, deux cafés, trois cafés, quatre."
LOSING = {
    "status": {"status": 503},
    "stall": {"kind": "stall", "seconds": 0.02},
    "drop": {"kind": "drop"},
    "cut_stream": {"kind": "cut_stream"},
    "stream_error": {"kind": "stream_error"},
    "malformed_json": {"kind": "malformed_json"},
}
FAILURES = (openai.APIError, anthropic.APIError, httpx2.TransportError, json.JSONDecodeError)
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
every_api = pytest.mark.parametrize("api", APIS)


def on_the_wire(sim, api, stream):
    """What kind of fault a bare HTTP client sees, or None."""
    try:
        reply = ask(sim, api, stream=stream)
        documents = reply.events if stream and reply.status == 200 else [reply.json]
    except http.client.RemoteDisconnected:
        return "drop"
    except http.client.IncompleteRead:
        return "cut_stream"
    except json.JSONDecodeError:
        return "malformed_json"
    if reply.status != 200:
        return "status"
    return "stream_error" if documents[-1].get("error") else None


def appearance(kind, stream):
    return {"stall": "drop", "stream_error": kind if stream else "status"}.get(kind, kind)


@every_api
@both_ways
@pytest.mark.parametrize("kind", LOSING)
def test_a_scripted_fault_fails_the_sdk_and_the_retry_gets_the_reply(simulator, api, stream, kind):
    replies = [{"fault": LOSING[kind], "repeat": 2}, TEXT]
    sim = simulator({"steps": [{"user": "Hello", "reply": replies}]})
    assert on_the_wire(sim, api, stream) == appearance(kind, stream)
    talk = Talk(sim, api, stream)
    with pytest.raises(FAILURES):
        talk.say("Hello")
    assert talk.again().text == TEXT


@both_ways
@pytest.mark.parametrize(("kind", "api"), [*zip(LOSING, APIS * 2, strict=True)])
def test_a_fault_at_a_rate_strikes_the_same_requests_for_one_seed(simulator, api, stream, kind):
    fault = {**LOSING[kind], "rate": 0.5} | ({"seconds": 0} if kind == "stall" else {})

    def struck(seed):
        sim = simulator(always(TEXT, faults=[fault]), seed=seed)
        return [on_the_wire(sim, api, stream) for _ in range(8)]

    first = struck(3)
    assert set(first) == {None, appearance(kind, stream)}
    assert first == struck(3) != struck(4)


@pytest.mark.parametrize("api", OTHER_APIS)
@both_ways
@pytest.mark.parametrize("kind", [*LOSING, "split_utf8"])
def test_faults_through_the_other_providers_sdks(simulator, api, stream, kind):
    import httpx
    import ollama
    from google.genai import errors

    if kind == "split_utf8":
        sim = simulator(always({"text": TEXT, "fault": kind}))
        assert Talk(sim, api, stream).say("Hello").text == TEXT
        return
    sim = simulator([{"text": TEXT, "fault": LOSING[kind], "repeat": 2}, TEXT])
    assert on_the_wire(sim, api, stream) == appearance(kind, stream)
    talk = Talk(sim, api, stream)
    theirs = (errors.APIError, errors.UnknownApiResponseError, ollama.ResponseError)
    with pytest.raises((*FAILURES, *theirs, httpx.TransportError)):
        talk.say("Hello")
    assert talk.again().text == TEXT


def scripted_or_drawn(kind, reply, how):
    if how == "scripted":
        return always({**reply, "fault": kind})
    return always(reply, faults=[{"kind": kind, "rate": 1}])


@every_api
@both_ways
@pytest.mark.parametrize("how", ["scripted", "drawn"])
def test_broken_arguments(simulator, api, stream, how):
    reply = ask(
        simulator(scripted_or_drawn("broken_arguments", OSLO, how)),
        api,
        stream=stream,
        tools=TOOLS[api],
    )
    if api == "messages" and not stream:
        assert reply.json["content"][0]["input"] == {}
        return
    if not stream:
        holder = reply.json["output"][0] if api == "responses" else None
        arguments = holder or reply.json["choices"][0]["message"]["tool_calls"][0]["function"]
        assert arguments["arguments"] == '{"city": "'
        return
    assert b"ci" in reply.body
    assert b"Os" not in reply.body


@every_api
@both_ways
@pytest.mark.parametrize("how", ["scripted", "drawn"])
def test_a_split_character_arrives_in_two_reads_and_loses_nothing(simulator, api, stream, how):
    sim = simulator(scripted_or_drawn("split_utf8", {"text": TEXT}, how))
    connection = connect(sim)
    body = json.dumps(body_for(api, stream=stream))
    connection.request("POST", PATHS[api], body, {"Content-Type": "application/json"})
    reply = connection.getresponse()
    if stream:  # the first HTTP chunk ends inside the character, however late it is read
        assert reply.read1().endswith(b"caf\xc3")
    connection.close()
    assert Talk(sim, api, stream).say("Hello").text == TEXT


def test_the_rate_is_the_share_of_requests(simulator):
    faults = [{"status": 429, "rate": 0.2}, {"status": 500, "rate": 0.1}]
    sim = simulator(always("Yes", faults=faults))
    statuses = [ask(sim).status for _ in range(400)]
    assert statuses.count(429) == pytest.approx(80, abs=25)
    assert statuses.count(500) == pytest.approx(40, abs=18)


def test_a_drawn_fault_neither_moves_the_script_nor_hides_a_scripted_one(simulator):
    steps = [{"reply": [{"fault": 429}, "First", "Second"]}]
    faults = [{"status": 500, "rate": 0.5}, {"kind": "broken_arguments", "rate": 0.5}]
    sim = simulator({"steps": steps, "faults": faults})
    header, _ = open_session(sim)
    replies = [ask(sim, headers=header) for _ in range(20)]
    kept = [reply for reply in replies if reply.status != 500]
    assert len(kept) < 20
    assert [kept[0].status, kept[1].text, kept[2].text] == [429, "First", "Second"]


@every_api
def test_retry_after_is_sent_both_ways_and_the_sdk_waits_for_it(simulator, api):
    busy = {"fault": {"status": 429, "retry_after": 0.07}, "repeat": 2}
    sim = simulator([busy, "Yes"])
    headers = ask(sim, api).headers
    assert (headers["retry-after"], headers["retry-after-ms"]) == ("1", "70")
    began = time.monotonic()
    assert Talk(sim, api, max_retries=1).say("Hello").text == "Yes"
    assert time.monotonic() - began >= 0.07


@every_api
def test_a_stall_outlasts_the_clients_timeout_and_not_the_server(simulator, api):
    sim = simulator([{"fault": {"kind": "stall", "seconds": 3600}}, "Yes"])
    with pytest.raises((openai.APITimeoutError, anthropic.APITimeoutError)):
        Talk(sim, api, timeout=0.05).say("Hello")


def test_a_stall_in_mid_stream(simulator):
    sim = simulator([{"text": TEXT, "fault": {"kind": "stall", "seconds": 3600, "after": 3}}])
    connection = connect(sim)
    body = json.dumps(body_for("chat", stream=True))
    connection.request("POST", PATHS["chat"], body, {"Content-Type": "application/json"})
    reply = connection.getresponse()
    assert reply.read1().count(b"data: ") == 3
    connection.sock.settimeout(0.05)
    with pytest.raises(socket.timeout):
        reply.read1()
    connection.close()


@every_api
@pytest.mark.parametrize("after", [0, 2, 999])
def test_a_clean_cut_is_valid_http_that_never_says_it_finished(simulator, api, after):
    sim = simulator(
        [{"text": TEXT, "fault": {"kind": "cut_stream", "clean": True, "after": after}}]
    )
    usage = {"stream_options": {"include_usage": True}} if api == "chat" else {}
    reply = ask(sim, api, stream=True, **usage)
    assert reply.status == 200
    for ending in (b'"finish_reason":"', b"response.completed", b"message_delta", b"[DONE]"):
        assert ending not in reply.body


def test_a_fault_is_in_the_evidence(simulator):
    sim = simulator({"steps": [{"reply": [{"fault": 429}, {"fault": "split_utf8"}, "é"]}]})
    header, route = open_session(sim)
    assert [ask(sim, headers=header).status for _ in range(2)] == [429, 200]
    events = send(sim, f"{route}/evidence").json["events"]
    assert [(event["sequence"], event.get("fault", event["event_type"])) for event in events] == [
        *enumerate(["session_created", "request_received", "status", "request_received"], 1),
        *enumerate(["split_utf8", "response_planned", "response_completed"], 5),
    ]


def test_a_server_that_is_late_still_splits_the_character(simulator, monkeypatch):
    monkeypatch.setattr("practicum.providers.pacing._SPLIT_PAUSE", 0)
    connection = connect(simulator(scripted_or_drawn("split_utf8", {"text": TEXT}, "scripted")))
    body = json.dumps(body_for("chat", stream=True))
    connection.request("POST", PATHS["chat"], body, {"Content-Type": "application/json"})
    assert connection.getresponse().read1().endswith(b"caf\xc3")
    connection.close()
