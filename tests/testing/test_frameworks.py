"""Agent frameworks pass a tool loop, and a record and replay, with only the fixture's environment.

PRACTICUM_FRAMEWORKS_PYTHON is a Python with the frameworks. One that it lacks is skipped.
"""

import os
import subprocess

import pytest
from wire.kit import LIMA, OSLO
from wire.test_frameworks import CLIENTS, setting

from practicum import Simulator

pytestmark = pytest.mark.live
CALLS = [
    {**call, "result_contains": f"Mild in {call['arguments']['city']}"} for call in (OSLO, LIMA)
]
SCRIPT = [{"calls": CALLS, "expect": {"tools": ["weather"]}}, "Both mild."]
#: Each framework's module, and its program.
PROGRAMS = {
    "agents": "agents_sdk_loop.py",
    "langgraph": "langgraph_loop.py",
    "pydantic_ai": "pydantic_ai_loop.py",
    "litellm": "litellm_loop.py",
    "llama_index": "llama_index_loop.py",
    "smolagents": "smolagents_loop.py",
}


def output_of(module, sim):
    python = setting("PRACTICUM_FRAMEWORKS_PYTHON")
    is_there = f"import importlib.util as u; exit(u.find_spec({module!r}) is None)"
    if subprocess.run([python, "-c", is_there]).returncode:
        pytest.skip(f"needs {module}")
    done = subprocess.run(
        [python, CLIENTS / PROGRAMS[module], "chat"],
        env=os.environ | sim.environment,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("module", PROGRAMS)
def test_a_tool_loop(simulator, module):
    script = {"steps": [{"user": "Weather?", "reply": SCRIPT}]}
    assert output_of(module, simulator(script, strict=True)) == "Both mild."


@pytest.mark.parametrize("module", PROGRAMS)
def test_a_record_and_replay(simulator, tmp_path, module):
    path = tmp_path / "recording.yaml"
    with Simulator(SCRIPT, strict=True) as service, Simulator(path, record=service.url) as first:
        assert output_of(module, first) == "Both mild."
    assert output_of(module, simulator(path, record=service.url, strict=True)) == "Both mild."


def test_smolagents_ends_with_the_scripted_words(simulator):
    assert output_of("smolagents", simulator(["Hi"], strict=True)) == "Hi"
