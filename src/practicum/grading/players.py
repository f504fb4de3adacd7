"""What plays a session: a student's program against the run's one server, or a built-in client."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Self

from msgspec.structs import replace

from practicum.chat.reply import ApiError
from practicum.grading.files import watched_files
from practicum.grading.outcomes import Run
from practicum.grading.session import GradedSession
from practicum.grading.together import PATIENCE_SECONDS
from practicum.grading.trace import Trace
from practicum.harness.variables import SIMULATED_KEY
from practicum.providers.api import to_json
from practicum.providers.body import parse_body
from practicum.runner.environment import RunEnvironment
from practicum.runner.process import Process
from practicum.runner.programs import Command, Job, McpServer
from practicum.runner.results import InfrastructureError, ProcessResult
from practicum.scenario.graph import Scenario
from practicum.server.gateway import chat_api
from practicum.server.host import Host
from practicum.server.lab_service import LabService, Mcp
from practicum.server.model_service import ModelService
from practicum.server.search_service import SearchService
from practicum.simulator.route import Client
from practicum.simulator.tools import tool_list
from practicum.support.errors import MissingExtra
from practicum.support.sockets import url_of
from practicum.workspace.paths import INSTRUCTIONS

#: How often a process is run, at most, if the grader is suspended each time.
_MAX_TRIES = 4


def play_built_in(new_session: Callable[[], GradedSession]) -> tuple[GradedSession, Trace]:
    """Sends each prompt alone, for a lab that needs no program."""
    session = new_session()
    scenario = session.scenario
    api, session.trace.by_harness = chat_api(scenario), False
    try:
        while prompt := session.next_input():
            body = to_json({"model": scenario.model, "messages": [prompt["message"]]})
            request = api.decode(parse_body(body))
            if rejection := session.send(request, client=Client(is_harness=False)).rejection:
                raise rejection.as_error()
    except ApiError as error:
        message = f"The built-in client could not get through this step's path. {error}"
        raise InfrastructureError(message, "Name a harness with --harness.") from None
    return session, session.trace


def _load_mcp() -> None:
    try:
        Mcp.load()
    except MissingExtra as error:
        raise InfrastructureError(error.message, error.fix) from error


class ProgramPlayer(AbstractContextManager["ProgramPlayer"]):
    def __init__(self, environment: RunEnvironment, scenario: Scenario, run: Run) -> None:
        self._environment = environment
        self._scenario = scenario
        self._run = run
        self._sockets = (environment.model, environment.user, environment.search)
        self._model_url = url_of(environment.model)
        self._host = Host(dict.fromkeys(self._sockets, SearchService(())))

    def __enter__(self) -> Self:
        self._host.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._host.__exit__()

    def __call__(self, new_session: Callable[[], GradedSession]) -> tuple[GradedSession, Trace]:
        session, result = self.run(new_session)
        return session, session.finish(result)

    def run(
        self, new_session: Callable[[], GradedSession], server: McpServer | None = None
    ) -> tuple[GradedSession, ProcessResult]:
        """`server` is run in place of the submission's program."""
        if self._scenario.needs_mcp:
            _load_mcp()
        for _ in range(_MAX_TRIES):
            session = new_session()
            session.skippable_seconds = self._run.timeout * self._run.skips_waits
            process = session.program = Process(self._environment, self._job(session, server))
            lab = LabService(
                self._scenario, session.session.id, self._model_url, session, process.stop
            )
            services = (
                ModelService(session.simulation, graded=True),
                lab,
                SearchService(self._scenario.suite.search, session.searched),
            )
            for listener, service in zip(self._sockets, services, strict=True):
                self._host.route(listener, service)
            result = process.wait(self._watcher(session, process))
            self._host.hang_up()
            if lab.lacked_mcp:
                _load_mcp()
            elif not result.paused:
                break
        return session, result

    def _watcher(self, session: GradedSession, process: Process) -> Callable[[], None]:
        patience, held_since = min(PATIENCE_SECONDS, self._run.timeout / 2), 0.0

        def watch() -> None:
            nonlocal held_since
            self._run.checkpoint()
            if not (barrier := session.barrier).is_holding:
                held_since = process.seconds_used
            elif process.seconds_used - held_since > patience:
                self._host.run(barrier.open)
                process.restart_timer()

        return watch

    def _job(self, session: GradedSession, server: McpServer | None) -> Job:
        job = job_for(self._scenario, self._environment, session.session.id, self._run)
        if self._scenario.policy.refuses_mismatches:
            job.context["test_id"] = session.steps[-1].id
        program = server or self._environment.submission.program
        return replace(
            job,
            program=program,
            input=session.give_all_prompts() if isinstance(program, Command) else "",
            watched_files=watched_files(session.steps),
        )


def job_for(scenario: Scenario, environment: RunEnvironment, session_id: str, run: Run) -> Job:
    """What a program is told of the lab, in a test and in a chat."""
    submission, sockets = (
        environment.submission,
        (environment.model, environment.user, environment.search),
    )
    model_url, user_url, search_url = map(url_of, sockets)
    context = {
        "test_id": scenario.id,
        "attempt_id": run.attempt_id,
        "session_id": session_id,
        "model_url": model_url,
        "model_name": scenario.model,
        "api_key": SIMULATED_KEY,
        "model_headers": {
            "X-CIT-Sim-Session": session_id,
            "X-CIT-Sim-Harness-Connected": "true",
        },
        "service_urls": {"searxng": search_url},
        "user_simulator_url": user_url,
        "artifacts_directory": str(submission.logs),
        "instructions_path": str(submission.root / INSTRUCTIONS),
        "timeout_seconds": run.timeout,
        "tools": tool_list(scenario),
        "skips_waits": run.skips_waits,
        "answers_input": any(step.approve is not None for step in scenario.steps),
    }
    return Job(
        timeout=run.timeout,
        context=context,
        data=scenario.data_files,
        environment={
            "PRACTICUM_TOOLS_URL": f"{user_url}/tools",
            "PRACTICUM_MCP_URL": f"{user_url}/mcp",
            "PRACTICUM_CONFIRM_URL": f"{user_url}/confirm",
        },
    )
