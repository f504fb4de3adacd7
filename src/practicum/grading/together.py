"""Holds back the replies of threads that must be under way at once, until all have asked."""

import time
from collections.abc import Callable, Collection

from practicum.simulator.exchange import Exchange

#: How long a program has to send the rest. Time for which the machine holds it up does not count.
PATIENCE_SECONDS = 5.0


class Barrier:
    def __init__(self, threads: Collection[str]) -> None:
        self._threads = threads
        self._missing = set(threads)
        self._held: list[tuple[Exchange, Callable[[], None]]] = []

    @property
    def is_holding(self) -> bool:
        return bool(self._held)

    def arrive(self, exchange: Exchange, send: Callable[[], None]) -> None:
        if not (self._missing and exchange.thread in self._threads and exchange.answer):
            send()
            return
        self._held.append((exchange, send))
        self._missing.discard(exchange.thread or "")
        if not self._missing:
            self.open()

    def open(self) -> None:
        """For good: a program that waits for each reply is kept waiting only once."""
        held, self._held, now = self._held, [], time.monotonic()
        self._missing.clear()
        for exchange, send in held:
            exchange.answered = max(exchange.answered, now)
            send()
