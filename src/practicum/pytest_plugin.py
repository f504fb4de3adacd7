"""The `simulator` fixture. Nothing else of Practicum is imported until a test asks for it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from practicum.server.embedded import Simulator


@pytest.fixture
def simulator(monkeypatch: pytest.MonkeyPatch) -> Iterator[Callable[..., Simulator]]:
    """Call it like `practicum.Simulator`. It points OpenAI() and Anthropic() at the server."""
    from practicum.server.embedded import Simulator

    # Behind a proxy, the SDKs would send even loopback requests through it.
    for name in ("NO_PROXY", "no_proxy"):
        others = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        if others != "*":
            monkeypatch.setenv(name, f"{others},127.0.0.1" if others else "127.0.0.1")
    with ExitStack() as running:

        def start(*scenario: Any, **options: Any) -> Simulator:
            sim = running.enter_context(Simulator(*scenario, **options))
            for name, value in sim.environment.items():
                monkeypatch.setenv(name, value)
            return sim

        yield start
