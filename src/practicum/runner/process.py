"""One job's process, from the grader's side."""

import json
import os
import threading
from collections.abc import Callable
from pathlib import Path

import msgspec

from practicum.runner.clock import TICK_SECONDS, Clock
from practicum.runner.environment import RunEnvironment
from practicum.runner.programs import Command, Job
from practicum.runner.report import Stop, read_report
from practicum.runner.results import InfrastructureError, ProcessResult
from practicum.runner.worker import CannotStart, Worker
from practicum.support.files import is_contained


class Process:
    """Nothing runs until `wait`. The other methods may be called from any thread, at any time."""

    def __init__(self, environment: RunEnvironment, job: Job) -> None:
        self._environment, self._job = environment, job
        self._program = job.program or environment.submission.program
        self._worker: Worker | None = None
        self._wake = threading.Event()
        self._stopped: Stop | None = None
        self._steps_begun, self._import_seconds = 0, 0.0
        #: In all steps so far, by the clock that leaves out any time for which it was held up.
        self.seconds_used = 0.0

    def restart_timer(self) -> None:
        """A new step begins, with the whole of the job's timeout."""
        self._steps_begun += 1

    def stop(self, reason: str) -> None:
        """Ends it as a runaway. `reason` reads like "it sent 500 requests"."""
        self._stopped = self._stopped or Stop("Runaway", reason)
        self._wake.set()

    def take_output(self) -> str:
        """All that the program wrote to standard output before now, and since the last call."""
        return self._worker.stdout.take() if self._worker else ""

    def wait(self, checkpoint: Callable[[], None] = lambda: None) -> ProcessResult:
        """Runs the job. To cancel, raise from `checkpoint`: nothing is left running."""
        environment = self._environment
        try:
            result = self._run(checkpoint)
        except CannotStart as error:
            python = environment.submission.python
            message = f"Your code could not be started with {python}: {error}"
            raise InfrastructureError(message) from None
        environment.processes_run += 1
        return result

    def _run(self, checkpoint: Callable[[], None]) -> ProcessResult:
        environment = self._environment
        report = environment.prepare()
        orders = self._orders(report)
        log_changes = environment.watch_logs(self._job.watched_files)
        worker = self._worker = environment.launcher.worker(checkpoint)
        clock = Clock(worker.processes)
        try:
            worker.begin(orders, self._wake)
            stopped = self._watch(worker, clock, checkpoint)
        finally:
            output = worker.end()
        if not worker.stdout.ready:
            if not (environment.distrusts and environment.processes_run):
                raise CannotStart(output[1], f"exit code {worker.exit_code}")
            stopped = Stop("Damage", "an earlier step left nothing in which this one could start")
        if worker.overran:
            stopped = Stop("LimitExceeded", worker.overran)
        saved = environment.from_outside(report)
        ending, events = read_report(saved, worker.exit_code, stopped, output)
        if ending.error_type == "BdbQuit" and environment.is_debugging:
            raise KeyboardInterrupt  # `q` in the debugger ends the whole run
        if self._import_seconds > self._job.timeout and not (stopped or environment.is_debugging):
            ending = msgspec.structs.replace(ending, slow_import=True)
        paused = clock.pauses > 0 and not environment.is_debugging
        return ProcessResult(ending, events, log_changes(), self.take_output(), paused)

    def _orders(self, report: Path) -> bytes:
        job, data_folder = self._job, str(self._environment.scratch / "data")
        if outside := [name for name in job.data if not is_contained(name)]:
            raise InfrastructureError(f"The data file {outside[0]} lies outside its folder.")
        orders = {
            "program": self._program,
            "context": job.context | {"data_directory": data_folder},
            "input": job.input,
            "data": job.data,
            "environment": job.environment | {"PRACTICUM_DATA": data_folder},
            "report": report,
        }
        return json.dumps(msgspec.to_builtins(orders, enc_hook=os.fspath)).encode()

    def _watch(self, worker: Worker, clock: Clock, checkpoint: Callable[[], None]) -> Stop | None:
        """Waits until the worker ends or must be ended, and gives the reason for ending it."""
        job, is_command = self._job, isinstance(self._program, Command)
        step, step_seconds = 0, 0.0
        while not self._wake.wait(TICK_SECONDS):
            checkpoint()
            seconds = clock.tick()
            if step != self._steps_begun:
                step, step_seconds = self._steps_begun, 0.0
            # A command cannot say when its imports are done, so its first step shows it.
            elif not step if is_command else worker.stdout.importing:
                self._import_seconds += seconds
            else:
                step_seconds += seconds
                self.seconds_used += seconds
            if self._environment.is_debugging:
                continue
            if self._import_seconds > job.import_timeout:
                doing = "had sent no request" if is_command else "was still being imported"
                return Stop("SlowImport", f"it {doing} after {job.import_timeout:g} seconds")
            if step_seconds > job.timeout:
                return Stop("Timeout", f"it was still running after {job.timeout:g} seconds")
        clock.look_for_pause()
        return self._stopped
