"""What a version 1 reply says about where in the graph it came from."""

from functools import lru_cache

from msgspec import Struct

from practicum.chat.reply import Answer, Timing
from practicum.providers.api import Api, to_json
from practicum.providers.delivery import Delivery
from practicum.providers.legacy.chat import LegacyChat
from practicum.providers.pacing import encode

SESSION_HEADER = b"x-cit-sim-session"


class Account(Struct, gc=False, kw_only=True):
    """The `cit_simulator` member. In alphabetical order, so that it encodes as canonical JSON."""

    acceleration_factor: float
    accounting_mode: str = "approximate"
    attempt_number: int
    backend: str = "simulator"
    harness_connected: bool
    run_boundary: int
    scenario_digest: str
    scenario_id: str
    scenario_version: str
    seed: int
    session_id: str
    state_after: str
    state_before: str
    timing_kind: str = "simulated"
    tokens_per_second: float
    transition_id: str
    ttft_ms: int


def encode_annotated(api: Api, answer: Answer, account: Account) -> Delivery:
    """Every format carries the headers, and only a plain legacy reply the account itself."""
    acceleration = account.acceleration_factor
    note = to_json(account) if type(api) is LegacyChat and not answer.request.stream else b""
    delivery = encode(api, answer, acceleration, note)
    delivery.headers += (
        (SESSION_HEADER, account.session_id.encode()),
        (api.id_header, b"corr-" + answer.token.encode()),
        *_timing_headers(answer.timing, acceleration),
    )
    return delivery


@lru_cache(maxsize=16)
def _timing_headers(timing: Timing, acceleration: float) -> tuple[tuple[bytes, bytes], ...]:
    return (
        (b"x-cit-simulated-ttft-ms", b"%d" % timing.ttft_ms),
        (b"x-cit-simulated-tps", b"%r" % timing.tokens_per_second),
        (b"x-cit-acceleration-factor", b"%r" % acceleration),
    )
