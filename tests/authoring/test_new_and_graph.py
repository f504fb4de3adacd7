import re
import shlex
from pathlib import Path

import pytest
from workspaces import call

from practicum.authoring.scaffold import new_lab
from practicum.scenario.load import load_scenario, scenario_from_data
from practicum.scenario.mermaid import mermaid
from practicum.support.errors import PracticumError

GUIDE = Path(__file__).parents[2] / "docs" / "instructor-guide.md"


def test_the_instructors_guide_works_as_written(tmp_path):
    text, folder = GUIDE.read_text(encoding="utf-8"), tmp_path
    blocks = re.findall(r"^```(sh|yaml)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert len(blocks) > 5
    for language, block in blocks:
        if language == "yaml":
            with (tmp_path / "week-1/lab.yaml").open("a", encoding="utf-8") as lab:
                lab.write(block)
            continue
        for line in block.splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "cd":
                folder /= arguments[0]
                continue
            result = call(*arguments, cwd=folder)
            assert result.returncode == ("# fails" in line), (line, result.stdout, result.stderr)


@pytest.mark.parametrize("example", [None, "lab04"])
def test_a_new_lab_takes_its_folders_name(tmp_path, example):
    new_lab(folder := tmp_path / "Week.3", example)
    scenario = load_scenario(folder / "lab.yaml")
    assert (scenario.id, scenario.suite.submit_source) == ("Week.3", True)
    assert "practicum test Week.3" in (folder / "handout.md").read_text(encoding="utf-8")
    comment = (folder / "lab.yaml").read_text(encoding="utf-8").partition("\n")[0]
    assert (folder / comment.removeprefix("# yaml-language-server: $schema=")).is_file()


def test_new_refuses_a_bad_name_an_unknown_example_and_existing_work(tmp_path):
    (tmp_path / "handout.md").write_text("mine")
    for folder, example, words in (
        (tmp_path / "week 1", None, "cannot be a lab's name"),
        (tmp_path / "one", "tools", "lab04  A tool loop"),
        (tmp_path, None, "already exists"),
    ):
        with pytest.raises(PracticumError, match=words):
            new_lab(folder, example)
    assert [path.name for path in tmp_path.iterdir()] == ["handout.md"]


def test_the_graph_shows_branches_and_keeps_text_as_text():
    steps = [
        {"id": "end", "user": '"]\nclick n0 <b>`x`</b> #1; %%', "reply": "$$x$$ | &amp;"},
        {"id": "b", "user": "B", "reply": [{"fault": 429}, "Yes"], "hidden": True, "then": "start"},
        {"id": "c", "user": "C", "reply": {"call": "add_up"}, "after": "end"},
    ]
    rules = [{"when": {"exact": "help"}, "reply": "Here", "after": "c"}]
    lines = mermaid(scenario_from_data({"steps": steps, "rules": rules})).splitlines()
    edges = [line.strip() for line in lines if re.match(r"  \w+ -", line)]
    assert edges == ["n0 --> n1", "n1 --> n2", "n2 -.->|then| n0", "n1 --> n3", "n3 -.-> r0"]
    assert re.fullmatch(r'  n1\["([\w ,./-]|#\d+;|<br>)+"\]', lines[2])
    assert "fault 429" in lines[4]
    assert lines[4].endswith(":::hidden")


def test_the_graph_of_a_version_1_lab(tmp_path):
    drawn = call("lab", "graph", "built-in:harness-demo", cwd=tmp_path).stdout
    assert drawn.startswith('flowchart TD\n  n0(["desk"])')
    assert 'n0 -->|"Report an outage"| n1' in drawn
