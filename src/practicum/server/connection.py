"""One client's connection: requests in, one at a time, and each delivery out when it is due."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from http.client import responses
from typing import cast

from practicum.chat.reply import ApiError
from practicum.providers.delivery import INSTANT_SECONDS, Delivery
from practicum.server.http import Finished, Handling, Request, Service, report_failure
from practicum.server.request_reader import RequestReader

#: For all the headers to arrive, and for a pause in a body.
UPLOAD_SECONDS = 10.0
# That time is counted in ticks, so that a server which was suspended does not blame its client.
_TICKS = 10
_STATUS_LINES = {
    status: f"HTTP/1.1 {status} {responses.get(status, '')}\r\n".encode()
    for status in range(100, 600)
}
_CLOSE = (b"connection", b"close")


class Port:
    """One listening socket: its service, its connections and the requests that are ready."""

    def __init__(self, loop: asyncio.AbstractEventLoop, service: Service) -> None:
        self.loop = loop
        self.service = service
        self.connections: set[Connection] = set()
        self.tasks: set[asyncio.Task[None]] = set()
        #: Grows whenever anything arrives.
        self.arrivals = 0
        self._ready: list[Request] = []

    def add(self, request: Request) -> None:
        """All that become ready in one turn of the loop are served together."""
        if not self._ready:
            self.loop.call_soon(self._serve)
        self._ready.append(request)

    def _serve(self) -> None:
        requests, self._ready = self._ready, []
        try:
            self.service.serve(requests)
        except Exception as error:
            report_failure(error)
            for request in requests:
                request.channel.abort()


class Connection(asyncio.Protocol):
    _transport: asyncio.Transport

    def __init__(self, port: Port) -> None:
        self._port = port
        self._reader = RequestReader(self, lambda: port.service.max_body_bytes, self._arrived)
        self.closed = False
        self._busy = False
        #: Requests that were sent before the one in hand had its response.
        self._waiting: deque[Request] = deque()
        self._writable = asyncio.Event()
        self._writable.set()
        #: A response that is waiting for its next frame to be due, or for the client to read.
        self._sending: _Response | None = None
        self._frame_timer: asyncio.TimerHandle | None = None
        self._upload_timer: asyncio.TimerHandle | None = None
        self._ticks = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._port.connections.add(self)
        self._port.arrivals += 1

    def data_received(self, data: bytes) -> None:
        reader = self._reader
        self._port.arrivals += 1
        reader.feed(data)
        if reader.mid_request:
            if reader.reading or reader.ended:
                self._ticks = 0
            self._invite_body()
            self._watch_upload()

    def connection_lost(self, error: Exception | None) -> None:
        self.closed = True
        self._port.connections.discard(self)
        self._waiting.clear()
        self._writable.set()
        for timer in (self._frame_timer, self._upload_timer):
            if timer:
                timer.cancel()
        if self._reader.reading and not self._busy:
            left = ApiError(
                499, "client_disconnected", "The client left before it had sent everything."
            )
            self._reader.give_up(left)
        self._resume()

    def pause_writing(self) -> None:
        self._writable.clear()

    def resume_writing(self) -> None:
        self._writable.set()
        if not self._frame_timer:
            self._port.loop.call_soon(self._resume)

    def send(self, request: Request, delivery: Delivery, finished: Finished | None) -> None:
        frames, head = delivery.frames, _head(request, delivery)
        if len(frames) == 1 and frames[0].due < INSTANT_SECONDS:
            self._finish(finished, self._write(request, delivery, head, frames[0].data, True))
        else:
            self._sending = _Response(request, delivery, head, finished)
            self._resume()

    async def relay(
        self, request: Request, delivery: Delivery, source: AsyncIterator[bytes]
    ) -> bool:
        self._write(request, delivery, _head(request, delivery), b"", False)
        async for data in source:
            await self._writable.wait()
            if not self._write(request, delivery, b"", data, False):
                return False
        whole = self._write(request, delivery, b"", b"", True)
        self._finish(None, whole)
        return whole

    def start_task(self, handling: Handling) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            self._port.tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                report_failure(error)
                self.abort()

        self._port.tasks.add(task := self._port.loop.create_task(handling))
        task.add_done_callback(ended)

    def abort(self) -> None:
        self.closed = True
        self._transport.abort()

    def _arrived(self, request: Request) -> None:
        self._ticks = 0
        if self._busy:
            self._waiting.append(request)
            if len(self._waiting) == 1:
                self._transport.pause_reading()
        else:
            self._busy = True
            self._port.add(request)

    def _invite_body(self) -> None:
        request = self._reader.reading
        if request and not self._busy and request.headers.pop(b"expect", None):
            self._transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")

    def _watch_upload(self) -> None:
        if not self._upload_timer:
            self._upload_timer = self._port.loop.call_later(UPLOAD_SECONDS / _TICKS, self._tick)

    def _tick(self) -> None:
        self._upload_timer = None
        if not self._reader.mid_request:
            return
        self._ticks += not self._busy
        if self._ticks >= _TICKS:
            if self._reader.ended:
                self.abort()
                return
            message = f"The rest of the request did not come in {UPLOAD_SECONDS:g} seconds."
            self._reader.give_up(ApiError(408, "request_timeout", message))
        self._watch_upload()

    def _resume(self) -> None:
        """Writes the frames that are due, and then waits for the next."""
        self._frame_timer = None
        try:
            if self._sending:
                self._write_due(self._sending)
        except Exception as error:
            self._sending = None
            report_failure(error)
            self.abort()

    def _write_due(self, response: "_Response") -> None:
        request, delivery = response.request, response.delivery
        frames, whole = delivery.frames, True
        while whole and response.sent < len(frames):
            wait = request.started + frames[response.sent].due - time.monotonic()
            if wait >= INSTANT_SECONDS and not self.closed:
                self._frame_timer = self._port.loop.call_later(wait, self._resume)
                return
            if not self._writable.is_set():
                return
            head, data = response.take_due()
            whole = self._write(request, delivery, head, data, response.sent == len(frames))
        self._sending = None
        self._finish(response.finished, whole)

    def _write(
        self, request: Request, delivery: Delivery, head: bytes, data: bytes, last: bool
    ) -> bool:
        transport = self._transport
        if self.closed or transport.is_closing():
            return False
        if request.head_only:
            transport.write(head)
        elif delivery.chunked:
            end = b"0\r\n\r\n" if last and not delivery.abort else b""
            transport.write(
                b"%b%x\r\n%b\r\n%b" % (head, len(data), data, end) if data else head + end
            )
        else:
            transport.write(head + data)
        if last and request.error:
            # Closing on unread bytes would reset the connection, and lose the error on its way.
            transport.write_eof()
        elif last and (delivery.abort or not request.keep_alive):
            transport.close()
        return True

    def _finish(self, finished: Finished | None, whole: bool) -> None:
        if self._writable.is_set():
            self._take_next()
        else:
            self.start_task(self._take_next_when_read())
        if finished:
            finished(whole)

    async def _take_next_when_read(self) -> None:
        await self._writable.wait()
        self._take_next()

    def _take_next(self) -> None:
        if not self._waiting:
            self._busy = False
            if self._reader.reading and not self._transport.is_closing():
                self._invite_body()
        elif not self._transport.is_closing():
            request = self._waiting.popleft()
            request.started = time.monotonic()
            self._port.add(request)
            if not self._waiting:
                self._transport.resume_reading()


class _Response:
    __slots__ = ("delivery", "finished", "head", "request", "sent")

    def __init__(
        self, request: Request, delivery: Delivery, head: bytes, finished: Finished | None
    ) -> None:
        self.request, self.delivery, self.head, self.finished = request, delivery, head, finished
        self.sent = 0

    def take_due(self) -> tuple[bytes, bytes]:
        """The head, if it has not gone yet, and the frames that are due together."""
        frames, first, head = self.delivery.frames, self.sent, self.head
        now = time.monotonic() - self.request.started
        horizon, last = max(frames[first].due, now) + INSTANT_SECONDS, first + 1
        while last < len(frames) and frames[last].due < horizon and not frames[last].apart:
            last += 1
        self.sent, self.head = last, b""
        return head, b"".join([frame.data for frame in frames[first:last]])


def _head(request: Request, delivery: Delivery) -> bytes:
    if not delivery.status:
        return b""
    headers, end = delivery.headers, b"\r\n\r\n"
    delivery.chunked &= request.takes_chunks
    if delivery.chunked:
        end = b"\r\ntransfer-encoding: chunked" + end
    if _CLOSE in headers:
        request.keep_alive = False
    elif not request.keep_alive:
        end = b"\r\nconnection: close" + end
    line = _STATUS_LINES[delivery.status]
    return line + b"\r\n".join(map(b": ".join, headers)) + end if headers else line + end[2:]
