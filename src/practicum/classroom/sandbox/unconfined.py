"""Benches for where there is no sandbox. Neither is ever chosen by default for a class."""

import shutil
from pathlib import Path

from practicum.classroom.sandbox.bubblewrap import NOBODY
from practicum.grading.bench import Bench, Candidate
from practicum.grading.process.launchers import Program


class OpenBench(Bench):
    distrusts = True


class GuestBench(OpenBench):
    """For root in a throwaway container: student code runs as `nobody`, from the kit."""

    def __init__(self, kit: Path, candidate: Candidate, model_name: str) -> None:
        self._kit = kit
        candidate.logs.mkdir(parents=True, exist_ok=True)
        project = candidate.root / "project"
        for path in (candidate.logs, project, *project.rglob("*")):
            shutil.chown(path, NOBODY, NOBODY)
        # Sticky, so that the folders which root goes on using cannot be swapped for links.
        candidate.root.chmod(0o1777)
        super().__init__(candidate, model_name)

    def prepare(self) -> Path:
        self.scratch.chmod(0o711)  # while the home folder is made anew
        report = super().prepare()
        self.home.chmod(0o777)
        self.scratch.chmod(0o1777)
        return report

    def _program(self, environment: dict[str, str]) -> Program:
        script = self._kit / "practicum" / "harness" / "start.py"
        return super()._program(environment)._replace(script=str(script), account=NOBODY)
