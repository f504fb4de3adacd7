"""Other people's clients each finish a streamed tool loop.

PRACTICUM_NODE_DIR is a folder after `npm install openai`. PRACTICUM_FRAMEWORKS_PYTHON is a Python
with langchain, langchain-openai, langchain-anthropic and pydantic-ai-slim[openai,anthropic].
"""

import os
import subprocess
from pathlib import Path

import pytest
from wire.kit import APIS, LIMA, OSLO

pytestmark = pytest.mark.live
CLIENTS = Path(__file__).with_name("clients")


def setting(name):
    return os.environ.get(name) or pytest.skip(f"needs {name}")


def finishes_the_loop(simulator, api, command, **options):
    sim = simulator(
        {"steps": [{"user": "Weather?", "reply": [{"calls": [OSLO, LIMA]}, "Both mild."]}]}
    )
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)
    assert done.stdout.strip() == "Both mild.", done.stderr
    assert [(request.api, request.stream) for request in sim.requests] == [(api, True)] * 2
    results = [message.content for message in sim.requests[1].messages if message.role == "tool"]
    assert sorted(results) == ["Mild in Lima", "Mild in Oslo"]


def test_the_openai_npm_package(simulator):
    folder, source = setting("PRACTICUM_NODE_DIR"), (CLIENTS / "openai_loop.mjs").read_text()
    finishes_the_loop(simulator, "chat", ["node", "--input-type=module"], input=source, cwd=folder)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("script", ["langchain_loop.py", "pydantic_ai_loop.py"])
def test_python_frameworks(simulator, script, api):
    finishes_the_loop(
        simulator, api, [setting("PRACTICUM_FRAMEWORKS_PYTHON"), CLIENTS / script, api]
    )
