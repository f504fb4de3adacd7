"""Records each request that is passed on to a real service, with its answer."""

import time
from collections.abc import Callable
from urllib.parse import parse_qsl

import httpx2
import msgspec

from practicum.chat.fingerprint import body_fingerprint, fingerprint, form_of, needs_a_model
from practicum.chat.reply import ApiError, Fault, Reply
from practicum.chat.request import ChatRequest
from practicum.providers.body import parse_object
from practicum.providers.reading import Heard
from practicum.providers.router import DIALECT_OF_SERVER
from practicum.recorder.following import Asked, Follower, served_path
from practicum.recorder.recording import Recording
from practicum.recorder.relay import Relay, Relayed
from practicum.recorder.upstreams import Upstreams
from practicum.server.http import Request
from practicum.support.errors import PracticumError
from practicum.support.redaction import REDACTED, is_credential

WAS_REDACTED = f"The reply holds a key or a password. A replay will have {REDACTED} in its place."
_SETTLE_SECONDS = 1.0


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
    #: Its reply held a key or a password, so a replay will differ there.
    is_redacted: bool = False

    def describe(self) -> str | None:
        if self.number is None:
            return self.problem and f"Not recorded: {self.problem}"
        if fault := self.fault:
            what = f"fault {fault.status if fault.kind == 'status' else fault.kind}"
        elif self.reply:
            what = ", ".join(f"call {call.name}" for call in self.reply.calls) or "reply"
        else:
            what = self.http.path
        return f"{self.number}: {what}" + f". {WAS_REDACTED}" * self.is_redacted


class RecordService(Relay):
    def __init__(
        self, upstreams: Upstreams, recording: Recording, report: Callable[[Passed], None]
    ) -> None:
        super().__init__(upstreams)
        self.recording = recording
        self.report = report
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
            await super().handle(call)
        finally:
            self._under_way -= 1

    def refused(self, call: Request, error: ApiError) -> None:
        if not call.client_left:
            self.report(Passed(call, error.status, problem=error.message))

    def relayed(self, call: Request, reply: Relayed) -> None:
        passed = Passed(call, min(reply.response.status_code, 599))
        try:
            self._record(passed, reply)
        except (PracticumError, OSError, RecursionError) as error:
            passed.problem = str(error)
        except ApiError as not_json:
            # If the service refused it too, then so will the replay.
            passed.problem = None if reply.response.is_client_error else not_json.message
        self.report(passed)

    def _record(self, passed: Passed, got: Relayed) -> None:
        call, follower, response = passed.http, self._follower, got.response
        if dialect := DIALECT_OF_SERVER.get(response.headers.get("server", "")):
            self.recording.dialect = dialect
        if response.is_success:
            follower.mirror(call, got.body)
        if call.method != "POST":
            return
        if response.is_redirect:
            raise PracticumError(
                "the service sent it to another address.", "Record from that address."
            )
        if (api := follower.api_of(call)) is None:
            if response.is_success:
                raise PracticumError(f"the simulator does not serve {call.path[:200]}.")
        elif needs_a_model(call.path):
            self._record_whole(passed, got, None)
        else:
            try:
                asked = follower.read(call, self.recording.dialect)
            except ApiError:
                # The service is more forgiving than the simulator.
                self._record_whole(passed, got, got.outcome(api))
            else:
                if asked:
                    self._record_chat(passed, got, asked)

    def _record_whole(self, passed: Passed, got: Relayed, heard: Heard | Fault | None) -> None:
        sent = body_fingerprint(served_path(passed.http), parse_object(passed.http.body))
        as_sent = self._as_sent(got, heard, "")
        if as_sent is None:
            passed.fault = got.error or Fault("cut_stream" if got.broken else "malformed_json")
        passed.number = self.recording.add(sent, passed.fault, as_sent=as_sent)

    def _record_chat(self, passed: Passed, got: Relayed, asked: Asked) -> None:
        passed.request, outcome = asked.request, got.outcome(asked.api)
        reply_id, as_sent = "", None
        if isinstance(outcome, Fault):
            passed.fault, is_whole = outcome, False
        else:
            passed.reply, reply_id = outcome.reply, self._follower.keep(asked, outcome)
            passed.is_redacted = self.recording.holds_key(outcome)
            is_whole = asked.request.n == 1 and not (got.parsed and got.parsed.is_more_than_a_reply)
        if not is_whole:
            as_sent = self._as_sent(got, outcome, form_of(asked.request))
        passed.number = self.recording.add(
            fingerprint(asked.request, self.recording.calls),
            outcome,
            as_sent=as_sent,
            reply_id=reply_id,
            keeps_ids=asked.api.issued is None,
        )

    def _as_sent(
        self, got: Relayed, heard: Heard | Fault | None, form: str
    ) -> dict[str, str] | None:
        """None for an error or a broken response, which a fault stands for."""
        is_heard = isinstance(heard, Heard)
        if not (got.client_stayed or got.error or is_heard):
            raise PracticumError("the client left before the end of the reply.")
        if got.error or got.parsed is None or (got.broken and not is_heard):
            return None
        text = got.parsed.text(self.recording.cleaned)
        if text is None or (isinstance(heard, Heard) and self.recording.holds_key(heard)):
            raise PracticumError("its reply seems to hold a key, which cannot be taken out of it.")
        written = {"form": form, "content_type": got.content_type, "body": text}
        return {key: value for key, value in written.items() if value}

    def sending(self, call: Request, url: httpx2.URL) -> None:
        self.recording.withhold(url.password)
        sent = [(k.decode("latin-1"), v.decode("latin-1")) for k, v in call.headers.items()]
        for name, value in (*sent, *parse_qsl(url.query.decode())):
            if is_credential(name):
                self.recording.withhold(value.rpartition(" ")[2])
