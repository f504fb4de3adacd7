"""Crowds, odd requests, clients that leave, and a server that is killed."""

import codecs
import contextlib
import http.client
import json
import socket
import threading
from urllib.parse import urlsplit

import psutil
import pytest
from wire.kit import (
    APIS,
    CHAT,
    KIOSK,
    PATHS,
    TOOLS,
    always,
    ask,
    body_for,
    connect,
    eventually,
    open_session,
    send,
)

JSON = {"Content-Type": "application/json"}
DOG = json.dumps(body_for("chat", "dog", model="kiosk-small")).encode()


def request(body=DOG, headers=b"", length=None):
    return (
        b"POST %b HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n%b"
        b"Content-Length: %d\r\n\r\n%b" % (CHAT.encode(), headers, length or len(body), body)
    )


def dial(server):
    return socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=20)


def status_of(connection):
    with http.client.HTTPResponse(connection) as reply:
        reply.begin()
        reply.read()
        return reply.status


def pipeline(server, count, data):
    """Sends many requests on one connection, and counts the replies."""
    with dial(server) as connection:
        last = data.replace(b"Host:", b"Connection: close\r\nHost:")
        writer = threading.Thread(target=connection.sendall, args=(data * (count - 1) + last,))
        writer.start()
        with connection.makefile("rb") as replies:
            answered = replies.read().count(b"HTTP/1.1 200 OK")
        writer.join()
    return answered


def test_256_clients_at_once(simulator):
    sim = simulator(KIOSK, acceleration=10)
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(dial(sim)) for _ in range(256)]
        for connection in connections:
            connection.sendall(request())
        assert [status_of(connection) for connection in connections] == [200] * 256


def test_memory_and_files_stay_bounded_without_sessions(spawn, tmp_path):
    server = spawn("sim", "serve", "--scenario", KIOSK, "--acceleration", "inf", "--no-activity")
    memory = psutil.Process(server.process.pid).memory_info
    assert memory().rss < 70e6
    assert pipeline(server, 11_000, request()) == 11_000
    full = memory().rss
    assert pipeline(server, 6000, request()) == 6000
    assert memory().rss - full < 2e6
    files = sorted((tmp_path / "simulator-evidence").iterdir())
    assert [file.name for file in files] in (
        ["sessionless.jsonl", "sessionless.previous.jsonl"],
        ["sessionless.previous.jsonl"],
    )
    assert max(file.stat().st_size for file in files) < 20e6


@pytest.mark.parametrize("scenario", [KIOSK, always("Yes")], ids=["version 1", "version 2"])
@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (b"}]", b"", "not valid JSON"),
        (b'"user"', b'["user"]', "messages[0].role"),
        (b'"model"', b'"temperature": "hot", "model"', "temperature"),
        (b'"model"', b'"max_tokens": -5, "model"', "max_tokens"),
        (b"dog", b"\\ud83d", "messages[0].content"),
        (b"dog", b"\xff", "not valid JSON"),
        (b'"dog"', b"[" * 100_000 + b"]" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_gets_a_400_that_names_the_cause(simulator, scenario, old, new, named):
    reply = send(simulator(scenario), CHAT, DOG.replace(old, new))
    assert reply.status == 400
    assert named in reply.error["message"]


def test_a_chunked_body_a_bom_and_head_are_served_on_one_connection(simulator):
    connection = connect(simulator(KIOSK))
    for method, path, body in (
        ("POST", CHAT, iter([DOG[:9], DOG[9:]])),
        ("HEAD", "/health", None),
        ("POST", CHAT, codecs.BOM_UTF8 + DOG),
    ):
        connection.request(method, path, body, JSON)
        reply = connection.getresponse()
        assert (reply.status, b"Dogs" in reply.read()) == (200, method == "POST")
    connection.close()


def test_expect_100_continue_and_http_1_0(simulator):
    sim = simulator(always("Yes"))
    with dial(sim) as connection:
        connection.sendall(request(b"", b"Expect: 100-continue\r\n", len(DOG)))
        assert connection.recv(99) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(DOG)
        assert status_of(connection) == 200
    with dial(sim) as connection, connection.makefile("rb") as reply:
        body = json.dumps(body_for("chat", stream=True)).encode()
        connection.sendall(request(body).replace(b"HTTP/1.1", b"HTTP/1.0"))
        assert reply.read().endswith(b"}\n\ndata: [DONE]\n\n")


def test_a_client_that_offers_to_upgrade_to_http_2_is_served(simulator):
    """As Java's own client does by default."""
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AA"}
    assert ask(simulator(always("Yes")), headers=offer).text == "Yes"


def test_a_200_mb_body_gets_a_413_with_flat_memory(spawn):
    server = spawn("sim", "serve")
    process = psutil.Process(server.process.pid)
    before, peak = process.memory_info().rss, 0

    def megabytes():
        nonlocal peak
        for _ in range(200):
            peak = max(peak, process.memory_info().rss)
            yield b" " * (1 << 20)

    for sized in ({"Content-Length": str(200 << 20)}, {}):
        assert send(server, CHAT, megabytes(), sized).error["code"] == "request_too_large"
    assert peak - before < 10e6


def test_the_413_comes_before_the_body(simulator):
    with dial(simulator(KIOSK)) as connection:
        connection.sendall(request(b"{", length=200 << 20))
        assert status_of(connection) == 413


def test_an_upload_that_stalls_times_out(simulator, monkeypatch):
    monkeypatch.setattr("practicum.server.connection.UPLOAD_SECONDS", 0.05)
    with dial(simulator(KIOSK)) as connection:
        connection.sendall(request()[:-5])
        assert status_of(connection) == 408
        assert connection.recv(1) == b""


@pytest.mark.parametrize("when", ["mid-request", "before the reply", "mid-stream"])
def test_a_client_that_leaves_is_recorded_as_that(simulator, caplog, when):
    timing = {"ttft_ms": 60_000 * (when == "before the reply"), "tokens_per_second": 0.1}
    sim = simulator(always("One two three", timing=timing), acceleration=1)
    header, route = open_session(sim)
    body = json.dumps(body_for("chat", stream=when == "mid-stream")).encode()
    data = request(body, b"X-CIT-Sim-Session: %b\r\n" % header["X-CIT-Sim-Session"].encode())
    with dial(sim) as connection:
        connection.sendall(data[:-5] if when == "mid-request" else data)
        if when == "mid-stream":
            assert b"One " in connection.recv(9999)
        else:
            send(sim, "/health")

    def left():
        last = send(sim, f"{route}/evidence").json["events"][-1]
        return "client_disconnected" in (last["event_type"], last.get("code")) and last

    assert not eventually(left).get("infrastructure_error")
    assert not [record for record in caplog.records if record.levelname in ("WARNING", "ERROR")]


def test_kill_under_load_then_restart(spawn, tmp_path):
    arguments = ("sim", "serve", "--scenario", KIOSK, "--acceleration", "inf", "--no-activity")
    server = spawn(*arguments)
    sessions = [open_session(server)[0]["X-CIT-Sim-Session"] for _ in range(3)]
    log = tmp_path / "simulator-evidence" / f"{sessions[1]}.jsonl"
    with dial(server) as connection:
        connection.sendall(
            request(headers=b"X-CIT-Sim-Session: %b\r\n" % sessions[1].encode()) * 300
        )
        assert eventually(lambda: log.stat().st_size > 10_000)
        server.process.kill()
        server.process.wait()
    with log.open("ab") as file:
        file.write(b'{"attempt_id":"attem')  # as if the kill had struck inside a write
    assert open_session(spawn(*arguments))[0] == {"X-CIT-Sim-Session": "sim-00000004"}
    numbers = [json.loads(line)["sequence"] for line in log.read_bytes().splitlines()]
    assert numbers == list(range(1, len(numbers) + 1))


@pytest.mark.parametrize("lab", [KIOSK, None], ids=["version 1", "version 2"])
def test_replies_are_byte_identical_across_restarts(spawn, simulator, tmp_path, lab):
    steps = [{"reply": [{"call": "add", "arguments": {"x": "{{ n }}"}}, "It is {{ n }}."]}]
    scenario = {"schema_version": 2, "variables": {"n": {"integer": [1, 999]}}, "steps": steps}
    (tmp_path / "lab.json").write_text(json.dumps(scenario))

    def replies(server):
        return [
            ask(server, api, "dog", model="kiosk-small", stream=stream, tools=TOOLS[api]).body
            for api in APIS
            for stream in (False, True)
        ]

    first = replies(spawn("serve", lab or "lab.json", "--acceleration", "inf"))
    assert all((b"Dogs" if lab else b"add") in body for body in first)
    assert first == replies(simulator(lab or tmp_path / "lab.json"))


@pytest.mark.parametrize("path", [*PATHS.values(), "/health", "/sim/v1/sessions"])
@pytest.mark.parametrize(
    "headers",
    [{"Host": "example.invalid"}, {"Origin": "https://example.invalid"}, {"Origin": "null"}],
)
def test_a_foreign_host_or_origin_is_refused(simulator, path, headers):
    reply = send(simulator(always("Yes")), path, body_for("chat"), headers)
    assert (reply.status, reply.headers["access-control-allow-origin"]) == (403, None)


def test_a_page_from_loopback_may_call_the_model_routes_only(simulator):
    sim, page = simulator([{"fault": 403}, "Yes"]), {"Origin": "http://localhost:5173"}
    for status in (403, 200):
        reply = ask(sim, headers=page)
        assert (reply.status, reply.headers["access-control-allow-origin"]) == (
            status,
            page["Origin"],
        )
    assert send(sim, "/sim/v1/info", headers=page).status == 403


def test_a_taken_port_is_one_line(simulator, invoke):
    done = invoke("serve", "--port", urlsplit(simulator(["Hi"]).url).port)
    assert done.returncode == 2
    [line] = done.stderr.splitlines()
    assert "in use" in line
    assert "--port" in line
