"""Follows what a harness sends, and words it for the view."""

import time
from collections import deque
from collections.abc import Callable

from practicum.conversation.events import Activity, Tell
from practicum.grading.checks import slips
from practicum.grading.checks.causes import refusal_cause
from practicum.grading.transcript import LOOK_BACK, seen_call, seen_exchange
from practicum.reports.activity import Line, call_lines, outcome_lines, request_lines
from practicum.simulator.exchange import Exchange, ServiceCall


class Watcher:
    """Its methods are called on the server's thread."""

    def __init__(self, tell: Tell) -> None:
        self.tell = tell
        #: Returns once all that the program has printed has been told.
        self.catch_up: Callable[[], object] = lambda: None
        self.recent: deque[Exchange] = deque(maxlen=LOOK_BACK)
        self.requests = 0
        #: When the program was last seen to do anything, on the monotonic clock.
        self.last_active = 0.0
        self._under_way: dict[Exchange, int] = {}
        self._tokens = 0
        self._remarked: set[slips.Slip] = set()

    @property
    def is_waiting(self) -> bool:
        return bool(self._under_way)

    def asked(self, exchange: Exchange) -> None:
        self.requests = self._under_way[exchange] = self.requests + 1
        seen = seen_exchange(exchange, self.requests, self.recent)
        self.recent.append(exchange)
        self.show(request_lines(seen))

    def answered(self, exchange: Exchange, *, are_estimates: bool = False) -> None:
        seen = seen_exchange(exchange, self._under_way.pop(exchange), ())
        self._tokens += sum(seen.tokens)
        lines = outcome_lines(seen, self._tokens, are_estimates)
        if exchange.part_at_fault:
            cause = refusal_cause(exchange)
            advice = slips.advice_on(cause)
            lines = [Line(f"Refused: {cause.message}", "problem"), Line(advice, "problem")]
        new = [
            slip for slip in slips.in_requests([*self.recent][-2:]) if slip not in self._remarked
        ]
        self._remarked.update(new)
        self.show(lines + [Line(slip.remark, "problem") for slip in new])

    def called(self, call: ServiceCall) -> None:
        self.show(call_lines(seen_call(call)))

    def note(self, text: str) -> None:
        self.show([Line(text, "problem")])

    def show(self, lines: list[Line]) -> None:
        self.catch_up()
        self.last_active = time.monotonic()
        self.tell(Activity(lines))
