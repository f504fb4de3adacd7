"""The simulator inside your own program or test."""

import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from practicum.chat.request import ChatRequest
from practicum.harness.variables import SIMULATED_KEY, client_environment
from practicum.scenario.graph import Scenario
from practicum.scenario.load import DEFAULT_SCENARIO
from practicum.server.host import Host, ServerThread
from practicum.server.http import Service
from practicum.server.model_service import ModelService
from practicum.simulator.journal import FolderJournal
from practicum.simulator.simulation import NO_DELAY, Settings, Simulation
from practicum.support.errors import PracticumError
from practicum.support.files import MIB
from practicum.support.sockets import listen, url_of
from practicum.testing.script import Script, Source
from practicum.testing.traffic import HttpExchange, Traffic, WatchedGateway
from practicum.testing.verification import problems, unanswered

T = TypeVar("T")
_SHOWN_PROBLEMS = 10
_NO_REQUEST = (
    "The simulator got no request. A client that was made before it started, such as one at the "
    "top of a module, still calls its old address."
)


class Simulator:
    """A model server on a free loopback port.

    >>> with Simulator([{"fault": 429}, "Hello."]) as sim:
    ...     client = OpenAI(base_url=sim.base_url, api_key=sim.api_key)

    `scenario` is a file's path, a version 2 scenario as a mapping, or a list of replies, which
    are sent in order whatever is asked. There is no delay unless `acceleration` is given.
    Leaving the block calls `verify`. With `record`, a file that does not exist yet is recorded:
    from that address or, if it is True, from the service that each SDK would have called. If
    another process is recording it, this one waits for up to `record_wait` seconds.
    """

    api_key = SIMULATED_KEY

    def __init__(
        self,
        scenario: Source = DEFAULT_SCENARIO,
        *,
        strict: bool = False,
        verify: bool = True,
        record: str | bool = False,
        record_wait: float = 0,
        embedding_faults: Sequence[Any] = (),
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
        if record and not isinstance(scenario, str | os.PathLike):
            raise ValueError("with record, the first argument is the recording's path")
        self._record, self._record_wait = record, record_wait
        self._to_record: Path | None = None
        if record and isinstance(scenario, str | os.PathLike) and not Path(scenario).exists():
            self._to_record, scenario = Path(scenario).absolute(), []
        self._new_script = partial(Script, seed=seed, embedding_faults=embedding_faults)
        self._script = self._new_script(scenario)
        self._settings = Settings(
            min(float(acceleration), NO_DELAY), dialect, max_request_bytes=max_request_bytes
        )
        self._strict, self._verifies = strict, verify
        self._evidence_dir = evidence_dir
        self._port = port
        self._traffic = Traffic()
        self._running = ExitStack()
        self._url: str | None = None
        self._host: Host | None = None
        self._simulation: Simulation | None = None
        self._settle: Callable[[], None] = lambda: None
        self._reported: set[object] = set()
        self._has_passed = self._has_failed = False

    def __enter__(self) -> Self:
        return self.start()

    def start(self, thread: ServerThread | None = None) -> Self:
        """The pytest fixture lends each test the same thread, and nothing else."""
        self._traffic.begin()
        self._script.errors.clear()
        self._reported.clear()
        self._has_passed = self._has_failed = False
        with ExitStack() as running:
            service = self._recorder(running) or self._model(running)
            listener = listen(port=self._port)
            self._url = url_of(listener)
            self._host = running.enter_context(Host({listener: service}, thread))
            self._running = running.pop_all()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        __tracebackhide__ = True
        try:
            if error is None:
                self.finish()
            elif isinstance(error, Exception) and (note := self.failed()):
                error.add_note(note)
        finally:
            self.close()

    def finish(self) -> None:
        """The test has passed so far. Verifies it, but for what `verify` has raised already."""
        __tracebackhide__ = True
        if self._verifies or self._to_record:
            self._raise_problems(known=self._reported)
        self._has_passed = not self._reported
        while self._traffic.warnings:
            warnings.warn(self._traffic.warnings.pop(0), stacklevel=1)

    def failed(self) -> str:
        """The test has failed. Returns what is known that may explain it, and was not raised."""
        self._has_failed = True
        if not self._verifies:
            return ""
        missed = unanswered(self._script, self._between_requests(self._traffic.routed.copy))
        found = [one for one in (*self._problems(), *missed) if one not in self._reported]
        notes = [_report([*dict.fromkeys(found)])] if found else []
        return "\n\n".join(notes + [_NO_REQUEST] * (not self._traffic.http))

    def close(self) -> None:
        """Stops the server. A new recording is kept only after `finish`."""
        self._host = None
        self._running.close()

    def verify(self) -> None:
        """Raises AssertionError if a request so far has broken `expect` or `result_contains`.

        With `strict`, also if a reply is unused or a request had none. An error that one of the
        script's functions raised is raised again here.
        """
        __tracebackhide__ = True
        self._raise_problems(known=set())

    def add(self, *replies: Any, when: Any = None) -> None:
        """Puts replies at the end of a list or, with `when`, in a rule ahead of the others."""
        if self._record:
            raise PracticumError("Replies cannot be added with `record`.", "Edit the file instead.")

        def extend() -> None:
            self._script.add(replies, when)
            if self._simulation:
                self._simulation.extend(self._script.scenario)
                self._keep_order(self._simulation)

        self._between_requests(extend)

    @property
    def scenario(self) -> Scenario:
        return self._script.scenario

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
    def is_recording(self) -> bool:
        return self._to_record is not None

    @property
    def environment(self) -> dict[str, str]:
        if not self._to_record:
            return client_environment(self.url, self.api_key)
        from practicum.testing.record_once import recording_environment

        return recording_environment(self.url, self.api_key, self._record is True)

    @property
    def requests(self) -> list[ChatRequest]:
        """The latest 10,000 well-formed model requests, oldest first, whatever their outcome."""
        self._settle()
        return [*self._traffic.requests.copy()]

    @property
    def exchanges(self) -> list[HttpExchange]:
        """The latest 10,000 requests to any route, oldest first, refused ones too."""
        self._settle()
        return [*self._traffic.http.copy()]

    def _model(self, running: ExitStack) -> Service:
        journal = FolderJournal(Path(self._evidence_dir)) if self._evidence_dir else None
        simulation = Simulation(self.scenario, self._settings, journal, self._traffic)
        running.callback(simulation.journal.flush)
        self._simulation = simulation
        self._keep_order(simulation)
        return ModelService(simulation, gateway=WatchedGateway(simulation, self._traffic))

    def _keep_order(self, simulation: Simulation) -> None:
        if self._script.in_order and simulation.default_session is simulation.sessionless:
            simulation.default_session = simulation.open_session()

    def _recorder(self, running: ExitStack) -> Service | None:
        """None if there is nothing to record, or no longer."""
        if (path := self._to_record) is None:
            return None
        from practicum.testing.record_once import recorder

        def is_kept() -> bool:
            return self._has_passed and not self._has_failed

        upstream = self._record if isinstance(self._record, str) else None
        service = running.enter_context(
            recorder(path, upstream, self._record_wait, self._traffic, is_kept)
        )
        if service:
            self._settle = service.settle
        else:
            self._to_record, self._script = None, self._new_script(path)
        return service

    def _between_requests(self, action: Callable[[], T]) -> T:
        return self._host.run(action) if self._host else action()

    def _problems(self) -> list[str]:
        if self._to_record:
            self._settle()
            return self._traffic.not_recorded.copy()
        return problems(self._script, self._traffic, self._strict, self._between_requests)

    def _raise_problems(self, known: set[object]) -> None:
        __tracebackhide__ = True
        errors = [error for error in self._script.errors if id(error) not in known]
        found = [problem for problem in self._problems() if problem not in known]
        self._reported.update(map(id, errors), found)
        if errors:
            raise errors[0]
        if found:
            raise AssertionError(_report(found))


def _report(found: list[str]) -> str:
    more = [f"... and {len(found) - _SHOWN_PROBLEMS} more."] * (len(found) > _SHOWN_PROBLEMS)
    return "\n\n".join(["The requests were not as scripted.", *found[:_SHOWN_PROBLEMS], *more])
