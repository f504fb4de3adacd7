"""Where a failed case's screenshot and trace are kept."""

from contextlib import suppress
from pathlib import Path

from practicum.runner.programs import Submission
from practicum.scenario.graph import Step
from practicum.support.files import is_link, write_atomic

SCREENSHOT = ".png"
TRACE = "-trace.zip"


class Captures:
    def __init__(self, submission: Submission, step: Step) -> None:
        self._root = submission.root
        self._folder = submission.results / "browser-failures"
        self._name = step.id.removeprefix("browser.")

    def clear(self) -> None:
        for ending in (SCREENSHOT, TRACE):
            if path := self._path(ending):
                with suppress(PermissionError):  # on Windows, it may be open in a viewer
                    path.unlink(missing_ok=True)

    def save(self, captured: dict[str, bytes]) -> list[str]:
        """Returns the paths as a report shows them."""
        saved = []
        for ending, data in captured.items():
            if path := self._path(ending):
                try:
                    write_atomic(path, data)
                except PermissionError:
                    continue
                inside = path.is_relative_to(self._root)
                saved.append(path.relative_to(self._root).as_posix() if inside else str(path))
        return saved

    def _path(self, ending: str) -> Path | None:
        """None if something else stands in the way. A harness has run here, and can make links."""
        path = self._folder / (self._name + ending)
        folders = (f for f in path.parents if f.is_relative_to(self._root) and f != self._root)
        blocked = any(is_link(f) or f.is_file() for f in (self._folder, *folders))
        return None if blocked or path.is_dir() else path
