"""A lab's own questions, in its evaluation.md."""

from contextlib import suppress

from practicum.scenario.graph import Suite
from practicum.support.errors import PracticumError
from practicum.support.files import read_text, write_atomic
from practicum.workspace.init import evaluation_template
from practicum.workspace.inputs import MAX_FILE_BYTES
from practicum.workspace.paths import Lab, Workspace


def _sections(suite: Suite) -> list[tuple[str, str]]:
    asked = [(f"Question {number}", text) for number, text in enumerate(suite.questions, 1)]
    return asked + [("Write-up", suite.write_up)] * bool(suite.write_up)


def _section(heading: str, text: str) -> str:
    quoted = "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())
    return f"\n## {heading}\n\n{quoted}\n\n"


def _words(text: str) -> str:
    return " ".join(text.replace(">", " ").split())


def ask_questions(lab: Lab, suite: Suite) -> None:
    """They replace the usual ones. If the student has written anything, they are added below it."""
    if not (sections := _sections(suite)):
        return
    path, usual = Workspace(lab.root).checked(lab.evaluation), evaluation_template(lab.id)
    with suppress(PracticumError):  # what cannot be read is left as it is
        before = read_text(path, MAX_FILE_BYTES) if path.exists() else ""
        is_blank = _words(before) in ("", _words(usual))
        text = usual.partition("\n## ")[0] if is_blank else before
        # An answer may take the place of its question, or its heading be reworded.
        headings = {_words(line) for line in text.splitlines()}
        missing = [
            _section(heading, asked)
            for heading, asked in sections
            if _words(asked) not in _words(text) and f"## {heading}" not in headings
        ]
        if missing:
            write_atomic(path, text + "".join(missing))
