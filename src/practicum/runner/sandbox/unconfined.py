"""Environments for where there is no sandbox. Neither is ever chosen by default for a class."""

import shutil
from pathlib import Path

from practicum.runner.environment import RunEnvironment
from practicum.runner.programs import Submission
from practicum.runner.sandbox.bubblewrap import NOBODY
from practicum.runner.spawning import Launch


class OpenEnvironment(RunEnvironment):
    distrusts = True


class GuestEnvironment(OpenEnvironment):
    """For root in a throwaway container: student code runs as `nobody`, from the kit."""

    def __init__(self, kit: Path, submission: Submission, model_name: str) -> None:
        self._kit = kit
        submission.logs.mkdir(parents=True, exist_ok=True)
        project = submission.root / "project"
        for path in (submission.logs, project, *project.rglob("*")):
            shutil.chown(path, NOBODY, NOBODY)
        # Sticky, so that the folders which root goes on using cannot be swapped for links.
        submission.root.chmod(0o1777)
        super().__init__(submission, model_name)

    def prepare(self) -> Path:
        self.scratch.chmod(0o711)  # while the home folder is made anew
        report = super().prepare()
        self.home.chmod(0o777)
        self.scratch.chmod(0o1777)
        return report

    def _launch(self, environment: dict[str, str]) -> Launch:
        script = self._kit / "practicum" / "harness" / "start.py"
        return super()._launch(environment)._replace(script=str(script), account=NOBODY)
