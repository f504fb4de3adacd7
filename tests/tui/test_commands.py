import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from practicum.tui.editor.pseudo_terminal import PseudoTerminal


def test_without_a_terminal_the_workbench_says_so(desk):
    result = desk.run()
    assert (result.returncode, result.stdout) == (2, "")
    assert "needs a terminal" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
def test_outside_a_workspace_one_is_offered(tmp_path):
    start = f"import os; os.chdir({str(tmp_path)!r}); from practicum.cli import main; main()"
    terminal = PseudoTerminal([sys.executable, "-c", start], dict(os.environ), 80, 24)
    script = [("Make one now?", "\n"), ("Its folder", "new one\n"), ("Next step", "q")]
    seen = ""
    (deadline := threading.Timer(60, terminal.kill)).start()
    for text in terminal.output():
        seen += text
        if script and script[0][0] in seen:
            terminal.type(script.pop(0)[1])
    deadline.cancel()
    assert terminal.wait() == 0
    assert 'cd "new one"' in seen
    assert (tmp_path / "new one/.cit-course/project.toml").is_file()


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_watch_tests_again_after_each_save(desk):
    desk.sample("lab05")
    command = desk.command("test", "lab05", "--watch", "--json")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=desk.root, **pipes) as process:

        def until_it_waits():
            lines = []
            while "Watching" not in (line := process.stdout.readline()):
                assert line, lines
                lines.append(line)
            return lines

        def results():
            return [json.loads(line)["passed"] for line in until_it_waits() if line[0] == "{"]

        (deadline := threading.Timer(90, process.kill)).start()
        try:
            assert "does not exist yet" in "".join(until_it_waits())
            desk.harness("run_harness = converse")
            assert results() == [True]
            # What a harness writes in project/ must not keep the tests running for ever.
            desk.write("project/notes.txt", "")
            assert results() == [True]
            desk.harness("def run_harness(context): open('project/notes.txt', 'a').write('x')")
            assert results() == [False, False]
        finally:
            deadline.cancel()
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
