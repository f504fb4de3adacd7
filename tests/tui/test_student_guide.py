"""Follows the guide from top to bottom, and compares what it quotes."""

import re
import shlex
from pathlib import Path

from workspaces import call

GUIDE = Path(__file__).parents[2] / "docs" / "student-guide.md"


def test_the_guide_leads_to_a_zip(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    folder, output, codes = tmp_path, None, []
    text = GUIDE.read_text(encoding="utf-8")
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
        if language == "python":
            with (folder / "project/project_harness.py").open("a", encoding="utf-8") as harness:
                harness.write(f"\n\n{block}")
        elif language == "sh":
            for program, *arguments in map(shlex.split, block.splitlines()):
                if program == "cd":
                    folder /= arguments[0]
                else:
                    result = call(*arguments, cwd=folder)
                    output = result.stdout
                    codes.append(result.returncode)
        elif output and language == "text":
            assert set(block.splitlines()) - {"..."} <= set(output.splitlines())
    assert codes == [0, 0, 0, 0, 1, 0, 0]
    assert (folder / re.search(r"`(\S+\.zip)`", text)[1]).is_file()
