"""`test --watch`: from saving a harness that uses the `openai` SDK, to the score."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from _support import ENVIRONMENT, sample_workspace, seconds
from grading import SDK_ASK

TOOL = Path(sys.executable).with_name("practicum")
SAVES = 7
CHAT = """
from openai import OpenAI

def run_harness(context):
    client = OpenAI()
    history = [{"role": "system", "content": open(context.instructions_path).read()}]
    while prompt := context.get_user_prompt():
        history.append(prompt)
        reply = client.chat.completions.create(model=context.model_name, messages=history)
        history.append({"role": "assistant", "content": reply.choices[0].message.content})
        print(history[-1]["content"])
"""


def read_until(process, start):
    while not (line := process.stdout.readline()).startswith(start):
        assert line, "test --watch ended"
    return line


def until_at_rest(process):
    """A person takes longer to make the next change."""
    used, before = 0, None
    while used != before:
        time.sleep(0.5)
        children = psutil.Process(process.pid).children(recursive=True)
        before, used = used, sum(sum(child.cpu_times()[:2]) for child in children)


def seconds_to_score(folder, lab, settings):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command, times = [TOOL, "test", lab, "--watch"], []
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT | settings, **pipes) as process:
        try:
            for _ in range(SAVES):
                read_until(process, "Watching")
                until_at_rest(process)
                started = time.perf_counter()
                with (folder / "project/project_harness.py").open("a") as harness:
                    harness.write("# saved\n")
                assert "100.00%" in read_until(process, "Score:")
                times.append(time.perf_counter() - started)
        finally:
            process.terminate()
    return statistics.median(times)


def main():
    with tempfile.TemporaryDirectory() as name:
        one, five = Path(name, "one"), sample_workspace(TOOL, Path(name, "five"), "lab02")
        seconds([TOOL, "init", one])
        seconds([TOOL, "lab", "add", "lab01"], cwd=one)
        (one / "project/project_harness.py").write_text(CHAT)
        with (five / "project/project_harness.py").open("a") as harness:
            harness.write(SDK_ASK)
        row = "{:<34}{:>8}{:>14}{:>12}".format
        print(row("median seconds", "--watch", "without fork", "cold test"))
        for title, folder, lab in [
            ("the ready course's lab01", one, "lab01"),
            ("version 1, five processes", five, "lab02"),
        ]:
            times = [seconds_to_score(folder, lab, on) for on in ({}, {"PRACTICUM_NO_FORK": "1"})]
            times.append(seconds([TOOL, "test", lab], cwd=folder))
            print(row(title, *(f"{taken:.2f}" for taken in times)), flush=True)


if __name__ == "__main__":
    main()
