"""The `simulator` fixture. Nothing else of Practicum is imported until a test asks for it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from practicum.server.host import ServerThread
    from practicum.testing.simulator import Simulator

_STARTED: pytest.StashKey[list[Simulator]] = pytest.StashKey()
_THREAD: pytest.StashKey[ServerThread] = pytest.StashKey()
#: Under pytest-xdist, another worker may be recording the same file.
_RECORD_WAIT_SECONDS = 600


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """Runs after a test that has not raised, so a broken script fails it, and not its teardown."""
    __tracebackhide__ = True
    for sim in item.stash.get(_STARTED, ()):
        sim.finish()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any]:
    """A failed subtest or unittest method raises nothing, so only its report shows the failure."""
    report = (yield).get_result()
    for sim in item.stash.get(_STARTED, ()) if report.failed else ():
        if note := sim.failed():
            report.sections.append(("Practicum", note))


@pytest.fixture
def simulator(
    monkeypatch: pytest.MonkeyPatch, request: pytest.FixtureRequest
) -> Iterator[Callable[..., Simulator]]:
    """Call it like `practicum.Simulator`. It points the SDKs at the server, and verifies it."""
    from practicum.support.errors import PracticumError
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
            __tracebackhide__ = True
            if hasattr(request.config, "workerinput"):
                options.setdefault("record_wait", _RECORD_WAIT_SECONDS)
            try:
                # A second server has its own thread, since a function of the first may call it.
                thread = None if started else _shared_thread(request.config)
                sim = Simulator(*scenario, **options).start(thread)
            except PracticumError as error:
                raise error.with_traceback(None) from None  # the message says all
            running.callback(sim.close)
            started.append(sim)
            _point_clients_at(sim, monkeypatch, replaces=len(started) > 1)
            return sim

        yield start


def _point_clients_at(sim: Simulator, monkeypatch: pytest.MonkeyPatch, replaces: bool) -> None:
    variables = sim.environment
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    # `openai.chat.completions.create` reads the variables only once, and so would miss these.
    if (openai := sys.modules.get("openai")) and (replaces or not getattr(openai, "base_url", 1)):
        monkeypatch.setattr(openai, "base_url", f"{sim.base_url}/")
        for name in ("api_key", "api_type"):
            own = getattr(openai, name, None) or variables[f"OPENAI_{name.upper()}"]
            monkeypatch.setattr(openai, name, own)


def _shared_thread(config: pytest.Config) -> ServerThread:
    from practicum.server.host import ServerThread

    if _THREAD not in config.stash or not config.stash[_THREAD].thread.is_alive():
        config.stash[_THREAD] = new = ServerThread()
        config.add_cleanup(new.close)
    return config.stash[_THREAD]
