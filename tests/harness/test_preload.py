import os
import subprocess
import sys

import pytest

from practicum import Simulator

PROBE = """
import sys
from practicum.harness.preload import preload

preload([{packages}[0]])
before = set(sys.modules)
import harness
print(*sorted(name for name in set(sys.modules) - before if name.startswith({packages})))
"""
ASKS = {
    "openai": "client = openai.OpenAI()\nclient.chat.completions.create(model='m', messages=HI)",
    "anthropic": "anthropic.Anthropic().messages.create(model='m', messages=HI, max_tokens=9)",
}


@pytest.mark.parametrize("sdk", ASKS)
def test_a_first_request_finds_its_sdk_loaded(tmp_path, sdk):
    """Whatever is left would be imported again in each step's process."""
    code = f"import {sdk}\nHI = [{{'role': 'user', 'content': 'Hi'}}]\n{ASKS[sdk]}"
    (tmp_path / "harness.py").write_text(code)
    probe = PROBE.format(packages=(sdk, "httpcore"))
    with Simulator(["One.", "Two."]) as sim:
        env = os.environ | sim.environment
        late = subprocess.check_output([sys.executable, "-c", probe], cwd=tmp_path, env=env)
    assert late.split() == []
