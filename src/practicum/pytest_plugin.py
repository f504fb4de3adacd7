"""The `simulator` fixture. Nothing else of Practicum is imported until a test asks for it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from practicum.testing.simulator import Simulator

_STARTED: pytest.StashKey[list[Simulator]] = pytest.StashKey()


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """Runs after a test that has not raised, so a broken script fails it, and not its teardown."""
    __tracebackhide__ = True
    for sim in item.stash.get(_STARTED, ()):
        sim.finish()


@pytest.fixture
def simulator(
    monkeypatch: pytest.MonkeyPatch, request: pytest.FixtureRequest
) -> Iterator[Callable[..., Simulator]]:
    """Call it like `practicum.Simulator`. It points the SDKs at the server, and verifies it."""
    from practicum.testing.simulator import Simulator

    # Behind a proxy, the SDKs would send even loopback requests through it.
    for name in ("NO_PROXY", "no_proxy"):
        others = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        if others != "*":
            monkeypatch.setenv(name, f"{others},127.0.0.1" if others else "127.0.0.1")
    started: list[Simulator] = request.node.stash.setdefault(_STARTED, [])
    with ExitStack() as running:
        running.callback(started.clear)

        def start(*scenario: Any, **options: Any) -> Simulator:
            sim = Simulator(*scenario, **options).__enter__()
            running.callback(sim.close)
            started.append(sim)
            for name, value in sim.environment.items():
                monkeypatch.setenv(name, value)
            return sim

        yield start
