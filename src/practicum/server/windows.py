"""Where the server has to work around asyncio's loop for Windows."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from practicum.server.connection import Connection, Port

#: ERROR_UNEXP_NET_ERR and ERROR_NETNAME_DELETED, which Python does not make a ConnectionError.
_CLIENT_HAS_GONE = (59, 64)
_REST_SECONDS = 0.1


def new_event_loop() -> asyncio.AbstractEventLoop:
    """One made on the main thread is told of every Ctrl+C, even after another thread closed it."""
    with ThreadPoolExecutor(1) as elsewhere:
        return elsewhere.submit(asyncio.new_event_loop).result()


class Acceptor:
    """In place of asyncio's server, which closes its port when a client dies while connecting.

    A harness can, if it is stopped, and every later step would then fail (CPython issue 93821).
    """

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
    return isinstance(error, ConnectionError) or getattr(error, "winerror", 0) in _CLIENT_HAS_GONE


def _report_unless_client_left(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """asyncio would print a traceback for each such client, among the student's results."""
    if not _client_left(context.get("exception")):
        loop.default_exception_handler(context)
