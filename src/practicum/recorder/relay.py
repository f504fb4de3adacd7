"""Passes requests on to a real service, and its answers back as they come."""

import re
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import cached_property

import httpx2

from practicum.chat.reply import ApiError, Fault
from practicum.client.http import open_client, retry_after
from practicum.providers.api import Api
from practicum.providers.delivery import Delivery, Headers, json_delivery
from practicum.providers.openai.common import openai_error
from practicum.providers.reading import Heard, read_error, read_reply
from practicum.recorder.upstreams import Upstreams, address
from practicum.recorder.verbatim import Body
from practicum.server.http import Request, Service
from practicum.support.errors import PracticumError
from practicum.support.files import MIB

MAX_BODY_BYTES = 64 * MIB
_TIMEOUT = httpx2.Timeout(600.0, connect=15.0)
#: Some gateways send a stream under the wrong content type.
_SSE = (b"data:", b"event:")
_STREAM_TYPES = re.compile("event-stream|ndjson")
_OF_ONE_HOP = re.compile(
    rb"host|connection|keep-alive|te|trailer|upgrade|expect|proxy-.*|content-length"
    rb"|(transfer|content|accept)-encoding"
)


class Relayed:
    """The service's response, as far as it came."""

    def __init__(
        self, response: httpx2.Response, body: bytes, broken: bool, client_stayed: bool
    ) -> None:
        self.response, self.body = response, body
        self.broken, self.client_stayed = broken, client_stayed
        self.content_type = re.sub("[^ -~]", "", response.headers.get("content-type", ""))[:200]
        self._streamed = bool(_STREAM_TYPES.search(self.content_type)) or body.startswith(_SSE)
        self.error: Fault | None = None
        if response.is_error:
            self.error = read_error(response.status_code, body, retry_after(response.headers))

    @cached_property
    def parsed(self) -> Body | None:
        try:
            return Body(self.body, self._streamed) if self.body else None
        except ValueError:
            return None

    def outcome(self, api: Api) -> Heard | Fault:
        read = self.error or read_reply(api, self.body, self._streamed)
        is_cut = self.broken and isinstance(read, Fault) and not self.error
        return Fault("cut_stream") if is_cut else read


class Relay(Service, ABC):
    max_body_bytes = MAX_BODY_BYTES

    def __init__(self, upstreams: Upstreams) -> None:
        self.upstreams = upstreams
        self._clients: dict[httpx2.URL, httpx2.AsyncClient] = {}

    @abstractmethod
    def sending(self, call: Request, url: httpx2.URL) -> None: ...

    @abstractmethod
    def relayed(self, call: Request, reply: Relayed) -> None:
        """Called before the client is told that the answer has ended."""

    @abstractmethod
    def refused(self, call: Request, error: ApiError) -> None:
        """It could not be passed on."""

    async def handle(self, call: Request) -> None:
        try:
            call.check()
            await self._pass_on(call)
        except (ApiError, PracticumError) as error:
            refusal = error if isinstance(error, ApiError) else ApiError(400, None, str(error))
            self.refused(call, refusal)
            call.respond(json_delivery(*openai_error(refusal)))

    async def close(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()

    async def _pass_on(self, call: Request) -> None:
        upstream = self.upstreams.base(call)
        if upstream not in self._clients:
            self._clients[upstream] = open_client(upstream, _TIMEOUT)
        client, url = self._clients[upstream], address(upstream, call)
        self.sending(call, url)
        headers = _end_to_end(list(call.headers.items()))
        outgoing = client.build_request(call.method, url, headers=headers, content=call.body)
        try:
            response = await client.send(outgoing, stream=True)
        except httpx2.HTTPError as error:
            message = f"{url.host} cannot be reached ({type(error).__name__}). Check its address."
            raise ApiError(502, "upstream_unreachable", message) from None
        status = min(response.status_code, 599)
        delivery = Delivery(
            status, _end_to_end(response.headers.raw), [], chunked=status not in (204, 304)
        )
        async with aclosing(response), aclosing(self._heard(call, response, delivery)) as source:
            await call.relay(delivery, source)

    async def _heard(
        self, call: Request, response: httpx2.Response, delivery: Delivery
    ) -> AsyncGenerator[bytes]:
        body, client_stayed = bytearray(), False
        try:
            try:
                async for data in response.aiter_bytes():
                    body += data if len(body) <= MAX_BODY_BYTES else b""
                    yield data
            except httpx2.HTTPError:
                delivery.abort = True
            client_stayed = True
        finally:
            self.relayed(call, Relayed(response, bytes(body), delivery.abort, client_stayed))


def _end_to_end(headers: Headers) -> Headers:
    return [(name, value) for name, value in headers if not _OF_ONE_HOP.fullmatch(name.lower())]
