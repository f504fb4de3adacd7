"""The routes, headers, errors and evidence that users of the replaced simulators rely on."""

import hashlib
import json
import re
from datetime import datetime, timedelta

import pytest
from wire.kit import CHAT, KIOSK, LABS, body_for, connect, open_session, send, user

DIGEST = "sha256:46ddb7e8069a043fa42364820355583385f4f217c6ef825d6b73d7e13b153617"
BACKEND = {"backend": "simulator"}
NAMED = {**BACKEND, "scenario_id": "sample.trail-guide", "scenario_version": "1.0.0"}
SCENARIO = {**NAMED, "scenario_digest": DIGEST}
SIMULATED = {"accounting_mode": "approximate", "timing_kind": "simulated"}
VIEW = "Which walk has the best view?"


@pytest.fixture
def sim(simulator):
    return simulator(KIOSK, acceleration=1000, max_request_bytes=64_000)


def chat(sim, prompt="dog", headers=(), **more):
    return send(sim, CHAT, body_for("chat", prompt, model=sim.model) | more, headers)


def without(document, *keys):
    assert all(document[key] for key in keys)
    return {key: value for key, value in document.items() if key not in keys}


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def test_health_models_and_info(sim):
    health = {**NAMED, "status": "ok", "ready": True, "model": "kiosk-small"}
    for path in ("/health", "/v1/health?any=query"):
        assert without(send(sim, path).json, "simulator_version") == health
    model = {"id": "kiosk-small", "object": "model", "created": 1_700_000_000}
    model |= {"owned_by": "cit-ai-model-simulator", **NAMED}
    assert send(sim, "/v1/models").json == {"object": "list", "data": [model]}
    open_session(sim)
    assert without(send(sim, "/sim/v1/info").json, "simulator_version") == {
        **SCENARIO,
        **SIMULATED,
        "scenario_source_kind": "external",
        "model_alias": "kiosk-small",
        "visibility": "practice",
        "features": ["chat", "interactive-user-options"],
        "tokens_per_second": 32.5,
        "session_count": 1,
        "ready": True,
        "acceleration_factor": 1000.0,
    }


def test_json_replies_are_canonical_and_signed(sim):
    header, route = open_session(sim)
    replies = [chat(sim, "é", header), send(sim, route), send(sim, "/health"), send(sim, "/none")]
    for reply in (*replies, send(sim, f"{route}/evidence")):
        assert reply.body == canonical(reply.json)
        assert reply.headers["content-type"] == "application/json; charset=utf-8"
        assert reply.headers["content-length"] == str(len(reply.body))
        assert reply.headers["cache-control"] == "no-store"
        assert reply.headers["x-cit-backend"] == "simulator"


@pytest.mark.parametrize("with_session", [True, False])
def test_a_reply_has_the_id_that_the_replaced_simulator_gave_it(sim, with_session):
    reply = chat(sim, "Opening   HOURS", open_session(sim)[0] if with_session else {})
    token, session = "4f2f279533e699fe8b5aca56", "sim" if with_session else "anon"
    message = {"role": "assistant", "content": "The gate is open from dawn until dusk."}
    assert reply.json == {
        "id": f"chatcmpl-{token}",
        "object": "chat.completion",
        "created": 1_700_000_000,
        "model": "kiosk-small",
        "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
        "usage": {"prompt_tokens": 11, "completion_tokens": 10, "total_tokens": 21},
        "cit_simulator": {
            **SCENARIO,
            **SIMULATED,
            "session_id": f"{session}-00000001",
            "attempt_number": 1,
            "seed": 11,
            "run_boundary": 1,
            "state_before": "trailhead",
            "state_after": "trailhead",
            "transition_id": "ask-hours",
            "harness_connected": True,
            "ttft_ms": 90,
            "tokens_per_second": 32.5,
            "acceleration_factor": 1000.0,
        },
    }
    names = ("sim-session", "simulated-ttft-ms", "simulated-tps", "acceleration-factor")
    sent = [reply.headers[f"x-cit-{name}"] for name in names]
    assert sent == [f"{session}-00000001", "90", "32.5", "1000.0"]
    assert reply.headers["x-correlation-id"] == f"corr-{token}"


def test_a_stream(sim):
    reply = chat(sim, stream=True)
    assert reply.headers["content-type"] == "text/event-stream; charset=utf-8"
    assert reply.headers["cache-control"] == "no-cache, no-store"
    assert (reply.headers["connection"], reply.headers["transfer-encoding"]) == ("close", None)
    assert [chunk["choices"] for chunk in reply.events] == [
        [{"index": 0, "delta": delta, "finish_reason": None if delta else "stop"}]
        for delta in (
            {"role": "assistant"},
            {"content": "Dogs are welcome "},
            {"content": "on a lead."},
            {},
        )
    ]
    assert reply.events[-1]["usage"] == {
        "prompt_tokens": 8,
        "completion_tokens": 7,
        "total_tokens": 15,
    }
    assert reply.body.endswith(b"data: [DONE]\n\n")


def test_a_session_from_its_start_to_its_reset(sim):
    created = send(sim, "/sim/v1/sessions", {"seed": 4, "attempt_number": 2})
    assert (created.status, created.headers["x-cit-sim-session"]) == (201, "sim-00000001")
    assert created.json == {
        **SCENARIO,
        "session_id": "sim-00000001",
        "attempt_number": 2,
        "seed": 4,
        "run_boundary": 1,
        "current_state": "trailhead",
        "request_count": 0,
        "event_count": 1,
        "assessment_count": 0,
        "simulated_time_ms": 0,
        "interaction": {
            "status": "awaiting_selection",
            "pending_option_id": None,
            "available_option_count": 2,
            "last_response_content": None,
        },
    }
    route, header = "/sim/v1/sessions/sim-00000001", {"X-CIT-Sim-Session": "sim-00000001"}
    here = {**BACKEND, "session_id": "sim-00000001", "state": "trailhead"}
    options = [
        {"id": "ridge", "label": "Something steep"},
        {"id": "marsh", "label": "Something flat"},
    ]
    menu = {**here, "terminal": False, "pending_option_id": None, "options": options}
    assert send(sim, f"{route}/options").json == menu
    assert send(sim, f"{route}/user-input").json == {**here, "status": "waiting_for_selection"}

    ready = {**here, "status": "ready", "option_id": "ridge", "message": user(VIEW)}
    assert send(sim, f"{route}/select", {"option_id": "ridge"}).json == ready
    assert chat(sim, "Something else", header).status == 422
    assert send(sim, f"{route}/user-input").json == ready
    text = chat(sim, VIEW, header).text
    summary = send(sim, route).json
    counts = [summary[key] for key in ("request_count", "assessment_count", "simulated_time_ms")]
    assert (summary["current_state"], counts) == ("ridge", [1, 2, 366.923])
    assert summary["interaction"]["last_response_content"] == text

    reset = send(sim, f"{route}/reset", b"", {"Content-Type": "text/plain"}).json
    assert reset == created.json | {"run_boundary": 2, "event_count": 7}


def test_sessions_are_independent_and_a_ticket_becomes_one(sim):
    (first, _), (second, _) = open_session(sim), open_session(sim)
    chat(sim, VIEW, first)
    ticket = {"X-CIT-Sim-Session": chat(sim, VIEW).headers["x-cit-sim-session"]}
    states = [
        chat(sim, "water", h).json["cit_simulator"]["state_before"]
        for h in (first, second, ticket, ticket)
    ]
    assert states == ["ridge", "trailhead", "ridge", "ridge"]


def test_the_oldest_session_is_evicted_with_a_clear_404(simulator, monkeypatch):
    monkeypatch.setattr("practicum.simulator.simulation.MAX_SESSIONS", 2)
    sim = simulator(KIOSK)
    routes = [open_session(sim)[1] for _ in range(3)]
    assert [send(sim, route).status for route in routes] == [404, 200, 200]
    assert "most recently used" in send(sim, routes[0]).error["message"]


def test_input_tokens(sim):
    body = {"messages": [user("Opening   HOURS")], "tools": [], "model": 3}
    assert without(send(sim, f"{CHAT}/input_tokens", body).json, "formula") == {
        **BACKEND,
        "object": "input_tokens",
        "input_tokens": 12,
        "accounting_mode": "approximate",
        "breakdown": [
            {"message_index": 0, "role": "user", "estimated_tokens": 9},
            {"field": "tools", "estimated_tokens": 1},
        ],
    }


def assert_error(reply, status, code, param=None):
    assert (reply.status, reply.error["code"], reply.error["param"]) == (status, code, param)
    assert (reply.error["type"], reply.error["backend"]) == ("simulator_error", "simulator")
    assert reply.error["retryable"] is (code == "user_input_pending")
    assert reply.error["correlation_id"] == reply.headers["x-correlation-id"]
    assert re.fullmatch(r"corr-http-[0-9a-f]{20}|mismatch-.*", reply.error["correlation_id"])


@pytest.mark.parametrize(
    ("fields", "status", "code", "param"),
    [
        ({"model": 7}, 400, "invalid_model", "model"),
        ({"model": "gpt"}, 404, "model_not_found", "model"),
        ({"stream": "yes"}, 400, "invalid_stream", "stream"),
        ({"messages": []}, 400, "invalid_messages", "messages"),
        ({"messages": [user("a")] * 513}, 400, "too_many_messages", "messages"),
        ({"messages": [user("a"), 3]}, 400, "invalid_message", "messages[1]"),
        (
            {"messages": [{"role": ["user"], "content": ""}]},
            400,
            "invalid_role",
            "messages[0].role",
        ),
        ({"messages": [user(None)]}, 400, "invalid_content", "messages[0].content"),
        ({"messages": [user([3])]}, 400, "invalid_content", "messages[0].content"),
        ({"temperature": "hot"}, 400, "invalid_parameter", "temperature"),
        ({"messages": [user("x" * 4000)]}, 400, "context_length_exceeded", "messages"),
        ({"messages": [user("x" * 70_000)]}, 413, "request_too_large", None),
        ({"model": "gpt", "stream": 1, "messages": 1}, 404, "model_not_found", "model"),
        ({"stream": 1, "messages": 1}, 400, "invalid_stream", "stream"),
    ],
)
def test_errors_in_a_chat_body(sim, fields, status, code, param):
    assert_error(chat(sim, **fields), status, code, param)


def test_other_errors(sim):
    header, route = open_session(sim)
    name, connected = "X-CIT-Sim-Session", "X-CIT-Sim-Harness-Connected"
    assert_error(send(sim, CHAT, b"{"), 400, "invalid_json")
    assert_error(send(sim, CHAT, []), 400, "invalid_request")
    assert_error(chat(sim, headers={name: "a b"}), 400, "invalid_session_id", name)
    assert_error(chat(sim, headers={name: "gone"}), 404, "session_not_found", "session_id")
    assert_error(chat(sim, headers={connected: "maybe"}), 400, "invalid_harness_status", connected)
    assert_error(chat(sim, headers={"Content-Type": "text/plain"}), 415, "unsupported_media_type")
    assert_error(send(sim, CHAT), 404, "unsupported_endpoint")
    assert_error(send(sim, "/health", {}), 404, "unsupported_endpoint")
    assert_error(send(sim, route, method="DELETE"), 405, "unsupported_method")
    assert_error(send(sim, "/sim/v1/sessions", {"seed": True}), 400, "invalid_seed", "seed")
    attempt = send(sim, "/sim/v1/sessions", {"attempt_number": 0})
    assert_error(attempt, 400, "invalid_attempt_number", "attempt_number")
    assert_error(send(sim, f"{route}/select", {}), 400, "invalid_option_id", "option_id")
    unknown = send(sim, f"{route}/select", {"option_id": "sky"})
    assert_error(unknown, 404, "option_not_found", "option_id")
    assert unknown.error["details"] == {
        "state": "trailhead",
        "available_options": ["ridge", "marsh"],
    }
    send(sim, f"{route}/select", {"option_id": "ridge"})
    assert_error(send(sim, f"{route}/select", {"option_id": "ridge"}), 409, "user_input_pending")
    mismatch = chat(sim, VIEW.upper(), header)
    assert_error(mismatch, 422, "prompt_package_mismatch", "messages")
    assert [without(entry, "message") for entry in mismatch.error["details"]["differences"]] == [
        {
            "path": "prompt.preserved",
            "expected": VIEW,
            "observed": VIEW.upper(),
            "normalized_match": True,
        }
    ]
    chat(sim, VIEW, header), chat(sim, "Thanks, that is all.", header)
    assert_error(chat(sim, headers=header), 409, "scenario_no_match")
    assert chat(sim, "x" * 4000, {name: "gone"}).error["details"] == {
        "input_tokens": 1007,
        "input_budget": 896,
        "context_limit": 1024,
        "reserved_completion_tokens": 128,
        "accounting_mode": "approximate",
    }


@pytest.mark.parametrize(
    ("length", "status", "code"),
    [(None, 411, "content_length_required"), ("many", 400, "invalid_content_length")],
)
def test_errors_in_the_length(sim, length, status, code):
    connection = connect(sim)
    connection.putrequest("POST", CHAT)
    if length:
        connection.putheader("Content-Length", length)
    connection.endheaders()
    reply = connection.getresponse()
    assert (reply.status, json.load(reply)["error"]["code"]) == (status, code)
    connection.close()


def test_our_own_failure_is_a_json_500(simulator, tmp_path):
    sim = simulator(KIOSK, evidence_dir=tmp_path / "evidence")
    (tmp_path / "evidence").rmdir()
    assert_error(send(sim, "/sim/v1/sessions", {}), 500, "infrastructure_error")


def test_standard_forms_are_accepted_and_call_ids_go_unchecked(sim):
    calling = {"role": "assistant", "tool_calls": [{"id": "a"}]}
    history = [
        user("Hi"),
        calling,
        {"role": "tool", "content": "1"},
        user([{"type": "text", "text": "dog"}]),
    ]
    assert chat(sim, history, stream=None, tool_choice="none").text == "Dogs are welcome on a lead."


def reach_tool_option(sim):
    """The path of options that ends with one whose reply calls a tool."""
    paths = [(sim.scenario.initial_state, [])]
    for state, path in paths:
        for transition in sim.scenario.states[state].options:
            if transition.reply.calls:
                return [*path, transition]
            paths.append((transition.next_state, [*path, transition]))
    raise AssertionError


def test_tool_calls_checks_and_the_reply_without_a_harness(simulator):
    sim = simulator(LABS / "lab02-seed-library" / "lab02.yaml")
    *earlier, wanted = reach_tool_option(sim)
    header, route = open_session(sim)
    alone = header | {"X-CIT-Sim-Harness-Connected": "FALSE"}
    for transition in earlier:
        send(sim, f"{route}/select", {"option_id": transition.option.id})
        chat(sim, transition.option.prompt, alone)
    send(sim, f"{route}/select", {"option_id": wanted.option.id})
    differences = chat(sim, wanted.option.prompt, header).error["details"]["differences"]
    assert f"tool.{wanted.expect.tools[0]}" in [entry["path"] for entry in differences]
    taken = chat(sim, wanted.option.prompt, alone).json["cit_simulator"]["transition_id"]
    assert taken == f"{wanted.id}:harness-unavailable"

    history = [
        m for t in earlier for m in (user(t.option.prompt), {"role": "assistant", "content": ""})
    ]
    history.append(user(wanted.option.prompt))
    calls = chat(sim, history).json["choices"][0]["message"]["tool_calls"]
    streamed = chat(sim, history, stream=True).events[1]["choices"][0]["delta"]["tool_calls"]
    assert streamed == [{"index": index, **call} for index, call in enumerate(calls)]


def test_evidence(simulator, tmp_path):
    sim = simulator(KIOSK, acceleration=1000, evidence_dir=tmp_path)
    header, route = open_session(sim)
    send(sim, f"{route}/select", {"option_id": "ridge"})
    chat(sim, "Wrong", header)
    token = chat(sim, VIEW, header, stream=True).events[0]["id"].removeprefix("chatcmpl-")
    refused = chat(sim, VIEW, header, n=0).error["correlation_id"]
    send(sim, f"{route}/reset", {})
    document = send(sim, f"{route}/evidence").json
    events = document.pop("events")
    session = {"session_id": "sim-00000001", "event_schema_version": 1, **SCENARIO}
    assert without(document, "simulator_version") == session | SIMULATED | {
        "attempt_number": 1,
        "seed": 11,
    }
    saved = (tmp_path / "sim-00000001.jsonl").read_bytes()
    assert saved == b"".join(canonical(event) + b"\n" for event in events)
    assert b"best view" not in saved
    assert b"640 m" not in saved

    places = []
    for number, event in enumerate(events, 1):
        common = session | {
            "sequence": number,
            "attempt_id": "attempt-1",
            "run_boundary": 1 + (number == 8),
        }
        common["event_id"] = f"evt-sim-00000001-{number:06d}"
        assert {key: event.pop(key) for key in common} == common
        assert datetime.fromisoformat(event.pop("observed_wall_time")).utcoffset() == timedelta(0)
        keys = ("event_type", "correlation_id", "state_before", "state_after", "simulated_time_ms")
        places.append(tuple(map(event.pop, keys)))
    assert places == [
        ("session_created", "session-sim-00000001", None, "trailhead", 0),
        ("user_option_selected", "select-sim-00000001-2", "trailhead", "trailhead", 0),
        ("request_validation_failed", "mismatch-sim-00000001-3", "trailhead", "trailhead", 0),
        ("request_received", f"corr-{token}", "trailhead", "trailhead", 0),
        ("response_planned", f"corr-{token}", "trailhead", "ridge", 0),
        ("response_completed", f"corr-{token}", "trailhead", "ridge", 366.923),
        ("request_refused", refused, "ridge", "ridge", 366.923),
        ("session_reset", "reset-sim-00000001-2", "ridge", "trailhead", 0),
    ]

    def sha256(data):
        return hashlib.sha256(data).hexdigest()

    def request_hash(prompt, **more):
        return "sha256:" + sha256(canonical(body_for("chat", prompt, model=sim.model, **more)))

    option = {"option_id": "ridge", "transition_id": "pick-ridge"}
    reply = {"response_id": f"chatcmpl-{token}", "completion_tokens": 9, "finish_reason": "stop"}
    assert events == [
        {"seed": 11},
        {**option, "prompt_sha256": sha256(VIEW.encode())},
        {**option, "request_hash": request_hash("Wrong"), "difference_paths": ["prompt.preserved"]},
        {
            "request_hash": request_hash(VIEW, stream=True),
            "request_index": 1,
            "message_count": 1,
            "prompt_tokens": 15,
            "accounting_mode": "approximate",
            "stream": True,
            "harness_connected": True,
            "recorded_request_fields": ["messages", "model", "stream"],
        },
        {
            **reply,
            "transition_id": "pick-ridge",
            "timing_kind": "simulated",
            "ttft_ms": 90,
            "tokens_per_second": 32.5,
        },
        {
            **reply,
            **SIMULATED,
            "request_index": 1,
            "streamed": True,
            "prompt_tokens": 15,
            "total_tokens": 24,
            "acceleration_factor": 1000.0,
            "infrastructure_error": False,
            "chunk_count": 3,
            "content_sha256": sha256(b"The ridge loop climbs 640 m in 9 km."),
        },
        {"request_hash": None, "status": 400, "code": "invalid_parameter", "param": "n"},
        {},
    ]


def test_a_key_used_as_a_field_name_is_redacted(sim):
    header, route = open_session(sim)
    chat(sim, "dog", header, **{"sk-abcdefghijklmnop": 1, "task-abcdefghijklmnop": 2})
    event = send(sim, f"{route}/evidence").json["events"][1]
    assert event["recorded_request_fields"] == [
        "messages",
        "model",
        "[REDACTED]",
        "task-abcdefghijklmnop",
    ]
    assert (event["redaction_applied"], event["redacted_value_count"]) == (True, 1)


def test_no_two_errors_share_a_correlation_id(sim):
    assert len({send(sim, "/none").error["correlation_id"] for _ in range(3)}) == 3
