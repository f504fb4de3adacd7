"""Accepting connections on Windows, where asyncio's own server cannot be relied on.

That one closes its socket for good when a client dies while connecting (CPython issue 93821), as
a harness does that is stopped in the middle of a request. Every later step would then fail.
"""

import asyncio
import socket
from contextlib import suppress
from functools import partial
from typing import Any

from practicum.server.connection import Connection, Port

_CLIENT_HAS_GONE = 64  # ERROR_NETNAME_DELETED, which Python does not make a ConnectionError
_REST_SECONDS = 0.1


class Acceptor:
    def __init__(self, listener: socket.socket, port: Port) -> None:
        listener.setblocking(False)
        port.loop.set_exception_handler(_report_unless_client_left)
        self._task = port.loop.create_task(self._accept(listener, port))

    def close(self) -> None:
        self._task.cancel()

    async def _accept(self, listener: socket.socket, port: Port) -> None:
        while True:
            try:
                client, _ = await port.loop.sock_accept(listener)
            except OSError as error:
                if not _client_left(error):  # such as a shortage of sockets, which may pass
                    await asyncio.sleep(_REST_SECONDS)
                continue
            port.arrivals += 1
            with suppress(OSError):
                await port.loop.connect_accepted_socket(partial(Connection, port), client)


def _client_left(error: object) -> bool:
    return isinstance(error, ConnectionError) or getattr(error, "winerror", 0) == _CLIENT_HAS_GONE


def _report_unless_client_left(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """asyncio would print a traceback for each such client, among the student's results."""
    if not _client_left(context.get("exception")):
        loop.default_exception_handler(context)
