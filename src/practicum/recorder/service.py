"""Passes requests on to a real service and its answers back, and records each."""

import re
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from urllib.parse import parse_qsl

import httpx2
import msgspec

from practicum.chat.fingerprint import body_fingerprint, fingerprint, form_of, needs_a_model
from practicum.chat.reply import ApiError, Fault, Reply
from practicum.chat.request import ChatRequest
from practicum.client.http import open_client, retry_after
from practicum.providers.api import Api
from practicum.providers.body import parse_object
from practicum.providers.delivery import Delivery, Headers, json_delivery
from practicum.providers.openai.common import openai_error
from practicum.providers.reading import Heard, read_error, read_reply
from practicum.recorder.following import Asked, Follower, served_path
from practicum.recorder.recording import Recording
from practicum.recorder.upstreams import Upstreams, address
from practicum.recorder.verbatim import Body
from practicum.server.http import Request, Service
from practicum.support.errors import PracticumError
from practicum.support.files import MIB

MAX_BODY_BYTES = 64 * MIB
_TIMEOUT = httpx2.Timeout(600.0, connect=15.0)
_SETTLE_SECONDS = 1.0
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


class _Got:
    """The service's response, as far as it came."""

    def __init__(
        self, response: httpx2.Response, body: bytes, broken: bool, client_stayed: bool
    ) -> None:
        self.response, self.body = response, body
        self.broken, self.client_stayed = broken, client_stayed
        self.content_type = re.sub("[^ -~]", "", response.headers.get("content-type", ""))[:200]
        self._streamed = bool(_STREAM_TYPES.search(self.content_type))
        self.error: Fault | None = None
        self.parsed: Body | None = None
        if response.is_error:
            self.error = read_error(response.status_code, body, retry_after(response.headers))
        with suppress(ValueError):
            self.parsed = Body(body, self._streamed) if body else None

    def outcome(self, api: Api) -> Heard | Fault:
        read = self.error or read_reply(api, self.body, self._streamed)
        is_cut = self.broken and isinstance(read, Fault) and not self.error
        return Fault("cut_stream") if is_cut else read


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
        self._under_way = 0

    def settle(self) -> None:
        """For another thread. A client may hear the end of a stream just before we do."""
        deadline = time.monotonic() + _SETTLE_SECONDS
        while self._under_way and time.monotonic() < deadline:
            time.sleep(0.002)

    async def handle(self, call: Request) -> None:
        self._under_way += 1
        try:
            call.check()
            await self._pass_on(call)
        except (ApiError, PracticumError) as error:
            refusal = error if isinstance(error, ApiError) else ApiError(400, None, str(error))
            if not call.client_left:
                self.report(Passed(call, refusal.status, problem=refusal.message))
            call.respond(json_delivery(*openai_error(refusal)))
        finally:
            self._under_way -= 1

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
                self._record(passed, _Got(response, bytes(body), delivery.abort, client_stayed))
            except (PracticumError, OSError, RecursionError) as error:
                passed.problem = str(error)
            except ApiError as not_json:
                # If the service refused it too, then so will the replay.
                passed.problem = None if response.is_client_error else not_json.message
            self.report(passed)

    def _record(self, passed: Passed, got: _Got) -> None:
        call, follower, response = passed.http, self._follower, got.response
        if response.headers.get("server") == "llama.cpp":
            self.recording.dialect = "llama.cpp"
        if response.is_success:
            follower.mirror(call, got.body)
        if call.method != "POST":
            return
        if response.is_redirect:
            raise PracticumError("the service sent it to another address.", "Record from that one.")
        if (api := follower.api_of(call)) is None:
            if response.is_success:
                raise PracticumError(f"the simulator has no {call.path[:200]}.")
        elif needs_a_model(call.path):
            self._record_whole(passed, got, None)
        else:
            try:
                asked = follower.read(call, self.recording.dialect)
            except ApiError:
                self._record_whole(
                    passed, got, got.outcome(api)
                )  # it is more forgiving than we are
            else:
                if asked:
                    self._record_chat(passed, got, asked)

    def _record_whole(self, passed: Passed, got: _Got, heard: Heard | Fault | None) -> None:
        sent = body_fingerprint(served_path(passed.http), parse_object(passed.http.body))
        as_sent = self._as_sent(got, heard, "")
        if as_sent is None:
            passed.fault = got.error or Fault("cut_stream" if got.broken else "malformed_json")
        passed.number = self.recording.add(sent, passed.fault, as_sent=as_sent)

    def _record_chat(self, passed: Passed, got: _Got, asked: Asked) -> None:
        passed.request, outcome = asked.request, got.outcome(asked.api)
        reply_id, as_sent = "", None
        if isinstance(outcome, Fault):
            passed.fault, is_whole = outcome, False
        else:
            passed.reply, reply_id = outcome.reply, self._follower.keep(asked, outcome)
            is_whole = asked.request.n == 1 and not (got.parsed and got.parsed.is_more_than_a_reply)
        if not is_whole:
            as_sent = self._as_sent(got, outcome, form_of(asked.request))
        passed.number = self.recording.add(
            fingerprint(asked.request),
            outcome,
            as_sent=as_sent,
            reply_id=reply_id,
            keeps_ids=asked.api.issued is None,
        )

    def _as_sent(self, got: _Got, heard: Heard | Fault | None, form: str) -> dict[str, str] | None:
        """None for an error or a broken response, which a fault stands for."""
        is_heard = isinstance(heard, Heard)
        if not (got.client_stayed or got.error or is_heard):
            raise PracticumError("the client left before the end of the reply.")
        if got.error or got.parsed is None or (got.broken and not is_heard):
            return None
        text = got.parsed.text(self.recording.cleaned)
        if text is None or (isinstance(heard, Heard) and self.recording.holds_key(heard)):
            raise PracticumError("its reply must be kept as it was sent, but seems to hold a key.")
        written = {"form": form, "content_type": got.content_type, "body": text}
        return {key: value for key, value in written.items() if value}

    def _withhold_credentials(self, call: Request, url: httpx2.URL) -> None:
        self.recording.withhold(url.password)
        sent = [(k.decode("latin-1"), v.decode("latin-1")) for k, v in call.headers.items()]
        for name, value in (*sent, *parse_qsl(url.query.decode())):
            if _CREDENTIAL.search(name):
                self.recording.withhold(value.rpartition(" ")[2])


def _end_to_end(headers: Headers) -> Headers:
    return [(name, value) for name, value in headers if not _OF_ONE_HOP.fullmatch(name.lower())]
