"""A lab gives the same marks, right or wrong, through every provider."""

import pytest
from scripted_labs import EVERY_SKILL, STYLES, failures, run, set_up

PROGRAMS = {"azure": "openai_chat", "gemini": "gemini", "ollama": "ollama_chat"}


def graded(desk, provider, lab, *change):
    set_up(desk, lab)
    source = (STYLES / f"{PROGRAMS[provider]}.py").read_text(encoding="utf-8")
    source = source.replace("openai.OpenAI(", "openai.AzureOpenAI(")
    desk.write("project/mine.py", source.replace(*change) if change else source)
    return failures(run(desk, harness="project/mine.py"))


@pytest.mark.parametrize("provider", PROGRAMS)
def test_a_right_program_gets_full_marks(desk, provider):
    assert graded(desk, provider, EVERY_SKILL) == {}


@pytest.mark.parametrize("provider", ["gemini", "ollama"])
def test_a_wrong_result_is_found_though_it_has_no_id(desk, provider):
    lab = """
    steps:
      - id: sums
        user: Work these out.
        reply:
          - calls:
              - {call: add, arguments: {x: 2, y: 3}, result_contains: "5"}
              - {call: times, arguments: {x: 2, y: 3}, result_contains: "6"}
          - Done.
    """
    assert graded(desk, provider, lab, "x * y", "x + y") == {"sums": ["tool-result.1.2.value"]}
