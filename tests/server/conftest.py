import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from practicum.cli import practicum


@pytest.fixture
def invoke(tmp_path, monkeypatch):
    """Runs a command that ends by itself, without the cost of a process."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, input=""):
        done = CliRunner().invoke(practicum, [*map(str, arguments)], input, catch_exceptions=False)
        return SimpleNamespace(returncode=done.exit_code, stdout=done.stdout, stderr=done.stderr)

    return run


@pytest.fixture
def spawn(tmp_path):
    """Starts a command that serves, and waits for the address in its banner."""
    processes = []

    def start(*arguments, cwd=tmp_path, until="Ctrl+C"):
        command = [sys.executable, "-m", "practicum", *map(str, arguments), "--port", "0"]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        processes.append(process := subprocess.Popen(command, cwd=cwd, encoding="utf-8", **pipes))
        banner = ""
        while until not in banner:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            banner += line

        def stop():
            process.terminate()
            return process.communicate(timeout=20)

        url = re.findall(r"http://127\.0\.0\.1:\d+", banner)[-1]
        return SimpleNamespace(url=url, process=process, banner=banner, stop=stop)

    yield start
    for process in processes:
        with process:
            process.kill()
