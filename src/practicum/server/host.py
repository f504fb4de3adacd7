"""Runs services, each on its own socket, in a thread that starts and stops at once."""

import asyncio
import socket
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Self, TypeVar

from practicum.server.connection import Connection, Port
from practicum.server.http import Service
from practicum.server.windows import Acceptor

if sys.platform == "win32":
    from practicum.server.windows import new_event_loop
elif sys.implementation.name != "cpython":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop

T = TypeVar("T")

_BACKLOG = 4096
# The turns of the loop that it takes to accept a connection, read from it and serve its request.
_TURNS_TO_SERVE = 4
_HANG_UP_SECONDS = 1.0
_CLOSE_SECONDS = 2.0


class ServerThread:
    """An event loop in a thread. One host after another can use it, which saves starting it."""

    def __init__(self) -> None:
        self.loop: asyncio.AbstractEventLoop = new_event_loop()
        self.thread = threading.Thread(target=self._run, name="practicum-server", daemon=True)

    def start(self) -> None:
        if self.thread.ident is None:
            self.thread.start()

    def close(self) -> None:
        if self.thread.ident is None:
            self.loop.close()
        elif self.thread.is_alive():  # it is not, in a forked process
            self.loop.call_soon_threadsafe(self.loop.stop)
            # Windows' loop does not close until the system confirms each cancelled read, which it
            # never does for a socket that another loop has served.
            self.thread.join(_CLOSE_SECONDS)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            runner.get_loop().run_forever()


class Host:
    def __init__(
        self, services: Mapping[socket.socket, Service], shared: ServerThread | None = None
    ) -> None:
        """Takes over the sockets, which must be listening already."""
        self._server, self._is_shared = shared or ServerThread(), shared is not None
        self.loop = self._server.loop
        self._ports = {sock: Port(self.loop, service) for sock, service in services.items()}
        self._stop = asyncio.Event()

    def __enter__(self) -> Self:
        self._serving = asyncio.run_coroutine_threadsafe(self._serve(), self.loop)
        self._server.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.loop.call_soon_threadsafe(self._stop.set)
        try:
            self._serving.result()
        finally:
            if not self._is_shared:
                self._server.close()

    def route(self, sock: socket.socket, service: Service) -> None:
        self._ports[sock].service = service

    def run(self, action: Callable[[], T]) -> T:
        """Do something between two requests, on the server's own thread."""
        if threading.current_thread() is self._server.thread:
            return action()
        result: Future[T] = Future()

        def attempt() -> None:
            try:
                result.set_result(action())
            except Exception as error:
                result.set_exception(error)

        self.loop.call_soon_threadsafe(attempt)
        return result.result()

    def hang_up(self) -> None:
        """Close every connection, and return once their requests have been dealt with."""
        asyncio.run_coroutine_threadsafe(self._hang_up(), self.loop).result()

    async def _serve(self) -> None:
        servers = [
            Acceptor(sock, port)
            if sys.platform == "win32"
            else await self.loop.create_server(
                partial(Connection, port), sock=sock, backlog=_BACKLOG
            )
            for sock, port in self._ports.items()
        ]
        await self._stop.wait()
        for server in servers:
            server.close()
        await self._hang_up()
        for sock, port in self._ports.items():
            sock.close()
            for task in port.tasks:
                task.cancel()
            await port.service.close()

    async def _hang_up(self) -> None:
        ports = self._ports.values()
        await self._settle()
        if still_open := [connection for port in ports for connection in port.connections]:
            for connection in still_open:
                connection.abort()
            await self._settle()
        if tasks := [task for port in ports for task in port.tasks]:
            await asyncio.wait(tasks, timeout=_HANG_UP_SECONDS)

    async def _settle(self) -> None:
        """Serves what has already been sent, however many reads that takes."""
        deadline, before = self.loop.time() + _HANG_UP_SECONDS, -1
        while self.loop.time() < deadline:
            if before == (before := sum(port.arrivals for port in self._ports.values())):
                return
            for _ in range(_TURNS_TO_SERVE):
                await asyncio.sleep(0)
