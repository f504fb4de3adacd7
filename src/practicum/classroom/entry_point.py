"""The file that a lab runs, and the names under which students hand it in."""

from pathlib import PurePosixPath

from practicum.scenario.graph import Scenario
from practicum.submission.manifest import SOURCE_PREFIX
from practicum.workspace.paths import DEFAULT_HARNESS, NOTEBOOK

HARNESS = DEFAULT_HARNESS.removeprefix(SOURCE_PREFIX)


def entry_of(lab: Scenario) -> str:
    """Its path in the project folder."""
    words = (word.removeprefix("./") for word in lab.suite.command)
    named = (word for word in words if word.startswith(SOURCE_PREFIX))
    return lab.suite.entry or next(named, DEFAULT_HARNESS).removeprefix(SOURCE_PREFIX)


def program_suffixes(entry: str) -> tuple[str, ...]:
    """How the name of a file ends, if that file can be a whole submission."""
    return tuple(filter(None, {".py", NOTEBOOK, PurePosixPath(entry).suffix.lower()}))
