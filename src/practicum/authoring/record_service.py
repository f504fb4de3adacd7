"""Passes requests on to a real service and its answers back, and records each conversation."""

import re
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import NamedTuple
from urllib.parse import parse_qsl, quote

import httpx2
from msgspec.structs import replace

from practicum.authoring.recording import Recording
from practicum.chat.reply import ApiError, Fault
from practicum.chat.request import ChatRequest
from practicum.chat.tokens import Context
from practicum.client.http import open_client, retry_after, service_url
from practicum.providers.api import Api
from practicum.providers.body import parse_body
from practicum.providers.delivery import Delivery, Headers, json_delivery
from practicum.providers.openai.common import openai_error
from practicum.providers.provider import ServedModel
from practicum.providers.reading import Heard, read_error, read_reply
from practicum.providers.router import Router
from practicum.server.http import Request, Service
from practicum.support.errors import PracticumError
from practicum.support.files import MIB

MAX_BODY_BYTES = 64 * MIB
_TIMEOUT = httpx2.Timeout(600.0, connect=15.0)
_BARE_PATHS = ("/chat/completions", "/responses", "/messages")
_STREAM_TYPES = re.compile("event-stream|ndjson")
_OF_ONE_HOP = re.compile(
    rb"host|connection|keep-alive|te|trailer|upgrade|expect|proxy-.*|content-length"
    rb"|(transfer|content|accept)-encoding"
)
_CREDENTIAL = re.compile(r"auth|key|token|secret|cookie|sig", re.IGNORECASE)


def upstream_url(typed: str) -> httpx2.URL:
    return service_url(typed, "--upstream")


class _Asked(NamedTuple):
    api: Api
    request: ChatRequest


class RecordService(Service):
    max_body_bytes = MAX_BODY_BYTES

    def __init__(
        self, upstream: httpx2.URL, recording: Recording, report: Callable[[str], None]
    ) -> None:
        self.upstream = upstream
        self.recording = recording
        self.report = report
        self._http = open_client(upstream, _TIMEOUT)
        recording.withhold(upstream.password)
        # Tried in turn: a service may be as forgiving as llama.cpp.
        any_model = ServedModel(name="", context=Context(0))
        self._routers = [Router(dialect, any_model) for dialect in ("openai", "llama.cpp")]

    async def handle(self, call: Request) -> None:
        try:
            call.check()
            await self._pass_on(call, call.body)
        except ApiError as refusal:
            if not call.client_left:
                self.report(f"Not recorded: {refusal.message}")
            call.respond(json_delivery(*openai_error(refusal)))

    async def _pass_on(self, call: Request, body: bytes) -> None:
        url = self._address(call)
        self._withhold_credentials(call, url)
        headers = _end_to_end(list(call.headers.items()))
        outgoing = self._http.build_request(call.method, url, headers=headers, content=body)
        try:
            response = await self._http.send(outgoing, stream=True)
        except httpx2.HTTPError as error:
            message = f"{url.host} cannot be reached ({type(error).__name__}). Check --upstream."
            raise ApiError(502, "upstream_unreachable", message) from None
        request = self._conversation(call, body)
        status = min(response.status_code, 599)
        delivery = Delivery(
            status, _end_to_end(response.headers.raw), [], chunked=status not in (204, 304)
        )
        async with aclosing(response), aclosing(self._heard(request, response, delivery)) as source:
            await call.relay(delivery, source)

    async def _heard(
        self, request: _Asked | None, response: httpx2.Response, delivery: Delivery
    ) -> AsyncGenerator[bytes]:
        """The body as it comes. The file is written before the client is told of its end."""
        body, client_stayed = bytearray(), False
        try:
            try:
                async for data in response.aiter_bytes():
                    body += data if request and len(body) <= MAX_BODY_BYTES else b""
                    yield data
            except httpx2.HTTPError:
                delivery.abort = True
            client_stayed = True
        finally:
            if request and not response.is_redirect:
                outcome = _outcome(request, response, bytes(body), delivery.abort)
                # A reply that the client cut short is no fault of the service's.
                if client_stayed or isinstance(outcome, Heard) or response.is_error:
                    self._record(request, outcome, response)

    def _record(self, asked: _Asked, outcome: Heard | Fault, reply: httpx2.Response) -> None:
        api, request = asked
        if api.issued and isinstance(outcome, Heard):
            api.issued.note(request, outcome.reply)
        if reply.headers.get("server") == "llama.cpp":
            self.recording.dialect = "llama.cpp"
        try:
            step = self.recording.add(request, outcome)
        except (PracticumError, OSError) as error:
            self.report(f"Not saved: {error}")
            return
        if isinstance(outcome, Fault):
            what = f"fault {outcome.status if outcome.kind == 'status' else outcome.kind}"
        else:
            what = ", ".join(f"call {call.name}" for call in outcome.reply.calls) or "reply"
        self.report(f"{step}: {what}" if step else "Not recorded: this turn has a reply already.")

    def _conversation(self, call: Request, body: bytes) -> _Asked | None:
        reason = ""
        call = replace(call, path="/v1" * (call.path in _BARE_PATHS) + call.path)
        for router in self._routers if call.method == "POST" else ():
            if (found := router.find(call)) is None or found[0].serve:
                continue
            api = found[0].api
            try:
                request = api.decode(parse_body(body, found[1]))
            except ApiError as refusal:
                reason = refusal.message
                continue
            if api.issued:
                api.issued.restore(request)
            return _Asked(api, request) if request.messages else None
        if reason:
            self.report(f"Not recorded, as the simulator would refuse it: {reason}")
        return None

    def _address(self, call: Request) -> httpx2.URL:
        """An upstream whose path has a version in it stands for our /v1."""
        base, path = self.upstream.path.rstrip("/"), call.path
        if not path.startswith("/v1/"):
            base = base if path in _BARE_PATHS else base.removesuffix("/v1")
        elif re.search(r"/v\d", base):
            path = path.removeprefix("/v1")
        query = b"&".join(filter(None, (self.upstream.query, call.query)))
        try:
            return self.upstream.copy_with(path=quote(base + path, "/:"), query=query or None)
        except (httpx2.InvalidURL, ValueError):
            raise ApiError(400, None, "That path cannot be passed on.") from None

    def _withhold_credentials(self, call: Request, url: httpx2.URL) -> None:
        sent = [(k.decode("latin-1"), v.decode("latin-1")) for k, v in call.headers.items()]
        for name, value in (*sent, *parse_qsl(url.query.decode())):
            if _CREDENTIAL.search(name):
                self.recording.withhold(value.rpartition(" ")[2])


def _end_to_end(headers: Headers) -> Headers:
    return [(name, value) for name, value in headers if not _OF_ONE_HOP.fullmatch(name.lower())]


def _outcome(asked: _Asked, response: httpx2.Response, body: bytes, broken: bool) -> Heard | Fault:
    if response.is_error:
        return read_error(response.status_code, body, retry_after(response.headers))
    streamed = bool(_STREAM_TYPES.search(response.headers.get("content-type", "")))
    outcome = read_reply(asked.api, body, streamed)
    return Fault("cut_stream") if broken and isinstance(outcome, Fault) else outcome
