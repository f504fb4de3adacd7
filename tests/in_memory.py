"""Grades a Python function as the program, with the real router and checks and no process."""

import json
import textwrap

from msgspec.structs import replace

from practicum.chat.request import ChatRequest, Message, OutputFormat, Tool
from practicum.grading.files import watched_files
from practicum.grading.outcomes import Run
from practicum.grading.plan import plan
from practicum.grading.results import Score
from practicum.grading.runs import run_steps
from practicum.runner.results import Ending, FileChange, ProcessResult
from practicum.scenario.load import parse_scenario
from practicum.simulator.exchange import ServiceCall


class Failed(Exception):
    """The model gave no reply."""


def lab_of(text, seed=None):
    text = textwrap.dedent(text)
    return parse_scenario(
        text if "schema_version" in text else f"schema_version: 2\n{text}", "lab", seed
    )


def request_of(*messages, system=None, tools=(), schema=None, **settings):
    """A bare string is the user's."""
    said = [Message("user", item) if isinstance(item, str) else item for item in messages]
    request = ChatRequest(
        "chat",
        settings.pop("model", "m"),
        [*[Message("system", system)] * (system is not None), *said],
        tools=tuple(Tool(tool) if isinstance(tool, str) else tool for tool in tools),
        response_format=None if schema is None else OutputFormat("json_schema", schema),
        **settings,
    )
    return replace(request, digest=str(hash(repr(request))))


def result_for(call, text):
    return Message("tool", str(text), tool_call_id=call.id)


class Context:
    def __init__(self, session):
        self.session = session
        self.output = []
        self.now = 0.0
        #: What it has written, by path.
        self.files = {}

    def tick(self):
        self.now += 0.001
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    def prompts(self):
        while reply := self.session.next_input():
            yield reply["message"]["content"]

    def chat(self, *messages, **settings):
        exchange = self.session.send(request_of(*messages, **settings), self.tick())
        if exchange.rejection or exchange.lost_to:
            raise Failed(exchange.rejection or exchange.lost_to)
        return exchange.answer.reply.as_message()

    def at_once(self, *requests):
        now = self.tick()
        return [self.session.send(item, now).answer.reply.text for item in requests]

    def run(self, call, via="function"):
        return self.session.call_tool(call.name, json.loads(call.arguments), via).result

    def embed(self, *texts):
        self.session.called(ServiceCall("embeddings", texts))

    def print(self, text):
        self.output.append(f"{text}\n")

    def take_output(self):
        text, self.output = "".join(self.output), []
        return text

    def restart_timer(self):
        pass

    def stop(self, reason):
        raise TimeoutError(reason)


class Graded:
    def __init__(self, lab, program, seed=None):
        self.scenario = lab_of(lab, seed) if isinstance(lab, str) else lab
        self.traces = []

        def play(new_session):
            session = new_session()
            context = session.program = Context(session)
            try:
                program(context)
                ending = Ending("completed")
            except TimeoutError as error:
                ending = Ending("failed", "Runaway", str(error))
            except (Failed, ValueError, LookupError, NameError, TypeError) as error:
                ending = Ending("failed", type(error).__name__, str(error))
            files = {
                path: FileChange(b"", path in context.files, context.files.get(path), True)
                for path in watched_files(session.steps)
            }
            return session, session.finish(ProcessResult(ending, [], files, context.take_output()))

        run = Run("attempt", 30, on_trace=self.traces.append)
        outcomes = run_steps(self.scenario, plan(self.scenario), play, run)
        self.steps = {outcome.result.id: outcome.result for outcome in outcomes}
        score = Score.of(self.steps.values())
        self.share = score.earned / score.possible
        self.marks = {name: step.score for name, step in self.steps.items()}
        self.causes = {name for step in self.steps.values() for name in step.misconceptions}
        self.failed = {
            name: [check.id for check in step.checks if not check.passed]
            for name, step in self.steps.items()
            if step.status != "passed"
        }
