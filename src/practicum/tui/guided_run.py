"""`serve` and `run` in one process, for Guided Interaction."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from practicum.client.guided import GuidedSession, serves
from practicum.client.simulator import Choice, SimulatorClient
from practicum.scenario import BUILT_IN_FOLDER
from practicum.scenario.graph import Scenario
from practicum.scenario.load import load_scenario
from practicum.server.host import Host
from practicum.server.model_service import ModelService
from practicum.simulator.journal import FolderJournal
from practicum.simulator.simulation import Settings, Simulation
from practicum.support.errors import PracticumError
from practicum.support.sockets import listen, url_of
from practicum.workspace.paths import GUIDE_LAB, TUI_GUIDE, Lab, Workspace
from practicum.workspace.runtime import WORKBENCH, announce_model, announced_model


class GuidedRun:
    """Its methods block, and `close` may come from another thread at any time."""

    session: GuidedSession
    scenario: Scenario

    def __init__(self, workspace: Workspace, lab: Lab) -> None:
        self._workspace, self._lab = workspace, lab
        self._running = ExitStack()
        self._lock = threading.Lock()
        self._closed = False

    def start(self) -> None:
        """Starts again from the scenario's file as it is now."""
        with self._lock:
            self._running.close()
            if self._closed:
                raise PracticumError("The workbench is closing.")
            path = self._scenario_file()
            self.scenario = load_scenario(path, name=f"labs/{self._lab.id}/{path.name}")
            client = self._running.enter_context(SimulatorClient(self._simulator_url(path)))
        self.session = GuidedSession(client)

    def say(self, prompt: str) -> Iterator[str]:
        for piece in self.session.say_alone(prompt):
            if self._closed:
                return
            yield piece

    def choices(self) -> list[Choice]:
        return [] if self._closed else self.session.choices()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._running.close()

    def _scenario_file(self) -> Path:
        if self._lab.id != GUIDE_LAB:
            return self._workspace.checked(self._lab.scenario_file())
        guide = self._workspace.checked(self._lab.folder / TUI_GUIDE)
        return guide if guide.is_file() else BUILT_IN_FOLDER / TUI_GUIDE

    def _simulator_url(self, path: Path) -> str:
        other = announced_model(self._workspace)
        if other and not serves(other.model_url, other.scenario_digest):
            other = None
        if other and other.scenario_digest == self.scenario.digest:
            return other.model_url
        journal = FolderJournal(self._workspace.checked(self._lab.session_evidence))
        service = ModelService(Simulation(self.scenario, Settings(), journal))
        listener = listen()
        url = url_of(listener)
        self._running.callback(journal.flush)
        self._running.enter_context(Host({listener: service}))
        if path.is_relative_to(self._lab.folder) and (other is None or other.owner == WORKBENCH):
            self._running.enter_context(
                announce_model(self._workspace, self.scenario, path, url, WORKBENCH)
            )
        return url
