"""A time-out is the program's own doing, never the machine's."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="sets which processors are used")


@contextmanager
def one_crowded_processor(rivals):
    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(everywhere)})
    spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 5: pass"]
    # Linux may share a processor between sessions first, and a worker has one of its own.
    spinners = [subprocess.Popen(spin, start_new_session=True) for _ in range(rivals)]
    try:
        yield
    finally:
        os.sched_setaffinity(0, everywhere)
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


@linux_only
@pytest.mark.parametrize(
    ("body", "error_type"),
    [
        ("while time.process_time() < 0.25: pass", None),
        ("while True: pass", "Timeout"),
        ("time.sleep(600)", "Timeout"),
        ("os.kill(os.getpid(), 19)", "Timeout"),
    ],
)
def test_on_a_crowded_machine_only_the_programs_own_time_counts(runner, body, error_type):
    with one_crowded_processor(3):
        runner.load(f"import os, time\ndef run_harness(context):\n    {body}")
        assert runner.process(timeout=0.5).wait().ending.error_type == error_type


@linux_only
def test_a_program_that_starves_itself_is_still_stopped(runner):
    with one_crowded_processor(1):
        runner.load("import os\ndef run_harness(context):\n    os.nice(19)\n    while True: pass")
        assert runner.process(timeout=0.1).wait().ending.error_type == "Timeout"


@pytest.mark.parametrize(
    ("code", "as_command"),
    [
        ("import slow\nrun_harness = id", False),
        ("def run_harness(context):\n    import slow", False),
        ("import slow", True),
    ],
)
def test_an_import_does_not_use_up_the_steps_time(runner, code, as_command):
    (runner.root / "slow.py").write_text("import time\ntime.sleep(1)")
    ending = runner.load(code, as_command=as_command).process(timeout=0.5).wait().ending
    assert ending.status == "completed"
    # Elsewhere, a busy machine hides that the import slept rather than waited for a processor.
    assert ending.slow_import or sys.platform != "linux"


def test_an_import_that_never_ends_is_named(runner):
    (runner.root / "slow.py").write_text("import time\ntime.sleep(600)")
    ending = runner.load("import slow").process(timeout=0.1).wait().ending
    assert (ending.error_type, ending.was_stopped) == ("SlowImport", True)
    assert "import slow" in ending.traceback


@pytest.mark.skipif(sys.platform == "win32", reason="suspends with a POSIX signal")
def test_a_suspended_grader_runs_the_program_again(desk):
    desk.write("labs/lab01/lab.yaml", "schema_version: 2\nsteps: [{user: Hi, reply: Hello}]")
    desk.harness("""
        import os, socket, time
        socket.setdefaulttimeout(1)

        def run_harness(context):
            open("started", "w").close()
            while not os.path.exists("suspended"):
                time.sleep(0.01)
            converse(context)
    """)
    command = desk.command("test", "lab01", "--timeout", "1.5")
    with subprocess.Popen(command, cwd=desk.root, stdout=subprocess.PIPE, text=True) as run:
        while run.poll() is None and not (desk.root / "started").exists():
            time.sleep(0.01)
        run.send_signal(signal.SIGSTOP)
        desk.write("suspended", "")
        time.sleep(2)
        run.send_signal(signal.SIGCONT)
        assert "Score: 1.00 / 1.00" in run.stdout.read()
