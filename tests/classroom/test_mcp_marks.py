"""Right and wrong solutions to two MCP labs, graded as a class."""

import os
import sys
from pathlib import Path

import pytest

from practicum.classroom.jobs import MarkingJob, Setup
from practicum.classroom.marker import Marker
from practicum.classroom.unpacking import File
from practicum.reports.feedback import plain_findings

MARKS = Path(__file__).parents[1] / "fixtures" / "marks"
CAUSES = {
    "wrong-no-mcp-empty-schema": "Connect an MCP client to context.mcp_url",
    "wrong-calls-the-function": "Connect an MCP client to context.mcp_url",
    "wrong-edited-my-driver": "The server ended before it had answered",
    "wrong-never-runs": "Serve over stdio when the file is run",
    "wrong-fixed-answer": "The result is wrong",
}


def graded(marker, folder):
    uploads = [File(path.name, path.read_bytes()) for path in folder.glob("*.py")]
    return marker.mark(MarkingJob("secret", uploads))


def marker_for(lab, python):
    return Marker(Setup((MARKS / lab / "lab.yaml").read_text(), "lab.yaml", python))


@pytest.mark.parametrize("lab", ["mcp", "mcpserver"])
def test_right_solutions_get_full_marks_and_wrong_ones_are_told_why_not(bubblewrap, lab):
    marker = marker_for(lab, sys.executable)
    for folder in sorted({*(MARKS / lab).glob("*/")} - {MARKS / "mcp/right-agents-sdk"}):
        marked = graded(marker, folder)
        if folder.name.startswith("right"):
            assert marked.marking.score == 4, folder.name
        else:
            assert marked.marking.score <= 4 * 0.8, folder.name
            assert CAUSES[folder.name] in "".join(map(plain_findings, marked.steps))


@pytest.mark.live
def test_the_agents_sdk(bubblewrap):
    python = os.environ.get("PRACTICUM_FRAMEWORKS_PYTHON") or pytest.skip("needs openai-agents")
    assert graded(marker_for("mcp", python), MARKS / "mcp/right-agents-sdk").marking.score == 4
