"""Runs a harness, or a lab's command, once. The grader is at the other end of standard input.

The job comes as one line of JSON. When the input closes, time is up or the grader is gone.
The worker answers in a file of JSON lines, so that what it wrote survives being killed.
"""

import builtins
import codecs
import gc
import io
import json
import os
import signal
import sys
import threading
import types
from contextlib import suppress
from typing import Any, NoReturn

from practicum.harness.context import HarnessContext, call_entry
from practicum.harness.tracebacks import describe_error, describe_stall

MODULE_NAME = "cit_student_harness"
#: Opens the output just before student code runs. Once in the pipe it cannot be taken back.
READY = b"\0ready\0"
MAX_REPORT_BYTES = 4 * 1024 * 1024
#: How long threads and children that a finished harness left behind may hold up its exit.
_EXIT_GRACE_SECONDS = 0.5


class Report:
    def __init__(self, path: str) -> None:
        self._file = open(path, "ab", buffering=0)  # noqa: SIM115  (open until the process ends)
        self._event_bytes = 0

    def write(self, kind: str, **fields: Any) -> int:
        return self._file.write(json.dumps({"kind": kind, **fields}).encode() + b"\n")

    def event(self, event: dict[str, Any]) -> None:
        if self._event_bytes < MAX_REPORT_BYTES:
            self._event_bytes += self.write("event", event=event)

    def failure(self, error_type: str, message: str, trace: str = "") -> None:
        self.write(
            "ended",
            status="failed",
            error_type=error_type,
            message=message[:4000],
            traceback=trace[-8000:],
        )


def work() -> None:
    control = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with open(control, "rb", closefd=False) as reader:
        if not (line := reader.readline()):
            return
    job = json.loads(line)
    report, root = Report(job["report"]), os.getcwd()
    coroutines: list[Any] = []
    watch = (control, report, coroutines, root)
    threading.Thread(target=_stop_when_told, args=watch, daemon=True).start()
    if job.get("command"):
        _run_command(job["command"], job["input"], report)
        return
    os.write(1, READY)
    _run_harness(job, report, coroutines, root)
    timer = threading.Timer(_EXIT_GRACE_SECONDS, _leave)
    timer.daemon = True
    timer.start()


def _run_harness(job: dict[str, Any], report: Report, coroutines: list[Any], root: str) -> None:
    worker = os.getpid()
    builtins.input = _no_input
    try:
        context = HarnessContext(job["context"], report.event)
        call_entry(load_entry(job["harness"]), context, coroutines)
    except SystemExit as ending:
        if os.getpid() != worker:
            raise  # a process that the harness forked
        if ending.code in (None, 0):
            report.write("ended", status="completed", error_type="SystemExit")
        else:
            report.failure("SystemExit", str(ending.code), describe_error(ending, root))
    except BaseException as error:
        report.failure(type(error).__name__, str(error), describe_error(error, root))
    else:
        report.write("ended", status="completed")


def load_entry(path: str) -> Any:
    sys.argv = [path]
    sys.path.insert(0, os.path.dirname(path))
    module = sys.modules[MODULE_NAME] = types.ModuleType(MODULE_NAME)
    module.__file__ = path
    # Compiled from its source each time: a cached .pyc can miss an edit made within a second.
    with open(path, "rb") as file:
        source = file.read()
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell's > writes
        raise SyntaxError(f"{os.path.basename(path)} is saved as UTF-16. Save it as UTF-8.")
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    if not callable(entry := getattr(module, "run_harness", None)):
        raise AttributeError(f"{os.path.basename(path)} must define run_harness(context).")
    return entry


def _no_input(prompt: object = "") -> str:
    raise RuntimeError("Nobody types under test. Use context.get_user_prompt(), not input().")


def _run_command(command: list[str], prompts: str, report: Report) -> None:
    import shutil
    import subprocess

    name = command[0]
    program = sys.executable if name in ("python", "python3") else shutil.which(name)
    is_students = "/" in name or os.sep in name
    if program is None and not is_students:
        print(f"The lab runs `{name}`, which is not installed or not on PATH.", file=sys.stderr)
        return
    os.write(1, READY)
    try:
        code = subprocess.run([program or name, *command[1:]], input=prompts.encode()).returncode
    except OSError as error:
        report.failure(type(error).__name__, f"`{name}` cannot be started: {error.strerror}")
        return
    if code:
        report.failure("Exit", f"the program ended with exit code {code}")
    else:
        report.write("ended", status="completed")


def _stop_when_told(control: int, report: Report, coroutines: list[Any], root: str) -> None:
    os.read(control, 1)
    with suppress(Exception):
        frame = sys._current_frames()[threading.main_thread().ident or 0]
        report.write("stopped", traceback=describe_stall(frame, next(iter(coroutines), None), root))
    _leave()


def _leave() -> NoReturn:
    """End now, with this process group. Files that were left open are saved first."""
    for item in gc.get_objects():
        if type(item) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(Exception):
                item.flush()
    if sys.platform != "win32" and os.getpgid(0) == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(0)
