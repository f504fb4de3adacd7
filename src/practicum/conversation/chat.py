"""Runs the harness, as a test would, for as long as a person talks to it."""

import codecs
import math
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Self

from msgspec.structs import replace

from practicum.conversation.events import Ended, Printed
from practicum.conversation.model import Model
from practicum.conversation.person import Person, PersonService
from practicum.conversation.watcher import Watcher
from practicum.grading.checks.causes import crash_cause
from practicum.grading.checks.slips import advice_on
from practicum.grading.outcomes import Run, new_attempt_id
from practicum.grading.players import job_for
from practicum.runner.environment import RunEnvironment
from practicum.runner.process import Process
from practicum.runner.programs import Command, Submission
from practicum.runner.results import Ending
from practicum.server.host import Host
from practicum.server.search_service import SearchService
from practicum.simulator.exchange import ServiceCall
from practicum.support.errors import PracticumError
from practicum.support.sockets import url_of

#: How long a program has to finish once the person has ended the chat.
_PARTING_SECONDS = 10.0


Opener = Callable[[Submission, str, Callable[[bytes], None]], RunEnvironment]


class Chat(AbstractContextManager["Chat"]):
    """It runs in a thread of its own from `__enter__`, and its last event is `Ended`."""

    def __init__(
        self, submission: Submission, opener: Opener, model: Model, watcher: Watcher
    ) -> None:
        self.model, self._watcher = model, watcher
        self._submission, self._open_environment = submission, opener
        self._person = Person(model, watcher, isinstance(submission.program, Command))
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="practicum-chat")

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        """Leaves nothing running."""
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        problem = "Practicum itself failed."
        try:
            with suppress(KeyboardInterrupt):
                ending = self._converse()
                # A program that expected one more prompt has done nothing wrong.
                if ending.status == "failed" and self._person.left_at is None:
                    problem = _described(ending)
                    return
            problem = ""
        except (PracticumError, OSError) as error:
            problem = str(error)
        finally:
            self._watcher.tell(Ended(problem))

    def _converse(self) -> Ending:
        model, scenario = self.model, self.model.scenario
        with self._open_environment(self._submission, model.name, self._printed) as environment:
            run = Run(new_attempt_id(), scenario.suite.timeout_seconds)
            job = job_for(scenario, environment, model.session_id, run)
            job = replace(job, timeout=math.inf, context=job.context | {"has_person": True})
            process = Process(environment, model.adjusted(job))
            self._watcher.catch_up = process.take_output
            services = {
                environment.model: model.service(),
                environment.user: PersonService(self._person, url_of(environment.model)),
                environment.search: SearchService(scenario.suite.search, self._searched),
            }
            with Host(services):
                try:
                    return process.wait(self._checkpoint).ending
                finally:
                    self._person.give_up()

    def _checkpoint(self) -> None:
        left_at = self._person.left_at
        if self._closing.is_set() or (left_at and time.monotonic() - left_at > _PARTING_SECONDS):
            raise KeyboardInterrupt

    def _printed(self, data: bytes) -> None:
        if text := self._decode(data):
            self._watcher.last_active = time.monotonic()
            self._watcher.tell(Printed(text.replace("\r\n", "\n")))

    def _searched(self, query: str) -> None:
        self._watcher.called(ServiceCall("search", (query,)))


def _described(ending: Ending) -> str:
    cause = crash_cause(ending)
    parts = (f"{cause.label}.", ending.traceback.rstrip() or cause.message, advice_on(cause))
    return "\n".join(filter(None, parts))
