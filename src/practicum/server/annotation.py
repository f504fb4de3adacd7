"""What a version 1 reply says about where in the graph it came from."""

from functools import lru_cache

from msgspec import Struct

from practicum.chat.reply import Timing
from practicum.engine.turns import Turn
from practicum.server.sessions import Session
from practicum.wire.api import to_json


class _Account(Struct, gc=False):
    """In alphabetical order, so that it encodes as canonical JSON."""

    acceleration_factor: float
    accounting_mode: str
    attempt_number: int
    backend: str
    harness_connected: bool
    run_boundary: int
    scenario_digest: str
    scenario_id: str
    scenario_version: str
    seed: int
    session_id: str
    state_after: str
    state_before: str
    timing_kind: str
    tokens_per_second: float
    transition_id: str
    ttft_ms: int


def account(
    session: Session, session_id: str, turn: Turn, connected: bool, acceleration: float
) -> bytes:
    """The `cit_simulator` member."""
    scenario, timing = session.scenario, turn.answer.timing
    return to_json(
        _Account(
            acceleration_factor=acceleration,
            accounting_mode="approximate",
            attempt_number=session.attempt,
            backend="simulator",
            harness_connected=connected,
            run_boundary=session.run_boundary,
            scenario_digest=scenario.digest,
            scenario_id=scenario.id,
            scenario_version=scenario.version,
            seed=turn.before.seed,
            session_id=session_id,
            state_after=turn.after.state,
            state_before=turn.before.state,
            timing_kind="simulated",
            tokens_per_second=timing.tokens_per_second,
            transition_id=turn.transition.id,
            ttft_ms=timing.ttft_ms,
        )
    )


@lru_cache(maxsize=16)
def timing_headers(timing: Timing, acceleration: float) -> tuple[tuple[bytes, bytes], ...]:
    return (
        (b"x-cit-simulated-ttft-ms", b"%d" % timing.ttft_ms),
        (b"x-cit-simulated-tps", b"%r" % timing.tokens_per_second),
        (b"x-cit-acceleration-factor", b"%r" % acceleration),
    )
