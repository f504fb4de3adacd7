import re
import subprocess
import sys
from pathlib import Path

from wire.kit import OSLO, Talk

PAGE = (Path(__file__).parents[2] / "docs" / "testing-clients.md").read_text(encoding="utf-8")


def examples(language):
    return "\n\n".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL))


def test_the_examples_pass_in_a_users_own_project(tmp_path):
    (tmp_path / "test_examples.py").write_text(examples("python"), encoding="utf-8")
    (tmp_path / "weather.yaml").write_text(examples("yaml"), encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert f"{PAGE.count('def test_')} passed" in done.stdout, done.stdout


def test_the_recording_shown_is_what_record_writes(simulator, spawn, tmp_path):
    upstream = simulator([OSLO, "Take a light coat."])
    talk = Talk(
        spawn("record", "--upstream", upstream.base_url, "--output", "weather.yaml"), "chat"
    )
    talk.answer(talk.say("What shall I wear?"))
    assert (tmp_path / "weather.yaml").read_text(encoding="utf-8") == examples("yaml")
