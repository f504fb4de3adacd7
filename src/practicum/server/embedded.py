"""The simulator inside your own program or test."""

import os
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, Self

import practicum.scenario.v1.compiler  # loaded now, so that the first start is quick too
import practicum.scenario.v2.compiler  # noqa: F401
from practicum.chat.request import ChatRequest
from practicum.harness.variables import SIMULATED_KEY, client_environment
from practicum.scenario import SUFFIXES
from practicum.scenario.graph import Scenario
from practicum.scenario.load import DEFAULT_SCENARIO, load_scenario, scenario_from_data
from practicum.server.host import Host
from practicum.server.model_service import ModelService
from practicum.simulator.exchange import Exchange
from practicum.simulator.journal import FolderJournal
from practicum.simulator.simulation import NO_DELAY, Observer, Settings, Simulation
from practicum.support.errors import PracticumError
from practicum.support.files import MIB
from practicum.support.sockets import listen, url_of

Source = str | os.PathLike[str] | Sequence[str | Mapping[str, Any]] | Mapping[str, Any] | Scenario

MAX_KEPT_REQUESTS = 10_000
_NO_MORE = {"status": 400, "code": "script_ended", "message": "Every scripted reply has been used."}


class Simulator:
    """A model server on a free loopback port.

    >>> with Simulator([{"fault": 429}, "Hello."]) as sim:
    ...     client = OpenAI(base_url=sim.base_url, api_key=sim.api_key)

    `scenario` is a file's path, a version 2 scenario as a mapping, or a list of replies, which
    are sent in order whatever is asked. There is no delay unless `acceleration` is given.
    """

    api_key = SIMULATED_KEY

    def __init__(
        self,
        scenario: Source = DEFAULT_SCENARIO,
        *,
        seed: int | None = None,
        dialect: Literal["openai", "llama.cpp"] | None = None,
        acceleration: float = NO_DELAY,
        evidence_dir: str | os.PathLike[str] | None = None,
        port: int = 0,
        max_request_bytes: int = 32 * MIB,
    ) -> None:
        if not acceleration > 0:
            raise ValueError("acceleration must be more than 0")
        if dialect not in (None, "openai", "llama.cpp"):
            raise ValueError("dialect must be 'openai' or 'llama.cpp'")
        self._in_order = isinstance(scenario, Sequence) and not isinstance(scenario, str)
        self.scenario = _load(scenario, seed)
        self._settings = Settings(
            min(float(acceleration), NO_DELAY), dialect, max_request_bytes=max_request_bytes
        )
        self._evidence_dir = evidence_dir
        self._port = port
        self._log = _RequestLog()
        self._running = ExitStack()
        self._url: str | None = None

    def __enter__(self) -> Self:
        journal = FolderJournal(Path(self._evidence_dir)) if self._evidence_dir else None
        simulation = Simulation(self.scenario, self._settings, journal, self._log)
        listener = listen(port=self._port)
        self._url = url_of(listener)
        host = Host({listener: ModelService(simulation)})
        self._running.callback(simulation.journal.flush)
        self._running.enter_context(host)
        if self._in_order:
            simulation.default_session = host.run(simulation.open_session)
        return self

    def __exit__(self, *exception: object) -> None:
        self._running.close()

    @property
    def url(self) -> str:
        """The server's root, which the Anthropic SDK takes as its `base_url`."""
        if self._url is None:
            raise RuntimeError("The simulator has not started: use `with Simulator(...) as sim:`.")
        return self._url

    @property
    def base_url(self) -> str:
        """Ends in /v1, as the OpenAI SDK expects."""
        return f"{self.url}/v1"

    @property
    def model(self) -> str:
        return self.scenario.model

    @property
    def environment(self) -> dict[str, str]:
        return client_environment(self.url, self.api_key)

    @property
    def requests(self) -> list[ChatRequest]:
        """The latest 10,000 well-formed model requests, oldest first, whatever their outcome."""
        return list(self._log.requests.copy())


class _RequestLog(Observer):
    def __init__(self) -> None:
        self.requests: deque[ChatRequest] = deque(maxlen=MAX_KEPT_REQUESTS)

    def exchanged(self, exchange: Exchange) -> None:
        if exchange.request is not None:
            self.requests.append(exchange.request)


def _load(source: Source, seed: int | None) -> Scenario:
    if isinstance(source, Scenario):
        return source.with_seed(seed)
    if (
        isinstance(source, str)
        and not source.startswith("built-in:")
        and not source.lower().endswith(SUFFIXES)
    ):
        fix = f"Name a {', '.join(SUFFIXES)} file, or give a list of replies."
        raise PracticumError(f"{source[:80]!r} is not a scenario.", fix)
    if isinstance(source, str | os.PathLike):
        return load_scenario(os.fspath(source), seed)
    if isinstance(source, Mapping):
        return scenario_from_data(source, seed)
    script = {"steps": [{"reply": source}], "fallback": {"fault": _NO_MORE}, "templates": False}
    return scenario_from_data(script, seed)
