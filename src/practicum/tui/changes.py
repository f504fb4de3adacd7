"""Notices saved files cheaply, for the dashboard and for `test --watch`."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from practicum.workspace.inputs import MAX_FILES, project_files
from practicum.workspace.paths import Workspace

Stamps = dict[Path, tuple[int, int]]


def stamps(workspace: Workspace, others: Iterable[Path]) -> Stamps:
    """The time and size of `others` and of each file in project/ that a score depends on."""
    found: Stamps = {}
    for path in (*others, *islice(project_files(workspace.project), MAX_FILES + 1)):
        with suppress(OSError):
            facts = path.lstat()
            found[path] = (facts.st_mtime_ns, facts.st_size)
    return found


def changed(before: Stamps, after: Stamps) -> list[Path]:
    return [path for path in before | after if before.get(path) != after.get(path)]
