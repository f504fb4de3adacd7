"""A real model, with its requests passed through here so that they can be shown."""

import re
import time
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

import httpx2
from msgspec.structs import replace

from practicum.chat.reply import EPOCH, Answer, ApiError, Fault
from practicum.chat.request import ChatRequest
from practicum.chat.tokens import completion_tokens, prompt_tokens
from practicum.conversation.chat import Chat
from practicum.conversation.events import Tell
from practicum.conversation.model import Model
from practicum.conversation.watcher import Watcher
from practicum.harness.context import HarnessContextError
from practicum.harness.live import LocalHarnessContext, bypass_proxy, connect
from practicum.harness.variables import live_environment
from practicum.providers.body import parse_object
from practicum.providers.router import LENIENT_DIALECT
from practicum.recorder.following import Asked, Follower
from practicum.recorder.relay import Relay, Relayed
from practicum.recorder.upstreams import Upstreams
from practicum.runner.debugging import PersonalEnvironment
from practicum.runner.programs import Harness, Job, Submission
from practicum.runner.python import choose_python
from practicum.scenario.graph import MAIN, Scenario
from practicum.scenario.load import scenario_from_data
from practicum.server.http import Request, Service
from practicum.simulator.exchange import Exchange, Position, Rejection, ServiceCall
from practicum.submission.assessment import Assessment, TestOptions
from practicum.submission.selection import choose_harness
from practicum.support.errors import PracticumError
from practicum.workspace.paths import Workspace

_NOWHERE = Position("", 0)
# Every format has its own names for these, and a stream may give them more than once.
_SENT = re.compile(rb'"(?:prompt_tokens|input_tokens|prompt_eval_count)": ?(\d{1,9})')
_WRITTEN = re.compile(rb'"(?:completion_tokens|output_tokens|eval_count)": ?(\d{1,9})')


def live_chat(workspace: Workspace, options: TestOptions, flags: Namespace, tell: Tell) -> Chat:
    """`flags` are those of the standalone adapter. Raises PracticumError if it cannot start."""
    if lab := flags.lab:
        test = Assessment(workspace, lab, options)
        scenario, program = test.scenario, test.submission.program
    else:
        scenario = scenario_from_data({"schema_version": 2, "steps": [{"reply": "None."}]}, None)
        scenario.suite = replace(scenario.suite, requires_harness=True)
        harness = choose_harness(workspace, scenario, options.harness)
        program = Harness(harness) if harness else None
    if program is None:
        raise PracticumError(f"{lab} has no program to chat with.", "Name one with --harness.")
    try:
        server = connect(flags, workspace.root)
    except (HarnessContextError, ValueError) as error:
        raise PracticumError(str(error)) from None
    bypass_proxy("http://127.0.0.1")
    python, logs = choose_python(options.python, workspace.root), Path(server.artifacts_directory)
    submission = Submission(workspace.root, program, python, logs, logs)
    watcher = Watcher(tell)
    model = LiveModel(scenario, server, watcher)
    return Chat(submission, PersonalEnvironment, model, watcher)


class LiveModel(Model):
    def __init__(self, scenario: Scenario, server: LocalHarnessContext, watcher: Watcher) -> None:
        super().__init__(scenario, server.model_name)
        self.server, self.session_id = server, server.session_id
        self.introduction = f"Connected to {self.name!r} at {server.model_url}."
        self._relay = _WatchedRelay(server.base_url, scenario, watcher)

    def service(self) -> Service:
        return self._relay

    def begin(self, prompt: str) -> None:
        self._relay.prompts += 1

    def adjusted(self, job: Job) -> Job:
        kept = ("test_id", "attempt_id", "model_name", "api_key", "model_headers", "service_urls")
        own = {name: getattr(self.server, name) for name in (*kept, "instructions_path")}
        own |= {"timeout_seconds": self.server.timeout_seconds, "keeps_input": True}
        url = job.context["model_url"]
        variables = live_environment(url, self.server.api_key, f"{url}/v1")
        variables |= {"OPENAI_MODEL": self.name, "ANTHROPIC_MODEL": self.name}
        return replace(job, context=job.context | own, environment=job.environment | variables)


class _WatchedRelay(Relay):
    def __init__(self, base_url: str, scenario: Scenario, watcher: Watcher) -> None:
        super().__init__(Upstreams.one(base_url, "--model-url"))
        self.prompts = 0
        self._timing, self._watcher, self._follower = scenario.timing, watcher, Follower()
        self._under_way: dict[Request, tuple[Asked, Exchange]] = {}
        self._threads = 0

    def sending(self, call: Request, url: httpx2.URL) -> None:
        with suppress(ApiError):  # it is for the real server to refuse
            if call.method == "POST" and (asked := self._follower.read(call, LENIENT_DIALECT)):
                exchange = self._placed(asked.request)
                exchange.received = call.started
                self._under_way[call] = asked, exchange
                self._watcher.asked(exchange)

    def relayed(self, call: Request, reply: Relayed) -> None:
        if call not in self._under_way:
            if call.method == "POST":
                self._watcher.called(_service_call(call, reply))
            return
        asked, exchange = self._under_way.pop(call)
        exchange.answered = time.monotonic()
        sent, written = (
            max(map(int, at.findall(reply.body)), default=0) for at in (_SENT, _WRITTEN)
        )
        if isinstance(outcome := reply.outcome(asked.api), Fault):
            words = outcome.message or outcome.kind.replace("_", " ")
            exchange.rejection = Rejection(reply.response.status_code, outcome.code, words)
        else:
            self._follower.keep(asked, outcome)
            tokens = (
                sent or prompt_tokens(asked.request, counts_calls=True),
                written or completion_tokens(outcome.reply),
            )
            exchange.answer = Answer(asked.request, outcome.reply, "", EPOCH, *tokens, self._timing)
        self._watcher.answered(exchange, are_estimates=not sent)

    def refused(self, call: Request, error: ApiError) -> None:
        if call not in self._under_way:
            self._watcher.note(error.message)
            return
        _, exchange = self._under_way.pop(call)
        exchange.rejection, exchange.answered = Rejection.of(error), time.monotonic()
        self._watcher.answered(exchange)

    def _placed(self, request: ChatRequest) -> Exchange:
        """A request that does not begin as an earlier one did starts a thread."""
        exchange = Exchange(request, _NOWHERE, _NOWHERE, step=str(self.prompts))
        exchange.number = self._watcher.requests + 1
        for earlier in reversed(self._watcher.recent):
            if earlier.request and earlier.request.messages[:2] in (
                request.messages[:1],
                request.messages[:2],
            ):
                exchange.thread, exchange.follows = earlier.thread, earlier.number
                return exchange
        self._threads += 1
        exchange.thread = MAIN if self._threads == 1 else f"thread {self._threads}"
        return exchange


def _service_call(call: Request, reply: Relayed) -> ServiceCall:
    failed = reply.response.is_error
    result = f"Refused ({reply.response.status_code})" * failed
    with suppress(ApiError):
        if "embed" in call.path and (given := parse_object(call.body).get("input")):
            texts = tuple(map(str, given if isinstance(given, list) else [given]))
            return ServiceCall("embeddings", texts, result=result, failed=failed)
    return ServiceCall("other", name=call.path, result=result, failed=failed)
