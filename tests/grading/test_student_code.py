"""Whatever a student's code does, the mark is right and the account of it is clear."""

import os
import signal
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path

import psutil
import pytest
from workspaces import Desk, failed_checks

ONE_STEP = ("lab05", "--case", "report-skip")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals or fork")


@pytest.fixture(params=["usual", "spawn"])
def lab(request, desk, monkeypatch):
    if request.param == "spawn":
        monkeypatch.setenv("PRACTICUM_NO_FORK", "1")
    desk.sample("lab05")
    return desk


def first_step(desk, *options):
    return desk.grade(*ONE_STEP, *options)["steps"]["report-skip"]


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def bare_environment(folder):
    venv.create(folder, symlinks=os.name != "nt")
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))


def test_ordinary_habits_earn_full_marks(lab):
    lab.write("project/helpers.py", "ANSWER = 42")
    lab.harness("""
        import asyncio, os, pathlib, sys
        import helpers
        from cit_course_tools.harness import HarnessContextError

        def run_harness(context):
            assert __name__ == "cit_student_harness" and helpers.ANSWER == 42
            assert "MY_SECRET" not in os.environ
            assert not list(pathlib.Path.home().iterdir())
            pathlib.Path(os.environ["HOME"], "notes").write_text("x")
            asyncio.run(asyncio.to_thread(converse, context))
            sys.exit(0)
    """)
    assert lab.grade("lab05", env={"MY_SECRET": "1"})["earned"] == 3


def test_the_workspaces_own_environment_is_used_and_needs_no_practicum(lab):
    (bare_environment(lab.root / ".venv") / "only_here.py").write_text("VALUE = 1")
    lab.harness("""
        import importlib.util, only_here
        from cit_course_tools.harness import run_live_harness

        def run_harness(context):
            assert importlib.util.find_spec("click") is None
            converse(context)
    """)
    assert lab.grade("lab05")["earned"] == 3
    elsewhere = lab.run("test", "lab05", "--python", sys.executable)
    assert "No module named 'only_here'" in elsewhere.stdout


def test_no_state_passes_between_steps(lab):
    lab.harness("""
        def run_harness(context):
            assert not hasattr(json, "touched")
            json.touched = True
            converse(context)
    """)
    assert lab.grade("lab05")["earned"] == 3


def test_a_raise_shows_the_students_traceback_output_and_request(lab):
    lab.harness("""
        def run_harness(context):
            print("about to \\x1b[2Jask")
            system = {"role": "system", "content": "mechanic"}
            reply = ask(context, [system, context.get_user_prompt()])
            return reply["text"]
    """)
    result = lab.run("test", *ONE_STEP)
    assert result.returncode == 1
    for shown in (
        "KeyError: 'text'",
        'return reply["text"]',
        "about to \\x1b[2Jask",
        "My chain skips",
    ):
        assert shown in result.stdout
    assert "worker.py" not in result.stdout
    assert failed_checks(lab.state("lab05")["steps"]["report-skip"]) == ["harness.status"]


@pytest.mark.parametrize("work", ["converse(context)", "pass"], ids=["after", "before"])
def test_an_endless_loop_fails_shows_its_line_and_keeps_events(lab, work):
    lab.harness(f"""
        def run_harness(context):
            context.record("started")
            {work}
            while True: spinning = 1
    """)
    step = first_step(lab, "--timeout", "1")
    assert step["status"] == "failed"
    assert "while True: spinning" in step["worker"]["traceback"]
    assert '"event_type": "started"' in (lab.root / "labs/lab05/results/evidence.jsonl").read_text()


def test_a_stuck_await_shows_its_line(lab):
    lab.harness("""
        import asyncio
        async def run_harness(context):
            await asyncio.Event().wait()
    """)
    assert (
        "await asyncio.Event().wait()" in first_step(lab, "--timeout", "1")["worker"]["traceback"]
    )


def test_code_that_holds_the_interpreter_is_still_stopped(lab):
    lab.harness("""
        import re
        def run_harness(context):
            re.match(r"(a+)+$", "a" * 60 + "b")
    """)
    assert first_step(lab, "--timeout", "0.3")["worker"]["error_type"] == "Timeout"


@pytest.mark.parametrize(
    "body",
    [
        "import os; os._exit(3)",
        "ask(context, 'not a list')",
        "raise RuntimeError('HTTP Error 500')",
        "import ctypes; ctypes.string_at(0)",
    ],
)
def test_a_hard_failure_is_the_students_and_stays_in_the_total(lab, body):
    lab.harness(f"def run_harness(context):\n    {body}")
    record = lab.grade("lab05")
    assert {step["status"] for step in record["steps"].values()} == {"failed"}
    assert (record["earned"], record["possible"]) == (0, 3)


def test_input_fails_at_once_and_names_the_way_to_get_a_prompt(lab):
    lab.harness("def run_harness(context):\n    input('You: ')")
    assert "get_user_prompt()" in first_step(lab)["worker"]["message"]


def test_endless_output_is_capped(lab):
    lab.harness("def run_harness(context):\n    while True: print('x' * 10_000)")
    assert len(first_step(lab, "--timeout", "0.5")["worker"]["stdout"]) == 4000


def test_retrying_a_refused_prompt_for_ever_is_stopped_early(lab):
    lab.harness("""
        def run_harness(context):
            while prompt := context.get_user_prompt():
                try:
                    ask(context, [prompt])
                except OSError:
                    pass
    """)
    step = first_step(lab)
    assert step["worker"]["error_type"] == "Runaway"
    assert "system.present" in failed_checks(step)


def test_a_child_that_holds_stdout_is_ended_and_the_work_is_scored(lab):
    lab.harness("""
        import subprocess, sys, threading, time
        def run_harness(context):
            sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
            print(subprocess.Popen(sleeper, start_new_session=True).pid)
            threading.Thread(target=time.sleep, args=[600]).start()
            converse(context)
    """)
    step = first_step(lab)
    assert step["status"] == "passed"
    wait_for(lambda: is_gone(int(step["worker"]["stdout"])))


def test_a_file_left_open_is_saved_before_it_is_judged(desk):
    desk.write(
        "labs/lab01/lab.yaml",
        """
        schema_version: 2
        steps: [{user: Hi, reply: Hello, expect: {artifacts: [{path: out.txt, contains: [done]}]}}]
        """,
    )
    desk.harness("""
        def run_harness(context):
            global out
            converse(context)
            out = open(context.artifacts_directory + "/out.txt", "w")
            out.write("done")
    """)
    # The second run rewrites the same bytes, which counts as writing them.
    assert [desk.grade("lab01")["earned"] for _ in range(2)] == [1, 1]


@pytest.mark.parametrize("body", ["pass", "context.record('tool_ran'); context.record('tool_ran')"])
def test_no_request_earns_nothing(desk, body):
    desk.sample("lab02")
    desk.harness(f"def run_harness(context):\n    {body}")
    assert desk.grade("lab02")["earned"] == 0


def test_claiming_to_have_no_harness_does_not_skip_checks(lab):
    lab.harness("""
        def run_harness(context):
            body = json.dumps({"model": "spanner", "messages": [context.get_user_prompt()]})
            headers = {"Content-Type": "application/json", "X-CIT-Sim-Harness-Connected": "false"}
            url = context.base_url + "/chat/completions"
            urllib.request.urlopen(urllib.request.Request(url, body.encode(), headers))
    """)
    assert "system.present" in failed_checks(first_step(lab))


@posix_only
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_run_leaves_nothing_running_and_a_stale_report(lab, how):
    lab.sample("lab05", "correct")
    lab.grade("lab05")
    lab.harness("""
        import os, pathlib, time
        def run_harness(context):
            pathlib.Path("pid").write_text(str(os.getpid()))
            time.sleep(600)
    """)
    marker = lab.root / "pid"
    with subprocess.Popen(
        lab.command("test", "lab05"), cwd=lab.root, stdout=subprocess.DEVNULL
    ) as run:
        wait_for(lambda: marker.exists() and marker.read_text())
        family = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(getattr(signal, how))
    assert how != "SIGINT" or run.returncode == 130
    wait_for(lambda: all(is_gone(process.pid) for process in family))
    assert lab.state("lab05")["mode"] == "running"
    for name in ("test-summary.md", "report.html"):
        assert "STALE" in (lab.root / "labs/lab05/results" / name).read_text(encoding="utf-8")


def test_an_accented_folder_and_a_narrow_console_work(tmp_path):
    desk = Desk(tmp_path / "José 课程 dir")
    desk.sample("lab01", "partial")
    arguments = ("test", "lab01", "--harness", "project/project_harness.py")
    result = desk.run(*arguments, env={"PYTHONIOENCODING": "cp1252"}, encoding="cp1252")
    assert "Score: 4.50 / 6.00" in result.stdout
    assert "José ?? dir" in result.stdout


@posix_only
def test_an_interpreter_that_cannot_start_is_not_the_students_fault(lab):
    lab.sample("lab05", "correct")
    broken = lab.write("python", "#!/bin/sh\necho 'no such library' >&2; exit 1\n")
    broken.chmod(0o755)
    record = lab.grade("lab05", "--python", broken)
    assert {step["status"] for step in record["steps"].values()} == {"error"}
    assert "no such library" in record["steps"]["ask-care"]["infrastructure_error"]
    assert (record["possible"], record["submission_ready"]) == (0, False)


def test_the_openai_sdk_needs_no_private_header_and_no_practicum(desk):
    import openai

    # A bare environment that can see the SDK, but not the files that make Practicum importable.
    libraries = bare_environment(desk.root / ".venv")
    (libraries / "sdk.pth").write_text(str(Path(openai.__file__).parents[1]))
    desk.sample("lab02", "correct")
    (desk.root / "project/plain.py").write_text(
        (desk.root / "project/project_harness.py").read_text()
    )
    desk.write(
        "project/project_harness.py",
        """
        import plain
        from openai import OpenAI

        def ask(context, history):
            tools = [plain.describe(*pair) for pair in plain.OFFERED.items()]
            request = {"model": context.model_name, "messages": history, "tools": tools}
            if len(history) == 2:
                message = OpenAI().chat.completions.create(**request).choices[0].message
            else:
                with OpenAI().chat.completions.stream(**request) as stream:
                    message = stream.get_final_completion().choices[0].message
            calls = [call.model_dump() for call in message.tool_calls or ()]
            if calls:
                return {"role": "assistant", "content": None, "tool_calls": calls}
            return {"role": "assistant", "content": message.content}

        plain.ask = ask
        run_harness = plain.run_harness
        """,
    )
    record = desk.grade("lab02")
    assert record["earned"] == 5, record
