"""Tests a copy of the work that has only what the ZIP holds, as the instructor's run will."""

import shutil
import tempfile
from pathlib import Path

from practicum.grading.results import RunRecord
from practicum.runner.python import choose_python
from practicum.submission.source import VIRTUAL_ENVIRONMENT, Source
from practicum.support.errors import PracticumError
from practicum.support.litter import is_litter
from practicum.workspace.inputs import SKIPPED_FOLDERS
from practicum.workspace.paths import CONTROL_FOLDER, Lab, Workspace

_OURS = {"project", "labs", "specs", "README.md", ".gitignore", CONTROL_FOLDER}


def marks_lost_without(
    workspace: Workspace, lab: Lab, record: RunRecord, source: Source
) -> list[str]:
    """A warning, if the harness needs a file that is not handed in. A library may read it."""
    absent = _absent(workspace, source)
    was_stopped = any(step.worker and step.worker.was_stopped for step in record.steps.values())
    has_harness = any(member.name == record.harness_name for member in source.taken)
    if not (absent and has_harness and record.score.earned) or was_stopped:
        return []
    try:
        trial = _test_copy(workspace, lab, record, source)
    except (PracticumError, OSError):
        return []  # that must not stop anyone from handing in
    if not trial.score.complete or trial.score.earned >= record.score.earned:
        return []
    lost = next(step for step in trial.steps.values() if step.score < record.steps[step.id].score)
    if lost.worker and lost.worker.missing_module:
        return []  # the test was run with --python
    failure, _ = lost.failures()[0]
    return [
        f"With only the files in the ZIP, your work scores {trial.score}. {failure.label}"
        f"{': ' * bool(failure.message)}{failure.message.rstrip('.')}. Your instructor will not "
        f"have {', '.join(absent[:5])}. Make it work without them, then test and package again."
    ]


def _absent(workspace: Workspace, source: Source) -> list[str]:
    left_out = [path for path, reason in source.left_out if reason != VIRTUAL_ENVIRONMENT]
    return left_out + [
        path.name
        for path in sorted(workspace.root.iterdir())
        if path.name not in _OURS | SKIPPED_FOLDERS
        and not (is_litter(path.name) or (path / "pyvenv.cfg").exists())
    ]


def _test_copy(workspace: Workspace, lab: Lab, record: RunRecord, source: Source) -> RunRecord:
    from practicum.submission.assessment import Assessment, TestOptions  # seldom needed, and heavy

    python = choose_python(None, workspace.root)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = Workspace(Path(folder).resolve())
        outputs = shutil.ignore_patterns(lab.logs.name, lab.results.name, "*-submission.zip")
        shutil.copytree(lab.folder, Lab(copy.root, lab.id).folder, True, outputs)
        for member in source.taken:
            (path := copy.root / member.name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(member.data)
        options = TestOptions(harness=record.harness_name, python=python, seed=record.seed)
        return Assessment(copy, record.scenario_path, options).run()
