"""Keeps an author's credentials out of the students' bundle."""

from collections.abc import Mapping

from practicum.submission.credentials import find_credentials
from practicum.submission.source import KEY_FILE
from practicum.support.errors import InvalidFile, Problem

_FIX = "Take it out. If it is a prop that the lab plants, put it in the lab's own file too."


def check_no_credentials(files: Mapping[str, bytes], lab_file: bytes) -> None:
    """`files` are by what to call them. Raises InvalidFile."""
    problems = []
    for name, content in files.items():
        if KEY_FILE.match(name.rpartition("/")[2]):
            problems.append(Problem(name, None, "This is named as a key file.", "Take it out."))
            continue
        found = find_credentials(content, is_source=True, public=lab_file)
        problems += [Problem(name, line, f"This looks like {kind}.", _FIX) for line, kind in found]
    if problems:
        raise InvalidFile(problems)
