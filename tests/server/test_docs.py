import re
import subprocess
import sys
from pathlib import Path

from wire.kit import OSLO

PAGE = (Path(__file__).parents[2] / "docs" / "testing-clients.md").read_text(encoding="utf-8")


def examples(language):
    return "\n\n".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL))


def test_the_examples_pass_in_a_users_own_project(tmp_path):
    (tmp_path / "test_examples.py").write_text(examples("python"), encoding="utf-8")
    (tmp_path / "weather.yaml").write_text(examples("yaml"), encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert f"{PAGE.count('def test_')} passed" in done.stdout, done.stdout


def test_the_recording_shown_is_what_is_written(simulator, tmp_path):
    page = {}
    exec(examples("python"), page)
    upstream = simulator([OSLO, "Take a light coat."])
    recorder = simulator(tmp_path / "weather.yaml", record=upstream.base_url)
    page["run_agent"]("What shall I wear?")
    recorder.finish()
    recorder.close()
    written = (tmp_path / "weather.yaml").read_text(encoding="utf-8")
    # The upstream makes its ids from the request's bytes, which change with the SDK.
    any_id = re.compile(r"call_[0-9a-f]{24}")
    assert any_id.sub("", written) == any_id.sub("", examples("yaml"))
