"""Evidence records. They hold hashes and counts, never a prompt or a reply.

A request only takes a mark: its place in the session and the time. The journal asks for the
records when it writes them, many at once, which is far cheaper than between two requests.
"""

import hashlib
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any

import msgspec

from practicum.chat.reply import Reply
from practicum.chat.text import canonical_json, parts_of
from practicum.simulator.exchange import Exchange, Position, ServiceCall
from practicum.simulator.journal import Journal
from practicum.simulator.sessions import Session
from practicum.support.redaction import REDACTED, redact_text

_COMMON = (
    "scenario_id scenario_version scenario_digest session_id attempt_id run_boundary "
    "observed_wall_time correlation_id state_before state_after simulated_time_ms"
)
_SIMULATED = {"accounting_mode": "approximate", "timing_kind": "simulated"}


class _Mark(msgspec.Struct, gc=False):
    session: Session
    run_boundary: int
    #: Of the record before the first that is made from this mark.
    sequence: int
    wall_time: float


Maker = Callable[[_Mark, tuple[Any, ...], tuple[Any, ...]], object]


def _mark(session: Session, records: int = 1) -> _Mark:
    session.events += records
    return _Mark(session, session.run_boundary, session.events - records, time.time())


@lru_cache(maxsize=1)
def _timestamp(milliseconds: int) -> str:
    return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat(timespec="microseconds")


def _head(mark: _Mark, correlation: str, state_before: str | None) -> tuple[Any, ...]:
    session = mark.session
    scenario = session.scenario
    return (
        scenario.id,
        scenario.version,
        scenario.digest,
        session.id,
        f"attempt-{session.attempt}",
        mark.run_boundary,
        _timestamp(int(mark.wall_time * 1000)),
        correlation,
        state_before,
    )


def _kind(event_type: str, own: str, **constants: Any) -> Maker:
    """A maker of records from a mark and the values of the common fields, then of its `own`."""
    constants |= {"backend": "simulator", "event_schema_version": 1, "event_type": event_type}
    names = [*_COMMON.split(), *own.split(), "sequence", "event_id"]
    # Fields declared in order encode as canonical JSON, with no sorting for each record.
    ordered = sorted([*names, *constants])
    record = msgspec.defstruct(event_type, ordered, gc=False)
    in_order = itemgetter(*map([*constants, *names].index, ordered))
    fixed = tuple(constants.values())

    def make(mark: _Mark, head: tuple[Any, ...], values: tuple[Any, ...]) -> object:
        mark.sequence = number = mark.sequence + 1
        event_id = f"evt-{mark.session.id}-{str(number).zfill(6)}"
        return record(*in_order([*fixed, *head, *values, number, event_id]))

    return make


_created = _kind("session_created", "seed")
_reset = _kind("session_reset", "")
_selected = _kind("user_option_selected", "option_id transition_id prompt_sha256")
_mismatch = _kind(
    "request_validation_failed", "request_hash option_id transition_id difference_paths"
)
_refused = _kind("request_refused", "request_hash status code param")
_received = _kind(
    "request_received",
    "request_hash request_index message_count prompt_tokens stream harness_connected "
    "recorded_request_fields",
    accounting_mode="approximate",
)
_served = _kind("service_called", "service name input_count")
_shifted = _kind("context_shifted", "dropped_messages")
_planned = _kind(
    "response_planned",
    "response_id transition_id completion_tokens finish_reason ttft_ms tokens_per_second",
    timing_kind="simulated",
)
_fault = _kind("fault_injected", "transition_id fault status")
_DELIVERY = (
    "response_id request_index streamed finish_reason prompt_tokens completion_tokens "
    "total_tokens acceleration_factor chunk_count content_sha256"
)
_completed = _kind("response_completed", _DELIVERY, infrastructure_error=False, **_SIMULATED)
_left = _kind("client_disconnected", _DELIVERY, infrastructure_error=False, **_SIMULATED)


class Recorder:
    def __init__(self, journal: Journal, acceleration: float) -> None:
        self.journal = journal
        self.acceleration = acceleration

    def created(self, session: Session) -> None:
        position = session.cursors.position
        self._note(_created, session, position, f"session-{session.id}", None, position.seed)

    def reset(self, session: Session, state_before: str) -> None:
        correlation = f"reset-{session.id}-{session.run_boundary}"
        self._note(_reset, session, session.cursors.position, correlation, state_before)

    def selected(self, session: Session) -> None:
        position, entry = session.cursors.position, session.cursors.pending
        assert entry is not None
        assert entry.option is not None
        own = (entry.option.id, entry.id, _sha256(entry.option.prompt))
        correlation = f"select-{session.id}-{session.events + 1}"
        self._note(_selected, session, position, correlation, position.state, *own)

    def refused(self, session: Session, exchange: Exchange) -> str:
        """Returns the correlation id, which no other error has."""
        now, error, number = exchange.before, exchange.rejection, session.events + 1
        assert error is not None
        digest = exchange.request.digest if exchange.request else None
        if error.status == 422 and error.details and exchange.step:
            correlation = f"mismatch-{session.id}-{number}"
            paths = [entry["path"] for entry in error.details["differences"]]
            own = (digest, error.details["option_id"], exchange.step, paths)
            self._note(_mismatch, session, now, correlation, now.state, *own)
        else:
            correlation = f"corr-http-{_sha256(f'{session.id}|{number}')[:20]}"
            param = error.param and redact_text(error.param)[:128]
            self._note(
                _refused,
                session,
                now,
                correlation,
                now.state,
                digest,
                error.status,
                error.code,
                param,
            )
        return correlation

    def served(self, session: Session, call: ServiceCall) -> None:
        now, correlation = session.cursors.position, f"call-{session.id}-{session.events + 1}"
        own = (call.service, redact_text(call.name)[:128], len(call.texts))
        self._note(_served, session, now, correlation, now.state, *own)

    def accepted(self, session: Session, exchange: Exchange, harness_connected: bool) -> None:
        assert exchange.answer is not None
        fault = exchange.answer.fault
        records = (
            2 + (exchange.dropped_messages > 0) + (fault is not None and not fault.loses_reply)
        )
        later = partial(_acceptance, _mark(session, records), exchange, harness_connected)
        self.journal.append(session.log, later)

    def delivered(self, session: Session, exchange: Exchange, whole: bool) -> None:
        later = partial(_delivery, _mark(session), exchange, whole, self.acceleration)
        self.journal.append(session.log, later)

    def _note(
        self,
        kind: Maker,
        session: Session,
        now: Position,
        correlation: str,
        state_before: str | None,
        *own: Any,
    ) -> None:
        mark = _mark(session)
        head = _head(mark, correlation, state_before)
        record = kind(mark, head, (now.state, _rounded(now.clock_ms), *own))
        self.journal.append(session.log, lambda: [_admitting_redaction(record)])


def _acceptance(mark: _Mark, exchange: Exchange, harness_connected: bool) -> list[object]:
    answer, state, onward = exchange.answer, exchange.before.state, exchange.after.state
    assert answer is not None
    request, timing, fault = answer.request, answer.timing, answer.fault
    head, clock = _head(mark, f"corr-{answer.token}", state), _rounded(exchange.before.clock_ms)
    names, redacted = _field_names(tuple(request.body))
    asked = (
        state,
        clock,
        request.digest,
        exchange.after.requests,
        len(request.messages),
        answer.prompt_tokens,
        request.stream,
        harness_connected,
        names,
    )
    received = _received(mark, head, asked)
    records = [_admitting_redaction(received) if redacted else received]
    if exchange.dropped_messages:
        records.append(_shifted(mark, head, (state, clock, exchange.dropped_messages)))
    if fault:
        status = fault.status if fault.kind == "status" else None
        records.append(_fault(mark, head, (onward, clock, exchange.reply_id, fault.kind, status)))
        if fault.loses_reply:
            return records
    planned = (
        onward,
        clock,
        f"chatcmpl-{answer.token}",
        exchange.reply_id,
        answer.completion_tokens,
        answer.reply.finish,
        timing.ttft_ms,
        timing.tokens_per_second,
    )
    return [*records, _planned(mark, head, planned)]


def _delivery(mark: _Mark, exchange: Exchange, whole: bool, acceleration: float) -> list[object]:
    answer, after = exchange.answer, exchange.after
    assert answer is not None
    streamed = answer.request.stream
    chunks, content_hash = _content_facts(answer.reply, answer.timing.chunk_words)
    values = (
        after.state,
        _rounded(after.clock_ms),
        f"chatcmpl-{answer.token}",
        after.requests,
        streamed,
        answer.reply.finish if whole else None,
        answer.prompt_tokens,
        answer.completion_tokens,
        answer.prompt_tokens + answer.completion_tokens,
        acceleration,
        chunks if streamed else 0,
        content_hash,
    )
    head = _head(mark, f"corr-{answer.token}", exchange.before.state)
    return [(_completed if whole else _left)(mark, head, values)]


@lru_cache(maxsize=8)
def _field_names(sent: tuple[str, ...]) -> tuple[list[str], bool]:
    """A client chooses these, so they are bounded and redacted like any other text."""
    names = [redact_text(name)[:64] for name in sorted(sent)[:64]]
    return names, any(REDACTED in name for name in names)


def _admitting_redaction(record: object) -> object:
    if not (count := canonical_json(record).count(REDACTED.encode())):
        return record
    notice = {"redaction_applied": True, "redacted_value_count": count}
    return msgspec.Raw(canonical_json(msgspec.to_builtins(record) | notice))


def _rounded(milliseconds: float) -> float:
    """To three decimals. `round` does this through a string, several times slower."""
    return round(milliseconds * 1000) / 1000


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@lru_cache(maxsize=256)
def _content_facts(reply: Reply, chunk_words: int) -> tuple[int, str]:
    return sum(len(part.pieces) for part in parts_of(reply, chunk_words)), _sha256(reply.text)
