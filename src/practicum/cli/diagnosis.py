"""What `practicum doctor` looks at. It changes nothing, and connects to nothing."""

import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from practicum.runner.python import choose_python
from practicum.scenario.graph import Scenario
from practicum.scenario.load import load_scenario
from practicum.support.errors import PracticumError
from practicum.support.sockets import listen
from practicum.version import __version__
from practicum.workspace.init import pending_repairs
from practicum.workspace.inputs import hash_inputs
from practicum.workspace.paths import MARKER, Workspace
from practicum.workspace.runtime import announced_model

_OLDEST_HARNESS_PYTHON = (3, 10)
_SMALLEST_LAB = "{schema_version: 2, id: probe, steps: [{id: a, user: Hello, reply: Hello}]}"


class Finding(NamedTuple):
    #: A "note" is something that only some work needs.
    level: Literal["ok", "note", "problem"]
    subject: str
    detail: str
    fix: str = ""


def diagnose(python: str | None, ports: Sequence[int]) -> Iterator[Finding]:
    workspace = Workspace.around()
    scenarios: list[Scenario] = []
    yield Finding("ok", "Practicum", f"{__version__}, on Python {platform.python_version()}")
    yield _harness_python(python, workspace)
    if workspace:
        yield _layout(workspace)
        yield from _labs(workspace, scenarios)
    else:
        fix = "To do labs, change to your workspace or make one with `practicum init FOLDER`."
        yield Finding("note", "Workspace", "This folder is not inside one.", fix)
    yield _loopback()
    yield from (_port(port, workspace) for port in ports)
    yield _browser(is_needed=any(scenario.suite.browser for scenario in scenarios))
    if sys.platform == "linux":
        yield _sandbox()


def _harness_python(typed: str | None, workspace: Workspace | None) -> Finding:
    subject = "Your Python"
    try:
        python = choose_python(typed, workspace.root if workspace else None)
    except PracticumError as error:
        return Finding("problem", subject, error.message, error.fix)
    fix = f"Make a new environment with `{sys.executable} -m venv --clear .venv`, and activate it."
    try:
        said = subprocess.run([python, "-V"], capture_output=True, errors="replace", timeout=30)
        version = re.match(r"Python (\d+)\.(\d+)\S*", said.stdout or said.stderr)
    except (OSError, subprocess.SubprocessError):
        version = None
    if not version:
        return Finding("problem", subject, f"{python} does not start.", fix)
    if (int(version[1]), int(version[2])) < _OLDEST_HARNESS_PYTHON:
        return Finding("problem", subject, f"{python} is {version[0]}; a harness needs 3.10.", fix)
    return Finding("ok", subject, f"{version[0]} at {python} runs your harness")


def _layout(workspace: Workspace) -> Finding:
    try:
        repairs = [workspace.relative(path) for path in pending_repairs(workspace)]
        hash_inputs(workspace, workspace.root / MARKER)
        tempfile.TemporaryFile(dir=workspace.control).close()
    except PracticumError as error:
        return Finding("problem", "Workspace", error.message, error.fix)
    except OSError as error:
        fix = "Check its permissions and the free space on its disk."
        return Finding("problem", "Workspace", f"{workspace.root}: {error.strerror}.", fix)
    if repairs:
        more = f" and {len(repairs) - 3} more" if len(repairs) > 3 else ""
        detail = f"Missing or out of date: {', '.join(repairs[:3])}{more}."
        fix = f"Run `practicum init` in {workspace.root}. Your own files are kept."
        return Finding("problem", "Workspace", detail, fix)
    return Finding("ok", "Workspace", str(workspace.root))


def _labs(workspace: Workspace, loaded: list[Scenario]) -> Iterator[Finding]:
    sound = []
    for lab in (lab for lab in workspace.labs() if lab.scenario_files()):
        try:
            path = workspace.checked(lab.scenario_file())
            loaded.append(load_scenario(path, None, workspace.relative(path)))
            sound.append(lab.id)
        except PracticumError as error:
            fix = error.fix or "Get a fresh copy of this lab from your instructor."
            yield Finding("problem", lab.id, error.message.partition("\n")[0], fix)
    if sound:
        yield Finding("ok", "Labs", ", ".join(sound))


def _loopback() -> Finding:
    try:
        listen().close()
    except PracticumError as error:
        fix = "Let Python listen on 127.0.0.1 in your firewall or security software."
        return Finding("problem", "Loopback", error.message, fix)
    return Finding("ok", "Loopback", "tests can listen on 127.0.0.1")


def _port(port: int, workspace: Workspace | None) -> Finding:
    import psutil

    subject = f"Port {port}"
    try:
        listen(port=port).close()
    except PracticumError as error:
        ours = announced_model(workspace) if workspace else None
        if ours and ours.model_url.endswith(f":{port}") and psutil.pid_exists(ours.pid):
            return Finding("ok", subject, "in use by this workspace's simulator")
        fix = "Stop the program that has it, or give `serve` and `run` --port 0. Tests need none."
        return Finding("note", subject, error.message, fix)
    return Finding("ok", subject, "free")


def _browser(is_needed: bool) -> Finding:
    try:
        from practicum.grading.browser.launching import describe_browser

        return Finding("ok", "Browser", describe_browser())
    except PracticumError as error:
        if is_needed:
            return Finding("problem", "Browser", error.message, error.fix)
        return Finding("note", "Browser", f"{error.message} Only browser labs need one.", error.fix)


def _sandbox() -> Finding:
    from practicum.classroom.jobs import Setup
    from practicum.classroom.marker import Marker

    try:
        Marker(Setup(_SMALLEST_LAB, "probe.yaml", sys.executable))  # starts a real sandbox
    except PracticumError as error:
        detail = f"Only grading a class needs one. It did not start: {error.message.rstrip('.')}."
        fix = "Install bubblewrap 0.8 or newer, and allow it to make user namespaces."
        return Finding("note", "Sandbox", detail, fix)
    return Finding("ok", "Sandbox", "students' code can be confined when you grade a class")
