"""Runs one process of a harness against the run's single server."""

import time
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Self

import msgspec

from practicum.grading.bench import Bench
from practicum.grading.conductors import Conductor
from practicum.grading.files import CONVERSATION_LOG, FileChange
from practicum.grading.outcomes import Run
from practicum.grading.process.report import read_report
from practicum.grading.results import Ending
from practicum.grading.transcript import clip
from practicum.harness.live import SIMULATED_KEY
from practicum.providers.delivery import reply_json
from practicum.scenario.graph import Scenario
from practicum.server.host import Host
from practicum.server.http import Request, Service
from practicum.server.model_service import ModelService
from practicum.server.search_service import SearchService
from practicum.server.user_service import UserService
from practicum.support.errors import PracticumError
from practicum.support.sockets import url_of
from practicum.workspace.paths import INSTRUCTIONS

# Windows cannot interrupt a wait, so Ctrl+C and a cancel are noticed between short ones.
_WAIT_SLICE = 0.1


class InfrastructureError(PracticumError):
    """A step could not be graded, through no fault of the student's."""


class Sitting(NamedTuple):
    """What one process left behind, besides the exchanges that its conductor holds."""

    ending: Ending
    events: list[dict[str, Any]]
    files: dict[str, FileChange]


class Stage(AbstractContextManager["Stage"]):
    def __init__(self, bench: Bench, scenario: Scenario, run: Run) -> None:
        self.bench = bench
        self.scenario = scenario
        self.run = run
        self._student_code_ran = False
        self._keeps_secrets = any(step.hidden for step in scenario.steps)
        self._urls = [url_of(sock) for sock in (bench.model, bench.user, bench.search)]
        search = SearchService(scenario.suite.search)
        self._host = Host(dict.fromkeys((bench.model, bench.user, bench.search), search))

    def __enter__(self) -> Self:
        self._host.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._host.__exit__()

    def sit(self, conductor: Conductor) -> Sitting:
        bench = self.bench

        async def next_input() -> dict[str, Any] | None:
            return conductor.next_input()

        model = ModelService(conductor, graded=True)
        self._host.route(bench.model, _WithoutMenus(model) if self._keeps_secrets else model)
        self._host.route(
            bench.user, UserService(conductor.default_session.id, self._urls[0], next_input)
        )
        report = bench.prepare()
        log_changes = bench.watch_logs(_watched_files(conductor))
        worker = bench.launcher.worker()
        try:
            conductor.clock_started = time.monotonic()
            worker.begin(self._job(conductor) | {"report": str(report)}, conductor.wake)
            stopped = self._wait(conductor)
        finally:
            output = worker.end()
        self._host.hang_up()
        if not worker.reached_student_code:
            if bench.distrusts and self._student_code_ran:
                stopped = "Damage", "an earlier step left nothing in which this one could start"
            else:
                reason = output[1].strip().rpartition("\n")[2] or f"exit code {worker.exit_code}"
                raise InfrastructureError(
                    f"Your code could not be started with {bench.candidate.python}: {reason}"
                )
        self._student_code_ran = True
        if worker.overran:
            stopped = "LimitExceeded", worker.overran
        ending, events = read_report(bench.from_outside(report), worker.exit_code, stopped, output)
        sitting = Sitting(ending, events, log_changes())
        self.run.on_sitting(conductor, sitting)
        return sitting

    def _wait(self, conductor: Conductor) -> tuple[str, str] | None:
        while not conductor.wake.wait(_WAIT_SLICE):
            self.run.checkpoint()
            if time.monotonic() - conductor.clock_started > self.run.timeout:
                return "Timeout", f"it was still running after {self.run.timeout:g} seconds"
        return ("Runaway", conductor.runaway) if conductor.runaway else None

    def _job(self, conductor: Conductor) -> dict[str, Any]:
        candidate, (model_url, user_url, search_url) = self.bench.candidate, self._urls
        if candidate.harness is None:
            prompts = "".join(f"{step.option.prompt.strip()}\n" for step in conductor.steps)
            return {"command": self.scenario.suite.command, "input": prompts}
        session_id = conductor.default_session.id
        context = {
            "test_id": conductor.steps[-1].id
            if self.scenario.format_version == 1
            else self.scenario.id,
            "attempt_id": self.run.attempt_id,
            "session_id": session_id,
            "model_url": model_url,
            "model_name": self.scenario.model,
            "api_key": SIMULATED_KEY,
            "model_headers": {
                "X-CIT-Sim-Session": session_id,
                "X-CIT-Sim-Harness-Connected": "true",
            },
            "service_urls": {"searxng": search_url},
            "user_simulator_url": user_url,
            "artifacts_directory": str(candidate.logs),
            "instructions_path": str(candidate.root / INSTRUCTIONS),
            "timeout_seconds": self.run.timeout,
        }
        return {"harness": str(candidate.harness), "context": context}


class _WithoutMenus(Service):
    """A session's menu names the next step, which may be a hidden one."""

    def __init__(self, service: Service) -> None:
        self._service, self.max_body_bytes = service, service.max_body_bytes

    def handle(self, request: Request) -> None:
        if request.path.endswith("/options"):
            request.respond(reply_json({"error": {"message": "There is no menu."}}, 404))
        else:
            self._service.serve([request])


def _watched_files(conductor: Conductor) -> set[str]:
    expectations = [step.expect for step in conductor.steps]
    names = {rule.path for expect in expectations for rule in expect.artifacts}
    return names | ({CONVERSATION_LOG} if any(expect.log for expect in expectations) else set())


def evidence_records(session: list[bytes], events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    recorded = [clip(event) | {"component": "student-harness"} for event in events]
    return [*map(msgspec.json.decode, session), *recorded]
