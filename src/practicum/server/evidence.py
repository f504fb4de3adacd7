"""Evidence records. They hold hashes and counts, never a prompt or a reply."""

import hashlib
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import msgspec

from practicum.chat.reply import Refusal, Reply
from practicum.chat.text import parts_of
from practicum.engine.turns import Position, Turn
from practicum.server.journal import Journal
from practicum.server.sessions import Exchange, Session
from practicum.support.redaction import redact_text

_COMMON: list[tuple[Any, ...]] = [
    ("scenario_id", str),
    ("scenario_version", str),
    ("scenario_digest", str),
    ("session_id", str),
    ("attempt_id", str),
    ("run_boundary", int),
    ("observed_wall_time", str),
    ("correlation_id", str),
    ("state_before", str),
    ("state_after", str),
    ("simulated_time_ms", float),
    ("sequence", int),
    ("event_id", str),
]
_SIMULATED = {"accounting_mode": "approximate", "timing_kind": "simulated"}
_encode_lines = msgspec.json.Encoder(order="sorted").encode_lines


def _record(event_type: str, fields: str, **constants: Any) -> Any:
    """A record type that takes the common fields and then its own, in that order."""
    constants |= {"backend": "simulator", "event_schema_version": 1, "event_type": event_type}
    own = [(name, Any) for name in fields.split()]
    fixed = [(name, Any, value) for name, value in constants.items()]
    return msgspec.defstruct(event_type, [*_COMMON, *own, *fixed], gc=False)


_Created = _record("session_created", "seed")
_Reset = _record("session_reset", "")
_Selected = _record("user_option_selected", "option_id transition_id prompt_sha256")
_Mismatch = _record(
    "request_validation_failed", "request_hash option_id transition_id difference_paths"
)
_Refused = _record("request_refused", "request_hash status code param")
_Received = _record(
    "request_received",
    "request_hash request_index message_count prompt_tokens stream harness_connected "
    "recorded_request_fields",
    accounting_mode="approximate",
)
_Shifted = _record("context_shifted", "dropped_messages")
_Planned = _record(
    "response_planned",
    "response_id transition_id completion_tokens finish_reason ttft_ms tokens_per_second",
    timing_kind="simulated",
)
_Fault = _record("fault_injected", "transition_id fault status")
_DELIVERY = (
    "response_id request_index streamed finish_reason prompt_tokens completion_tokens "
    "total_tokens acceleration_factor chunk_count content_sha256"
)
_Completed = _record("response_completed", _DELIVERY, infrastructure_error=False, **_SIMULATED)
_Left = _record("client_disconnected", _DELIVERY, infrastructure_error=False, **_SIMULATED)


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@lru_cache(maxsize=256)
def _content_facts(reply: Reply, chunk_words: int) -> tuple[int, str]:
    return sum(len(part.pieces) for part in parts_of(reply, chunk_words)), _sha256(reply.text)


def _field_names(body: dict[str, Any]) -> list[str]:
    """A client chooses these names, so they are bounded and redacted like any other text."""
    names = sorted(body)
    if len(names) <= 64 and (joined := "".join(names)).isidentifier() and len(joined) < 400:
        return names
    return [redact_text(name)[:64] for name in names[:64]]


class Recorder:
    def __init__(self, journal: Journal, acceleration: float) -> None:
        self.journal = journal
        self.acceleration = acceleration

    def created(self, session: Session) -> None:
        position = session.position
        head = _head(session, _now(), f"session-{session.id}", None, position)
        self._write(session, _Created(*head, position.seed))

    def reset(self, session: Session, state_before: str) -> None:
        correlation = f"reset-{session.id}-{session.run_boundary}"
        self._write(
            session, _Reset(*_head(session, _now(), correlation, state_before, session.position))
        )

    def selected(self, session: Session) -> None:
        position, correlation = session.position, f"select-{session.id}-{session.events + 1}"
        assert position.pending is not None
        assert position.pending.option is not None
        option = position.pending.option
        head = _head(session, _now(), correlation, position.state, position)
        self._write(
            session, _Selected(*head, option.id, position.pending.id, _sha256(option.prompt))
        )

    def refused(self, session: Session, refusal: Refusal, exchange: Exchange | None) -> str:
        """Returns the correlation id, which no other error has."""
        position, number = session.position, session.events + 1
        digest = exchange.request.digest if exchange and exchange.request else None
        if refusal.status == 422 and refusal.details and exchange and exchange.pending:
            correlation = f"mismatch-{session.id}-{number}"
            paths = [entry["path"] for entry in refusal.details["differences"]]
            own = (digest, refusal.details["option_id"], exchange.pending.id, paths)
            record = _Mismatch
        else:
            correlation = f"corr-http-{_sha256(f'{session.id}|{number}')[:20]}"
            param = refusal.param and redact_text(refusal.param)[:128]
            own, record = (digest, refusal.status, refusal.code, param), _Refused  # type: ignore[assignment]
        self._write(
            session, record(*_head(session, _now(), correlation, position.state, position), *own)
        )
        return correlation

    def accepted(self, session: Session, turn: Turn, harness_connected: bool) -> None:
        answer, before, now = turn.answer, turn.before, _now()
        request, timing, correlation = answer.request, answer.timing, f"corr-{answer.token}"
        state = before.state
        records = [
            _Received(
                *_head(session, now, correlation, state, before),
                request.digest,
                turn.after.requests,
                len(request.messages),
                answer.prompt_tokens,
                request.stream,
                harness_connected,
                _field_names(request.body),
            )
        ]
        if turn.dropped_messages:
            head = _head(session, now, correlation, state, before)
            records.append(_Shifted(*head, turn.dropped_messages))
        if fault := answer.fault:
            status = fault.status if fault.kind == "status" else None
            head = _head(session, now, correlation, state, before, turn.after.state)
            records.append(_Fault(*head, turn.transition.id, fault.kind, status))
        if not (fault and fault.loses_reply):
            records.append(
                _Planned(
                    *_head(session, now, correlation, state, before, turn.after.state),
                    f"chatcmpl-{answer.token}",
                    turn.transition.id,
                    answer.completion_tokens,
                    answer.reply.finish,
                    timing.ttft_ms,
                    timing.tokens_per_second,
                )
            )
        self.journal.append(session.log, _encode_lines(records))

    def delivered(self, session: Session, turn: Turn, whole: bool) -> None:
        answer = turn.answer
        streamed = answer.request.stream
        chunks, content_hash = _content_facts(answer.reply, answer.timing.chunk_words)
        record = (_Completed if whole else _Left)(
            *_head(session, _now(), f"corr-{answer.token}", turn.before.state, turn.after),
            f"chatcmpl-{answer.token}",
            turn.after.requests,
            streamed,
            answer.reply.finish if whole else None,
            answer.prompt_tokens,
            answer.completion_tokens,
            answer.prompt_tokens + answer.completion_tokens,
            self.acceleration,
            chunks if streamed else 0,
            content_hash,
        )
        self._write(session, record)

    def _write(self, session: Session, record: object) -> None:
        self.journal.append(session.log, _encode_lines([record]))


def _now() -> str:
    return datetime.now(UTC).isoformat()


def _head(
    session: Session,
    now: str,
    correlation: str,
    state_before: str | None,
    position: Position,
    state_after: str | None = None,
) -> tuple[Any, ...]:
    session.events = number = session.events + 1
    scenario = session.scenario
    return (
        scenario.id,
        scenario.version,
        scenario.digest,
        session.id,
        f"attempt-{session.attempt}",
        session.run_boundary,
        now,
        correlation,
        state_before,
        state_after or position.state,
        round(position.clock_ms, 3),
        number,
        f"evt-{session.id}-{number:06d}",
    )
