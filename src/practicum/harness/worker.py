"""Runs a harness, MCP server or command once. The grader is at the other end of standard input.

The job comes as one line of JSON. When the input closes, time is up or the grader is gone.
The worker answers in a file of JSON lines, so that what it wrote survives being killed.
"""

import _thread
import atexit
import binascii
import codecs
import gc
import io
import json
import os
import random
import shutil
import signal
import sys
import threading
import types
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from time import sleep  # the real one, even if waits are skipped
from typing import Any, NoReturn

from practicum.harness.context import HarnessContext, call_entry
from practicum.harness.keyboard import prompts_as_input, take_over_input
from practicum.harness.layout import make_importable
from practicum.harness.marks import IMPORTING, MAX_REPORT_BYTES, READY, RUNNING
from practicum.harness.mcp_client import connected, note_logged_errors
from practicum.harness.notebook import Notebook
from practicum.harness.preload import preload
from practicum.harness.slips import slip_in
from practicum.harness.tracebacks import (
    describe_error,
    describe_stall,
    is_importing,
    is_students,
    missing_module,
)
from practicum.harness.waits import skip_waits

MODULE_NAME = "cit_student_harness"
#: How long threads and children that a finished harness left behind may hold up its exit.
_EXIT_GRACE_SECONDS = 0.5
_LOOK_SECONDS = 0.05
#: The process whose job is done, and its folder. One that the harness forked is not in it.
_finished: dict[int, str] = {}


class Report:
    def __init__(self, path: str) -> None:
        self._file = open(path, "ab", buffering=0)  # noqa: SIM115  (open until the process ends)
        self._event_bytes = 0

    def write(self, kind: str, **fields: Any) -> int:
        return self._file.write(json.dumps({"kind": kind, **fields}).encode() + b"\n")

    def event(self, event: dict[str, Any]) -> None:
        if self._event_bytes < MAX_REPORT_BYTES:
            self._event_bytes += self.write("event", event=event)

    def failure(
        self, error_type: str, message: str, trace: str = "", missing: str = "", slip: str = ""
    ) -> None:
        self.write(
            "ended",
            status="failed",
            error_type=error_type,
            message=message[:4000],
            traceback=trace[-8000:],
            missing_module=missing,
            slip=slip,
        )


def work(libraries: Sequence[str]) -> None:
    control = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if libraries:
        os.write(1, READY)  # the student chose them
        preload(libraries)
    with open(control, "rb", closefd=False) as reader:
        if not (line := reader.readline()):
            os._exit(0)
    _do(json.loads(line), control)


def work_at_terminal(job_file: str) -> None:
    while not os.path.exists(job_file):
        sleep(_LOOK_SECONDS)
    with open(job_file, "rb") as source:
        job = json.load(source)
    _do(job, None)


def _do(job: dict[str, Any], control: int | None) -> None:
    report, root, worker = Report(job["report"]), os.getcwd(), os.getpid()
    coroutines: list[Any] = []
    if control is not None:
        # Unknown to `threading`, so a harness that joins every thread does not wait for this one.
        _thread.start_new_thread(_stop_when_told, (control, report, coroutines, root))
    os.environ.update(job["environment"])
    _write_data(os.environ["PRACTICUM_DATA"], job["data"])
    program, marks = job["program"], os.dup(1)
    if program["type"] == "command" and job["context"].get("has_person"):
        _run_command(program["words"], report, marks, stdin=prompts_as_input(job["context"]))
    elif program["type"] == "command":
        _run_command(program["words"], report, marks, input=job["input"].encode())
    elif program["type"] == "server":
        _run_server(program, report, marks)
    elif program["type"] == "harness":
        context = HarnessContext(job["context"], report.event)
        if not job["context"].get("keeps_input"):
            take_over_input(context, job["context"].get("answers_input", False), control is None)
        if job["context"].get("skips_waits"):
            skip_waits(context._may_skip_wait)
        _run_harness(program["path"], context, report, marks, coroutines)
    _finished[worker] = root
    with suppress(RuntimeError):  # the program used up a sandbox's threads
        _thread.start_new_thread(_leave_soon, ())


def _write_data(folder: str, files: dict[str, str]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    os.mkdir(folder)
    for name, text in sorted(files.items()):
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(binascii.a2b_base64(text))


def _run_harness(
    path: str, context: HarnessContext, report: Report, marks: int, coroutines: list[Any]
) -> None:
    random.seed(context.test_id)  # so that the same code makes the same choices
    with _reporting(report, marks):
        entry = load_entry(path)
        _start_clock(marks)
        call_entry(entry, context, coroutines)


def _run_server(program: dict[str, Any], report: Report, marks: int) -> None:
    """A Python server runs in this process, so that its libraries can be imported ahead."""

    def finished() -> None:
        report.write("ended", status="completed")
        _leave()

    random.seed(0)
    with connected(program["requests"], report.event, lambda: os.write(marks, RUNNING), finished):
        if program["words"]:
            _run_command(program["words"], report, marks, stdin=0, stdout=1)
            return
        with _reporting(report, marks):
            note_logged_errors(report.event)
            _start_clock(marks)
            _run_file(program["path"], "__main__")
            for thread in threading.enumerate()[1:]:  # as Python waits for them before it exits
                if not thread.daemon:
                    thread.join()


def _start_clock(marks: int) -> None:
    os.write(marks, RUNNING)
    _thread.start_new_thread(_mark_imports, (marks,))


@contextmanager
def _reporting(report: Report, marks: int) -> Iterator[None]:
    """Student code runs within it, and the report says how that ended."""
    worker, root = os.getpid(), os.getcwd()
    os.write(marks, READY)
    try:
        yield
    except SystemExit as ending:
        if os.getpid() != worker:
            raise  # a process that the harness forked
        if ending.code in (None, 0):
            report.write("ended", status="completed", error_type="SystemExit")
        else:
            report.failure(
                "SystemExit", str(ending.code), describe_error(ending, root), missing_module(ending)
            )
    except BaseException as error:
        clues = describe_error(error, root), missing_module(error), slip_in(error)
        report.failure(type(error).__name__, str(error), *clues)
    else:
        report.write("ended", status="completed")


def load_entry(path: str) -> Any:
    if not callable(entry := _run_file(path, MODULE_NAME)):
        raise AttributeError(
            f"{os.path.basename(path)} must define run_harness(context). Check the spelling, and "
            "that its `def` is not inside a class, a function or an `if`."
        )
    return entry


def _run_file(path: str, name: str) -> Any:
    """Returns its `run_harness`, if it has one."""
    sys.argv = [path]
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__, module.__package__ = path, make_importable(path)
    if path.lower().endswith(".ipynb"):
        return Notebook(path).run(vars(module))
    # Compiled from its source each time: a cached .pyc can miss an edit made within a second.
    with open(path, "rb") as file:
        source = file.read()
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell's > writes
        raise SyntaxError(f"{os.path.basename(path)} is saved as UTF-16. Save it as UTF-8.")
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return getattr(module, "run_harness", None)


def _run_command(command: list[str], report: Report, marks: int, **streams: Any) -> None:
    import subprocess

    name = command[0]
    program = sys.executable if name in ("python", "python3") else shutil.which(name)
    is_path = "/" in name or os.sep in name
    if program is None and not is_path:
        print(f"The lab runs `{name}`, which is not installed or not on PATH.", file=sys.stderr)
        return
    os.write(marks, READY)
    try:
        code = subprocess.run([program or name, *command[1:]], **streams).returncode
    except OSError as error:
        report.failure(type(error).__name__, f"`{name}` cannot be started: {error.strerror}")
        return
    if code:
        report.failure("Exit", f"the program ended with exit code {code}")
    else:
        report.write("ended", status="completed")


def _mark_imports(marks: int) -> None:
    """An import inside a function does not use up a step's time either."""
    was_importing = False
    with suppress(OSError):  # the harness closed every file
        while True:
            sleep(_LOOK_SECONDS)
            if any(map(is_importing, sys._current_frames().values())) != was_importing:
                was_importing = not was_importing
                os.write(marks, IMPORTING if was_importing else RUNNING)


@atexit.register
def _leave_last() -> None:
    """Python would go on to take every library apart, which takes longer than most steps.

    This is registered before any library's own handler, and so runs after them all.
    """
    if root := _finished.get(os.getpid()):
        _flush_files()
        for name in [name for name in list(sys.modules) if is_students(_file_of(name), root)]:
            del sys.modules[name]
        gc.collect()  # so that the student's own objects are finalised
        _leave()


def _file_of(name: str) -> str:
    # Asking a lazy module for an attribute would load it.
    module = sys.modules.get(name)
    return str(vars(module).get("__file__")) if type(module) is types.ModuleType else ""


def _leave_soon() -> None:
    sleep(_EXIT_GRACE_SECONDS)
    _leave()


def _stop_when_told(control: int, report: Report, coroutines: list[Any], root: str) -> None:
    os.read(control, 1)
    with suppress(Exception):
        frame = sys._current_frames()[threading.main_thread().ident or 0]
        report.write("stopped", traceback=describe_stall(frame, next(iter(coroutines), None), root))
    _leave()


def _flush_files() -> None:
    for item in gc.get_objects():
        if type(item) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(Exception):
                item.flush()


def _leave() -> NoReturn:
    """End now, with this process group. Files that were left open are saved first."""
    _flush_files()
    if sys.platform != "win32" and os.getpgid(0) == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(0)
