import re
from pathlib import Path

import pytest
from wire.kit import OSLO

PAGE = (Path(__file__).parents[2] / "docs" / "testing-clients.md").read_text(encoding="utf-8")


def examples(language):
    return "\n\n".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """The page's examples, run as a test file with the recording that it shows beside it."""
    folder = tmp_path_factory.mktemp("examples")
    (folder / "weather.yaml").write_text(examples("yaml"), encoding="utf-8")
    names = {"__file__": str(folder / "test_examples.py")}
    exec(examples("python"), names)
    return names


@pytest.mark.parametrize("name", re.findall(r"def (test_\w+)", PAGE))
def test_an_example_passes(page, simulator, name):
    simulator([])  # an example that found no recording would record from this, and not from OpenAI
    page[name](simulator)


def test_the_recording_shown_is_what_is_written(page, simulator, tmp_path):
    upstream = simulator([OSLO, "Take a light coat."])
    recorder = simulator(tmp_path / "weather.yaml", record=upstream.base_url)
    page["run_agent"]("What shall I wear?")
    recorder.finish()
    recorder.close()
    written = (tmp_path / "weather.yaml").read_text(encoding="utf-8")
    # The upstream makes its ids from the request's bytes, which change with the SDK.
    any_id = re.compile(r"call_[0-9a-f]{24}")
    assert any_id.sub("", written) == any_id.sub("", examples("yaml"))
