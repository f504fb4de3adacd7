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


class Host:
    def __init__(self, services: Mapping[socket.socket, Service]) -> None:
        """Takes over the sockets, which must be listening already."""
        self.loop: asyncio.AbstractEventLoop = new_event_loop()
        self._ports = {sock: Port(self.loop, service) for sock, service in services.items()}
        self._stop = asyncio.Event()
        self._served = threading.Event()
        self._thread = threading.Thread(target=self._run, name="practicum-server", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.loop.call_soon_threadsafe(self._stop.set)
        self._served.wait()
        # Windows' loop does not close until the system confirms each cancelled read. Under Wine,
        # one was never confirmed.
        self._thread.join(_CLOSE_SECONDS)

    def route(self, sock: socket.socket, service: Service) -> None:
        self._ports[sock].service = service

    def run(self, action: Callable[[], T]) -> T:
        """Do something between two requests, on the server's own thread."""
        if threading.current_thread() is self._thread:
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

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            try:
                runner.run(self._serve())
            finally:
                self._served.set()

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
        for sock in self._ports:
            sock.close()

    async def _hang_up(self) -> None:
        ports = self._ports.values()
        await self._settle()
        for connection in [connection for port in ports for connection in port.connections]:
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
