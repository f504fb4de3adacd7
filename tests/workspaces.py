"""A workspace to put labs and harnesses in, and run real commands against."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from practicum.cli import practicum
from practicum.workspace.init import init_workspace

LABS = Path(__file__).parent / "fixtures" / "labs"
ASK = """
import json, urllib.request

def ask(context, messages, **fields):
    body = json.dumps({"model": context.model_name, "messages": messages, **fields}).encode()
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(context.base_url + "/chat/completions", body, headers)
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]

def converse(context):
    history = [{"role": "system", "content": "You are a bicycle mechanic."}]
    tools = [{"type": "function", "function": {"name": "part_price"}}]
    while (prompt := context.get_user_prompt()) is not None:
        history.append(prompt)
        history.append(ask(context, history, tools=tools))
"""


def call(*arguments, cwd, env=None):
    """A command in this process, which saves starting Python. It returns what `Desk.run` does."""
    words = [*map(str, arguments)]
    with chdir(cwd):
        result = CliRunner(env={"VIRTUAL_ENV": None} | (env or {})).invoke(
            practicum, words, catch_exceptions=False
        )
    return subprocess.CompletedProcess(words, result.exit_code, result.stdout, result.stderr)


class Desk:
    def __init__(self, root):
        self.root = init_workspace(root).workspace.root

    def write(self, path, text):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(textwrap.dedent(text), encoding="utf-8")
        return target

    def sample(self, lab, variant=None):
        """Copy in one of the sample labs, and optionally a version of its project."""
        [source] = LABS.glob(f"{lab}-*")
        [scenario] = source.glob(f"{lab}.*")
        shutil.copy(scenario, self.root / "labs" / lab)
        if variant:
            shutil.copytree(source / variant, self.root / "project", dirs_exist_ok=True)
        return json.loads((source / "expected.json").read_text(encoding="utf-8"))

    def harness(self, code):
        """`ask` and `converse`, which passes lab05, are there for `code` to call."""
        return self.write("project/project_harness.py", ASK + textwrap.dedent(code))

    def command(self, *arguments):
        return [sys.executable, "-m", "practicum", *map(str, arguments)]

    def run(self, *arguments, env=None, **options):
        environment = {k: v for k, v in os.environ.items() if k != "VIRTUAL_ENV"}
        environment |= {"PYTHONIOENCODING": "utf-8"} | (env or {})
        defaults = {"cwd": self.root, "capture_output": True, "encoding": "utf-8", "timeout": 120}
        result = subprocess.run(
            self.command(*arguments), env=environment, **{"input": ""} | defaults | options
        )
        assert "Traceback (most recent" not in result.stderr, result.stderr
        return result

    def call(self, *arguments, **options):
        return call(*arguments, **{"cwd": self.root} | options)

    def grade(self, *arguments, **options):
        result = self.run("test", *arguments, "--json", **options)
        assert result.returncode in (0, 1), result.stderr
        return json.loads(result.stdout)

    def state(self, lab):
        return json.loads((self.root / f".cit-course/state/{lab}.json").read_text(encoding="utf-8"))


def failed_checks(step):
    return [check["id"] for check in step["checks"] if not check["passed"]]


def named_misconceptions(record):
    found = (c for step in record["steps"].values() for c in step["causes"] + step["checks"])
    return {check["misconception"] for check in found if "misconception" in check}
