"""Runs one process of a harness against the run's single server."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Self, TypeVar

import msgspec

from practicum.grading.conductors import Conductor
from practicum.grading.files import CONVERSATION_LOG
from practicum.grading.outcomes import Run
from practicum.grading.transcript import clip
from practicum.harness.variables import SIMULATED_KEY
from practicum.providers.delivery import reply_json
from practicum.runner.environment import RunEnvironment
from practicum.runner.process import Process
from practicum.runner.programs import Job
from practicum.runner.results import ProcessResult
from practicum.scenario.graph import Scenario
from practicum.server.host import Host
from practicum.server.http import Request, Service
from practicum.server.model_service import ModelService
from practicum.server.search_service import SearchService
from practicum.server.user_service import UserService
from practicum.support.sockets import url_of
from practicum.workspace.paths import INSTRUCTIONS

#: How often a process is run, at most, if the grader is suspended each time.
_MAX_TRIES = 4

C = TypeVar("C", bound=Conductor)


class Stage(AbstractContextManager["Stage"]):
    def __init__(self, environment: RunEnvironment, scenario: Scenario, run: Run) -> None:
        self.environment = environment
        self.scenario = scenario
        self.run = run
        self._keeps_secrets = any(step.hidden for step in scenario.steps)
        self._urls = [
            url_of(sock) for sock in (environment.model, environment.user, environment.search)
        ]
        search = SearchService(scenario.suite.search)
        self._host = Host(
            dict.fromkeys((environment.model, environment.user, environment.search), search)
        )

    def __enter__(self) -> Self:
        self._host.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._host.__exit__()

    def sit(self, new_conductor: Callable[[], C]) -> tuple[C, ProcessResult]:
        for _ in range(_MAX_TRIES):
            result = self._sit_once(conductor := new_conductor())
            if not result.paused:
                break
        self.run.on_sitting(conductor, result)
        return conductor, result

    def _sit_once(self, conductor: Conductor) -> ProcessResult:
        environment = self.environment
        process = conductor.process = Process(environment, self._job(conductor))

        async def next_input() -> dict[str, Any] | None:
            return conductor.next_input()

        model = ModelService(conductor, graded=True)
        self._host.route(environment.model, _WithoutMenus(model) if self._keeps_secrets else model)
        self._host.route(
            environment.user, UserService(conductor.default_session.id, self._urls[0], next_input)
        )
        result = process.wait(self.run.checkpoint)
        self._host.hang_up()
        return result

    def _job(self, conductor: Conductor) -> Job:
        submission, (model_url, user_url, search_url) = self.environment.submission, self._urls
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
            "artifacts_directory": str(submission.logs),
            "instructions_path": str(submission.root / INSTRUCTIONS),
            "timeout_seconds": self.run.timeout,
        }
        return Job(
            timeout=self.run.timeout,
            context=context,
            input="".join(f"{step.option.prompt.strip()}\n" for step in conductor.steps),
            watched_files=_watched_files(conductor),
        )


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
