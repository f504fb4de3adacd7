"""The HTTP layer by itself, under a service that holds, echoes or floods."""

import asyncio
import http.client
import signal
import socket
import struct
import sys
import threading
import time
from contextlib import ExitStack, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wire.kit import eventually

from practicum.chat.reply import ApiError
from practicum.providers.delivery import Delivery, Frame, json_delivery
from practicum.server.host import Host
from practicum.server.http import Service
from practicum.support.sockets import listen

MEGABYTE = b"x" * (1 << 20)


class Echo(Service):
    def __init__(self):
        self.seen, self.held, self.outcomes = [], [], []

    def handle(self, request):
        self.seen.append(request)
        try:
            request.check()
        except ApiError as error:
            return request.respond(json_delivery(error.status, error.code.encode()))
        match request.path:
            case "/hold":
                return self.held.append(request)
            case "/async":
                return self.later(request)
            case "/flood":
                delivery = Delivery(200, [], [Frame(0, MEGABYTE)], chunked=True)
            case _:
                delivery = json_delivery(200, request.path.encode() + request.body)
        return request.respond(delivery, self.outcomes.append)

    async def later(self, request):
        await asyncio.sleep(0.01)
        request.respond(json_delivery(200, b"late"))


class Rig(ExitStack):
    def __init__(self):
        super().__init__()
        listener, self.service = listen(), Echo()
        self.address = listener.getsockname()
        self.host = self.enter_context(Host({listener: self.service}))

    def dial(self, data=b""):
        connection = self.enter_context(socket.create_connection(self.address, timeout=20))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.sendall(data)
        return connection


@pytest.fixture
def rig():
    with Rig() as made:
        yield made


def post(path=b"/", body=b"", headers=b""):
    return b"POST %b HTTP/1.1\r\n%bContent-Length: %d\r\n\r\n%b" % (path, headers, len(body), body)


def reply(connection):
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.read()


def bodies(connection):
    with connection.makefile("rb") as replies:
        return [part.partition(b"\r\n\r\n")[2] for part in replies.read().split(b"HTTP/1.1 ")[1:]]


@pytest.mark.parametrize("size", [70_000, 8 << 20])
@pytest.mark.parametrize(
    "shape",
    [
        b"GET / HTTP/1.1\r\nX-A: %b\r\n\r\n",
        b"GET /%b HTTP/1.1\r\n\r\n",
        b"GET / HTTP/1.1\r\n%b: a\r\n\r\n",
    ],
    ids=["value", "address", "name"],
)
def test_a_huge_head_is_refused(rig, shape, size):
    assert reply(rig.dial(shape % (b"a" * size))) == (431, b"headers_too_large")


def test_huge_trailers_are_refused_and_a_large_head_is_not(rig):
    chunked = b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nX-A: %b\r\n\r\n"
    assert reply(rig.dial(chunked % (MEGABYTE * 4)))[0] == 431
    assert reply(rig.dial(post(b"/", MEGABYTE, b"X-A: %b\r\n" % (b"a" * 60_000))))[0] == 200


def test_headers_that_trickle_time_out_but_an_idle_connection_does_not(rig, monkeypatch):
    monkeypatch.setattr("practicum.server.connection.UPLOAD_SECONDS", 0.05)
    idle, slow = rig.dial(post()), rig.dial(b"GET / HTTP/1.1\r\n")
    assert reply(idle)[0] == 200
    while not rig.service.seen[1:]:
        slow.sendall(b"A: b\r\n")
        time.sleep(0.001)
    assert reply(slow) == (408, b"request_timeout")
    idle.sendall(post())
    assert reply(idle)[0] == 200


def test_a_server_that_was_held_up_does_not_time_its_client_out(rig, monkeypatch):
    monkeypatch.setattr("practicum.server.connection.UPLOAD_SECONDS", 0.5)
    data = post(b"/", b"whole", b"Expect: 100-continue\r\n")
    connection = rig.dial(data[:-5])
    assert connection.recv(99) == b"HTTP/1.1 100 Continue\r\n\r\n"
    rig.host.run(lambda: (time.sleep(0.55), connection.sendall(data[-5:])))
    assert reply(connection) == (200, b"/whole")


def test_a_held_request_is_answered_later_and_keeps_its_place(rig):
    close = b"Connection: close\r\n"
    connection = rig.dial(post(b"/hold") + post(b"/async") + post(b"/last", headers=close))
    [held] = eventually(lambda: rig.service.held)
    assert reply(rig.dial(post(b"/other"))) == (200, b"/other")
    rig.host.run(lambda: held.respond(json_delivery(200, b"first")))
    assert bodies(connection) == [b"first", b"late", b"/last"]


def test_a_service_learns_that_the_client_left_while_it_was_held(rig):
    connection = rig.dial(post(b"/hold"))
    [held] = eventually(lambda: rig.service.held)
    connection.close()
    assert eventually(lambda: held.client_left)
    rig.host.run(lambda: held.respond(json_delivery(200, b""), rig.service.outcomes.append))
    assert rig.service.outcomes == [False]


def test_a_client_that_does_not_read_is_not_served_ahead(rig):
    connection = rig.dial(post(b"/flood") * 39 + post(b"/flood", headers=b"Connection: close\r\n"))
    for _ in range(100):
        rig.host.run(lambda: None)
    assert len(rig.service.seen) < 30
    assert len(bodies(connection)) == 40


def test_hanging_up_serves_what_was_already_sent(rig):
    def send_and_leave():
        for _ in range(20):
            rig.dial(post(b"/", b"x" * 50_000)).close()

    rig.host.loop.call_soon_threadsafe(send_and_leave)
    rig.host.hang_up()
    assert [len(request.body) for request in rig.service.seen] == [50_000] * 20


def test_requests_are_the_same_however_their_bytes_are_split(rig):
    offer = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\n"
    data = (
        post(b"/a%20b?q=1", b"one", offer)
        + b"POST http://localhost/c HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
        + b"1\r\nt\r\n2\r\nwo\r\n0\r\nOrigin: null\r\n\r\n"
        + post(b"/d", b"three", b"Connection: close\r\n")
    )

    @settings(max_examples=30, derandomize=True, deadline=None)
    @given(st.lists(st.integers(1, len(data) - 1), unique=True, max_size=8).map(sorted))
    def check(cuts):
        connection = rig.dial()
        for start, end in zip([0, *cuts], [*cuts, None], strict=True):
            connection.sendall(data[start:end])
            rig.host.run(lambda: None)
        assert bodies(connection) == [b"/a bone", b"/ctwo", b"/dthree"]

    check()


def test_any_bytes_get_a_response_or_a_wait_and_never_a_failure(rig, caplog):
    words = [b"GET ", b"CONNECT ", b"/", b"*", b" HTTP/1.1", b" HTTP/1.0", b"\r\n", b"\xff", b"7"]
    words += [b"Upgrade: x", b"Connection: upgrade", b"Content-Length: ", b"GET / HTTP/1.1\r\n"]

    @settings(max_examples=150, derandomize=True, deadline=None)
    @given(st.lists(st.sampled_from(words), max_size=12))
    def check(pieces):
        with rig.dial(b"".join(pieces) + b"\r\n\r\n") as connection, suppress(ConnectionError):
            connection.shutdown(socket.SHUT_WR)
            bodies(connection)

    check()
    assert reply(rig.dial(b"\x16\x03\x01 not HTTP\r\n\r\n")) == (400, b"invalid_request")
    assert not caplog.records


def test_a_client_that_died_while_connecting_does_not_close_the_port(caplog):
    listener = listen()
    address = listener.getsockname()
    with socket.create_connection(address) as dying:
        at_once = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
        dying.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, at_once)
    with Host({listener: Echo()}), socket.create_connection(address, timeout=20) as connection:
        connection.sendall(post(b"/next"))
        assert reply(connection) == (200, b"/next")
    assert not caplog.records


def test_on_windows_a_failure_to_accept_does_not_close_the_port(monkeypatch):
    listener, failures = listen(), [ConnectionResetError(), OSError("no sockets are left")]
    host = Host({listener: Echo()})
    accept = host.loop.sock_accept

    async def unlucky_accept(sock):
        if failures:
            raise failures.pop()
        return await accept(sock)

    monkeypatch.setattr(host.loop, "sock_accept", unlucky_accept)
    monkeypatch.setattr(sys, "platform", "win32")
    with host, socket.create_connection(listener.getsockname(), timeout=20) as connection:
        connection.sendall(post(b"/next"))
        assert reply(connection) == (200, b"/next")
    assert not failures


def test_a_loop_that_cannot_close_does_not_hold_up_the_command(monkeypatch):
    monkeypatch.setattr("practicum.server.host._CLOSE_SECONDS", 0.01)
    host, let_go, closed = Host({listen(): Echo()}), threading.Event(), threading.Event()
    close = host.loop.close
    monkeypatch.setattr(host.loop, "close", lambda: (let_go.wait(30), close(), closed.set()))
    with host:
        pass
    assert not closed.is_set()
    let_go.set()
    assert closed.wait(30)


def test_a_server_leaves_no_closed_socket_to_be_told_of_ctrl_c():
    before = signal.set_wakeup_fd(-1)
    with Rig():
        pass
    assert signal.set_wakeup_fd(before) == -1
