"""Finds and ends whatever a worker started, by the marker that all of it inherits."""

from contextlib import suppress

import psutil

from practicum.harness.context import RUN_MARKER

# A process can fork while the others are being ended, so the search is repeated.
_MAX_SWEEPS = 20


class Strays:
    """Processes that are running when this is made are spared."""

    def __init__(self) -> None:
        self._spared = set(psutil.pids())

    def end(self, marker: str) -> None:
        """Process groups would miss a daemon, and Windows has none."""
        for _ in range(_MAX_SWEEPS):
            found = False
            for pid in set(psutil.pids()) - self._spared:
                with suppress(psutil.Error, OSError):
                    process = psutil.Process(pid)
                    if process.environ().get(RUN_MARKER) == marker:
                        process.kill()
                        found = True
            if not found:
                return
