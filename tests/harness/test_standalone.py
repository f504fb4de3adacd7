"""A harness run by itself, with the simulator standing in for a live model."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

from practicum import Simulator
from practicum.harness import run_live_harness

MAIN = """
if __name__ == "__main__":
    from cit_course_tools.harness import run_live_harness
    raise SystemExit(run_live_harness(run_harness))
"""
DESCRIBE = """
def run_harness(context):
    print(json.dumps({k: v for k, v in vars(context).items() if k[0] != "_"}))
"""


@pytest.fixture
def sim():
    with Simulator(["One.", "Two."]) as running:
        yield running


@pytest.fixture
def dead_url():
    """A port that is ours for the whole test, and never listened on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def run(script, url, *flags, typed="", cwd=None, env=None):
    command = [sys.executable, script, "--model-url", url, *flags]
    options = {"capture_output": True, "text": True, "timeout": 60}
    return subprocess.run(command, input=typed, cwd=cwd or script.parent, env=env, **options)


def context_in(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.splitlines()[-1])


@pytest.mark.parametrize("ending", ["", " EXIT \nnever\n"])
def test_typed_lines_are_the_prompts(desk, sim, ending):
    script = desk.harness(
        "def run_harness(context):\n"
        "    assert not context.is_complete()\n"
        "    converse(context)\n"
        "    assert context.is_complete()\n" + MAIN
    )
    result = run(script, sim.url, typed=f"  Hello \n\n \nAgain\n{ending}")
    assert result.returncode == 0, result.stderr
    assert [m.content for m in sim.requests[-1].messages[1:]] == ["Hello", "One.", "Again"]


def test_the_context_follows_the_contract(desk, sim, tmp_path):
    script = desk.harness(DESCRIBE + MAIN)
    context = context_in(run(script, f"{sim.url}/v1/", cwd=tmp_path))
    assert re.fullmatch("local-[0-9a-f]{12}", context["attempt_id"])
    expected = {
        "protocol_version": 1,
        "test_id": "live-model-session",
        "session_id": context["attempt_id"],
        "model_url": sim.url,
        "model_name": sim.model,
        "model_headers": {},
        "service_urls": {"searxng": "http://127.0.0.1:8081"},
        "user_simulator_url": "",
        "artifacts_directory": str(desk.root / "project/artifacts"),
        "instructions_path": str(desk.root / "project/SIM_AGENTS.md"),
        "timeout_seconds": 60.0,
    }
    assert {key: context[key] for key in expected} == expected
    assert (desk.root / "project/artifacts").is_dir()
    own = desk.write("project/AGENTS.md", "Mine")
    assert context_in(run(script, sim.url))["instructions_path"] == str(own)
    named = context_in(run(script, sim.url, "--instructions", "README.md"))
    assert named["instructions_path"] == str(desk.root / "README.md")


def test_without_a_workspace(sim, tmp_path):
    (script := tmp_path / "code/alone.py").parent.mkdir()
    script.write_text("import json" + DESCRIBE + MAIN)
    assert "SIM_AGENTS.md is missing" in run(script, sim.url).stderr
    script.with_name("AGENTS.md").write_text("Mine")
    context = context_in(run(script, sim.url, cwd=tmp_path))
    assert context["artifacts_directory"] == str(tmp_path / "artifacts")


def test_bad_flags_and_failed_discovery_exit_2(desk, sim, dead_url, capsys, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for arguments, words in [
        ([dead_url], "Start the model's server"),
        ([f"{sim.url}/elsewhere"], "lists no models"),
        ([sim.url.replace("//", "//me:pw@")], "user name"),
        ([f"{sim.url}?a=1"], "'?'"),
        ([sim.url, "--model", "other"], sim.model),
        ([sim.url, "--timeout", "nan"], "more than 0"),
        ([sim.url, "--instructions", "nowhere.md"], "nowhere.md is missing"),
        ([sim.url, "--api-key-env", "NOT_SET_ANYWHERE"], "is not set"),
        ([sim.url, "--unknown"], "usage"),
    ]:
        code = run_live_harness(pytest.fail, ["--model-url", *arguments], workspace=desk.root)
        said = capsys.readouterr()
        assert (code, said.out) == (2, "")
        assert words in said.err


@pytest.mark.parametrize(("raised", "code"), [("KeyboardInterrupt", 130), ("LookupError", 1)])
def test_how_a_harness_can_end(desk, sim, raised, code):
    result = run(desk.harness(f"def run_harness(context): raise {raised}" + MAIN), sim.url)
    assert (result.returncode, "Traceback" in result.stderr) == (code, code == 1)


def test_a_proxy_is_not_used_for_this_computer(desk, sim, dead_url):
    env = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    script = desk.harness("run_harness = converse" + MAIN)
    result = run(script, sim.url, typed="Hi\n", env=env | {"http_proxy": dead_url})
    assert (result.returncode, len(sim.requests)) == (0, 1), result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize("kind", ["def", "async def"])
def test_ctrl_c_at_the_prompt_ends_the_session(desk, sim, kind):
    script = desk.harness(f"{kind} run_harness(context): converse(context)" + MAIN)
    command = [sys.executable, script, "--model-url", sim.url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert process.stdout.read(5) == b"You: "
        # Python acts on a signal that comes just before a read only after that read.
        while psutil.Process(process.pid).status() == psutil.STATUS_RUNNING:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0


def test_the_live_command_needs_no_main_guard(desk, sim):
    desk.harness(DESCRIBE)
    result = desk.run("live", "--model-url", sim.url, "--model", sim.model)
    assert context_in(result)["model_name"] == sim.model
