"""Passes requests on to a real service and its answers back, and records each."""

import re
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from urllib.parse import parse_qsl

import httpx2
import msgspec

from practicum.chat.fingerprint import fingerprint, recorded_route, service_fingerprint
from practicum.chat.reply import ApiError, Fault, Reply
from practicum.chat.request import ChatRequest
from practicum.client.http import open_client, retry_after
from practicum.providers.body import parse_object
from practicum.providers.delivery import Delivery, Headers, json_delivery
from practicum.providers.openai.common import openai_error
from practicum.providers.reading import Heard, read_error, read_reply
from practicum.recorder.following import Asked, Follower
from practicum.recorder.recording import Recording
from practicum.recorder.upstreams import Upstreams, address
from practicum.server.http import Request, Service
from practicum.support.errors import PracticumError
from practicum.support.files import MIB

MAX_BODY_BYTES = 64 * MIB
_TIMEOUT = httpx2.Timeout(600.0, connect=15.0)
_STREAM_TYPES = re.compile("event-stream|ndjson")
_OF_ONE_HOP = re.compile(
    rb"host|connection|keep-alive|te|trailer|upgrade|expect|proxy-.*|content-length"
    rb"|(transfer|content|accept)-encoding"
)
_CREDENTIAL = re.compile(r"auth|key|token|secret|cookie|sig", re.IGNORECASE)


class Passed(msgspec.Struct):
    """A request that came to the recorder, and what became of it."""

    http: Request
    status: int
    request: ChatRequest | None = None
    reply: Reply | None = None
    fault: Fault | None = None
    #: Its place in the recording, if it has one.
    number: int | None = None
    #: Why a replay will not be able to answer it.
    problem: str | None = None

    def describe(self) -> str | None:
        if self.number is None:
            return self.problem and f"Not recorded: {self.problem}"
        if fault := self.fault:
            what = f"fault {fault.status if fault.kind == 'status' else fault.kind}"
        elif self.reply:
            what = ", ".join(f"call {call.name}" for call in self.reply.calls) or "reply"
        else:
            what = self.http.path
        return f"{self.number}: {what}"


class RecordService(Service):
    max_body_bytes = MAX_BODY_BYTES

    def __init__(
        self, upstreams: Upstreams, recording: Recording, report: Callable[[Passed], None]
    ) -> None:
        self.upstreams = upstreams
        self.recording = recording
        self.report = report
        self._clients: dict[httpx2.URL, httpx2.AsyncClient] = {}
        self._follower = Follower()

    async def handle(self, call: Request) -> None:
        try:
            call.check()
            await self._pass_on(call)
        except (ApiError, PracticumError) as error:
            refusal = error if isinstance(error, ApiError) else ApiError(400, None, str(error))
            if not call.client_left:
                self.report(Passed(call, refusal.status, problem=refusal.message))
            call.respond(json_delivery(*openai_error(refusal)))

    async def _pass_on(self, call: Request) -> None:
        upstream = self.upstreams.base(call)
        if upstream not in self._clients:
            self._clients[upstream] = open_client(upstream, _TIMEOUT)
        client, url = self._clients[upstream], address(upstream, call)
        self._withhold_credentials(call, url)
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
        """The body as it comes. The file is written before the client is told of its end."""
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
            passed = Passed(call, delivery.status)
            try:
                self._record(passed, response, bytes(body), delivery.abort, client_stayed)
            except (PracticumError, OSError) as error:
                passed.problem = str(error)
            except ApiError as refusal:
                # If the service refused it too, then so will the replay.
                if not response.is_client_error:
                    passed.problem = f"the simulator would refuse it. {refusal.message}"
            self.report(passed)

    def _record(
        self, passed: Passed, response: httpx2.Response, body: bytes, broken: bool, stayed: bool
    ) -> None:
        call, follower = passed.http, self._follower
        if response.headers.get("server") == "llama.cpp":
            self.recording.dialect = "llama.cpp"
        if response.is_success:
            follower.mirror(call, body)
        if call.method != "POST":
            return
        if response.is_redirect:
            passed.problem = "the service sent it to another address. Record from that one."
        elif not follower.has_route(call):
            if response.is_success:
                passed.problem = f"the simulator has no {call.path[:200]}."
        elif route := recorded_route(call.path):
            outcome = _error(response, body) or _whole_json(body)
            passed.fault = outcome if isinstance(outcome, Fault) else None
            sent = service_fingerprint(route, parse_object(call.body))
            passed.number = self.recording.add_service(sent, outcome)
        elif asked := follower.read(call, self.recording.dialect):
            passed.request = asked.request
            self._record_chat(passed, asked, _outcome(asked, response, body, broken), stayed)

    def _record_chat(
        self, passed: Passed, asked: Asked, outcome: Heard | Fault, client_stayed: bool
    ) -> None:
        reply_id = ""
        if isinstance(outcome, Heard):
            passed.reply, reply_id = outcome.reply, self._follower.keep(asked, outcome)
            if outcome.lacks:
                passed.problem = f"a replay cannot give {outcome.lacks}."
                return
        elif client_stayed or outcome.kind == "status":
            passed.fault = outcome
        else:
            passed.problem = "the client left before the end of the reply."
            return
        keeps_ids = asked.api.issued is None
        passed.number = self.recording.add(fingerprint(asked.request), outcome, reply_id, keeps_ids)

    def _withhold_credentials(self, call: Request, url: httpx2.URL) -> None:
        self.recording.withhold(url.password)
        sent = [(k.decode("latin-1"), v.decode("latin-1")) for k, v in call.headers.items()]
        for name, value in (*sent, *parse_qsl(url.query.decode())):
            if _CREDENTIAL.search(name):
                self.recording.withhold(value.rpartition(" ")[2])


def _end_to_end(headers: Headers) -> Headers:
    return [(name, value) for name, value in headers if not _OF_ONE_HOP.fullmatch(name.lower())]


def _error(response: httpx2.Response, body: bytes) -> Fault | None:
    if not response.is_error:
        return None
    return read_error(response.status_code, body, retry_after(response.headers))


def _whole_json(body: bytes) -> str | Fault:
    try:
        return msgspec.json.format(body, indent=-1).decode()
    except (ValueError, RecursionError):
        return Fault("malformed_json")


def _outcome(asked: Asked, response: httpx2.Response, body: bytes, broken: bool) -> Heard | Fault:
    streamed = bool(_STREAM_TYPES.search(response.headers.get("content-type", "")))
    outcome = _error(response, body) or read_reply(asked.api, body, streamed)
    if isinstance(outcome, Heard):
        return outcome._replace(lacks="several choices") if asked.request.n > 1 else outcome
    return Fault("cut_stream") if broken and not response.is_error else outcome
