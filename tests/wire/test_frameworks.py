"""Other people's clients each finish a streamed tool loop.

PRACTICUM_NODE_DIR is a folder after `npm install openai`. PRACTICUM_FRAMEWORKS_PYTHON is a Python
with litellm, pydantic-ai-slim[openai,anthropic,google], langchain with langchain-openai,
-anthropic, -google-genai and -ollama, and llama-index-llms-openai, -google-genai and -ollama.
"""

import os
import subprocess
from pathlib import Path

import pytest
from wire.kit import ALL_APIS, APIS, LIMA, OSLO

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
    api = "chat" if api == "azure" else api
    assert [(request.api, request.stream) for request in sim.requests] == [(api, True)] * 2
    results = [message.content for message in sim.requests[1].messages if message.role == "tool"]
    assert sorted(results) == ["Mild in Lima", "Mild in Oslo"]


def test_the_openai_npm_package(simulator):
    folder, source = setting("PRACTICUM_NODE_DIR"), (CLIENTS / "openai_loop.mjs").read_text()
    finishes_the_loop(simulator, "chat", ["node", "--input-type=module"], input=source, cwd=folder)


SPOKEN = {
    "langchain_loop.py": ALL_APIS,
    "pydantic_ai_loop.py": [*APIS, "azure", "gemini"],
    "litellm_loop.py": ["chat", "messages", "azure", "gemini", "ollama"],
    "llama_index_loop.py": ["chat", "responses", "gemini", "ollama"],
}


@pytest.mark.parametrize(
    ("script", "api"), [(name, api) for name in SPOKEN for api in SPOKEN[name]]
)
def test_python_frameworks(simulator, script, api):
    finishes_the_loop(
        simulator, api, [setting("PRACTICUM_FRAMEWORKS_PYTHON"), CLIENTS / script, api]
    )
