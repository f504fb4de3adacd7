"""Runs services on uvicorn, each on its own socket, in a thread that starts and stops at once."""

import asyncio
import os
import re
import socket
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any, Self, TypeVar

import uvicorn

# Loaded here rather than by name at start-up, so that starting a server is quick.
import uvicorn.lifespan.off
from uvicorn.loops.auto import auto_loop_factory
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from practicum.chat.reply import Refusal
from practicum.server.call import Call, Service
from practicum.server.lockstep import Lockstep
from practicum.wire.legacy_chat import LegacyChat

T = TypeVar("T")

_NEW_LOOP = auto_loop_factory()
_BACKLOG = 4096
_HTTP2_OFFER = re.compile(rb"\A([A-Z]+ \S+ HTTP/1\.1\r\n(?:[^\r\n]+\r\n)*?)(?i:upgrade): *h2c\r\n")


class Host:
    def __init__(self, services: Mapping[socket.socket, Service]) -> None:
        """Takes over the sockets, which must be listening already."""
        self._sockets = list(services)
        self._services = {sock.getsockname()[1]: service for sock, service in services.items()}
        config = uvicorn.Config(
            self._dispatch,
            interface="asgi3",
            http=partial(_Protocol, self._begin),  # type: ignore[arg-type]
            ws="none",
            lifespan="off",
            log_config=None,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            backlog=_BACKLOG,
            timeout_keep_alive=120,
        )
        self._server = _PromptServer(config)
        self._loop = _NEW_LOOP()
        self._lockstep = Lockstep(self._loop, self._server.server_state.tasks)
        self._thread = threading.Thread(target=self._run, name="practicum-server", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._loop.call_soon_threadsafe(self._server.stop.set)
        self._thread.join()

    def route(self, sock: socket.socket, service: Service) -> None:
        self._services[sock.getsockname()[1]] = service

    def run(self, action: Callable[[], T]) -> T:
        """Do something between two requests, on the server's own thread."""
        result: Future[T] = Future()

        def attempt() -> None:
            try:
                result.set_result(action())
            except Exception as error:
                result.set_exception(error)

        self._loop.call_soon_threadsafe(attempt)
        return result.result()

    def hang_up(self) -> None:
        """Close every connection, and return once their requests have been dealt with."""
        asyncio.run_coroutine_threadsafe(self._server.hang_up(), self._loop).result()

    def _begin(self, cycle: Any) -> bool:
        """Whether the request was taken. If not, uvicorn gives it a task, through `_dispatch`."""
        service = self._services[cycle.scope["server"][1]]
        if taken := getattr(service, "waits_only_on_call", False):
            self._lockstep.add(service(Call(cycle, has_task=False)), cycle.transport)
        return taken

    def _dispatch(self, scope: dict[str, Any], receive: Any, send: Any) -> Any:
        return self._services[scope["server"][1]](Call(send.__self__, has_task=True))

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._server.serve(self._sockets))


class _Protocol(HttpToolsProtocol):
    def __init__(self, begin: Callable[[Any], bool], **settings: Any) -> None:
        super().__init__(**settings)
        self._begin = begin

    def _start_asgi_task(self, cycle: Any, app: Any) -> None:
        if not self._begin(cycle):
            super()._start_asgi_task(cycle, app)

    def data_received(self, data: bytes) -> None:
        """Java's client offers HTTP/2 by default, and uvicorn loses the body of such a request."""
        if b"h2c" in data:
            data = _HTTP2_OFFER.sub(rb"\1", data)
        super().data_received(data)

    def on_response_complete(self) -> None:
        """An idle connection stays open: no client meets it closing, and no timer is paid for."""
        if self.pipeline or self.flow.read_paused:
            super().on_response_complete()

    def send_400_response(self, msg: str) -> None:
        """What is not HTTP reaches no service, and still gets a JSON error."""
        reason = str(sys.exc_info()[1] or msg)
        code = "invalid_content_length" if "Content-Length" in reason else "invalid_request"
        refusal = Refusal(400, code, f"That is not a valid HTTP request: {reason}.")
        body = LegacyChat().error(refusal, f"corr-http-{os.urandom(10).hex()}")[1]
        self.transport.write(
            b"HTTP/1.1 400 Bad Request\r\ncontent-type: application/json; charset=utf-8\r\n"
            b"content-length: %d\r\nconnection: close\r\n\r\n%b" % (len(body), body)
        )
        self.transport.close()


class _PromptServer(uvicorn.Server):
    """uvicorn polls for the end, and then sleeps: 0.2 s that every run would pay."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stop = asyncio.Event()

    async def main_loop(self) -> None:
        await self.stop.wait()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        await self.hang_up()
        for sock in sockets or ():
            sock.close()

    async def hang_up(self) -> None:
        # A few turns of the loop take in what has already arrived: accept, read, handle.
        for _ in range(4):
            await asyncio.sleep(0)
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await asyncio.sleep(0)
        if self.server_state.tasks:
            await asyncio.wait(self.server_state.tasks, timeout=1)
