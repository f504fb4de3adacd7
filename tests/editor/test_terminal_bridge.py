import json
import os
import subprocess
import sys
import threading
import uuid
from contextlib import contextmanager, suppress

import psutil
import pytest

from practicum.tui.editor.control import Mailbox
from practicum.workspace.paths import Workspace

needs_terminal = pytest.mark.not_under_wine("pywinpty cannot open a terminal")


class Bridge:
    def __init__(self, process):
        self.process = process

    def send(self, **message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")

    def receive(self):
        return json.loads(self.process.stdout.readline().decode("ascii"))

    def wait_for(self, text):
        seen = ""
        while text not in seen:
            message = self.receive()
            assert message["type"] == "data", (message, seen)
            assert len(message["data"]) <= 8192
            seen += message["data"]
        return seen

    def ending(self):
        *_, last = self.process.stdout.readlines()
        return json.loads(last), self.process.wait()


@contextmanager
def bridge(folder, **env):
    command = [sys.executable, "-m", "cit_course_tools.terminal_bridge"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, cwd=folder, env=os.environ | env, **pipes) as process:
        (deadline := threading.Timer(60, process.kill)).start()
        try:
            yield Bridge(process)
        finally:
            deadline.cancel()


@needs_terminal
def test_the_workbench_takes_keys_and_a_clamped_size(desk):
    instance = str(uuid.uuid4())
    with bridge(desk.root, COLUMNS="200", CIT_COURSE_CONTROL_ID=instance) as editor:
        assert editor.receive() == {"type": "ready", "protocol": 1}
        assert "─" * 80 not in editor.wait_for("╯")
        editor.send(type="resize", cols=9999, rows=1)
        editor.wait_for("─" * 90)
        if sys.platform == "linux":
            [workbench] = psutil.Process(editor.process.pid).children()
            terminal = os.open(f"/proc/{workbench.pid}/fd/0", os.O_RDONLY | os.O_NOCTTY)
            assert os.get_terminal_size(terminal) == (240, 20)
            os.close(terminal)
        editor.send(type="input", data="?")
        editor.wait_for("Lost?")
        mailbox = Mailbox(Workspace(desk.root), instance)
        assert mailbox.ask("close")["closing"]
        assert editor.ending() == ({"type": "exit", "code": 0}, 0)
    assert not mailbox.folder.exists()


@needs_terminal
@pytest.mark.parametrize("how", ["stop", "end of input", "SIGTERM"])
def test_stopping_lets_the_workbench_tidy_up(desk, how):
    if how == "SIGTERM" and sys.platform == "win32":
        pytest.skip("Windows has no SIGTERM to catch")
    note = desk.root / ".cit-course/runtime/model.json"
    with bridge(desk.root) as editor:
        editor.receive()
        editor.wait_for("Next step")
        editor.send(type="input", data="g")
        editor.wait_for("Start the tour")
        assert json.loads(note.read_text())["owner"] == "cit-course-tui"
        {
            "stop": lambda: editor.send(type="stop"),
            "end of input": editor.process.stdin.close,
            "SIGTERM": editor.process.terminate,
        }[how]()
        assert editor.ending() == ({"type": "exit", "code": 0}, 0)
    assert not note.exists()


@needs_terminal
def test_a_stuck_workbench_is_killed(desk):
    with bridge(desk.root) as editor:
        editor.receive()
        stuck = psutil.Process(editor.process.pid).children(recursive=True)[-1]
        stuck.suspend()
        editor.send(type="stop")
        assert editor.ending()[1] == 0
        assert not stuck.is_running()


@needs_terminal
@pytest.mark.parametrize(
    "line",
    [b"{", b"\xff", b'{"type":"resize","cols":"80","rows":24}', b" " * 400_000, b"[" * 9000],
    ids=["not JSON", "not UTF-8", "wrong type", "too long", "too deep"],
)
def test_an_invalid_message_is_an_error(desk, line):
    with bridge(desk.root) as editor:
        with suppress(BrokenPipeError):
            editor.process.stdin.write(line + b"\n")
        message, code = editor.ending()
    assert (message["type"], code) == ("error", 2)
    assert "Invalid message" in message["message"]


def test_outside_a_workspace_it_is_an_error(tmp_path):
    with bridge(tmp_path) as editor:
        message, code = editor.ending()
    assert ("workspace" in message["message"], code) == (True, 2)


BROKEN_WINPTY = """
class WinptyError(Exception): pass

class PtyProcess:
    def spawn(*arguments, **options):
        raise WinptyError("no console")
"""
AS_ON_WINDOWS = """
import sys
import practicum.support.errors
real, sys.platform = sys.platform, "win32"
import practicum.tui.editor.pseudo_terminal
sys.platform = real
"""


def test_a_terminal_that_windows_cannot_open_is_an_error(desk):
    desk.write("fakes/winpty.py", BROKEN_WINPTY)
    fakes = desk.write("fakes/sitecustomize.py", AS_ON_WINDOWS).parent
    with bridge(desk.root, PYTHONPATH=str(fakes)) as editor:
        message, code = editor.ending()
    assert (message["type"], code) == ("error", 2)
    assert "could not be opened: no console" in message["message"]
