"""`lab release`: the students' bundle, and proof that it can be passed."""

import os
import stat
import tempfile
from pathlib import Path

from practicum.authoring import bundle
from practicum.authoring.bundle import Bundle, Member
from practicum.authoring.install import add_bundle
from practicum.authoring.lab_folder import LabFolder, course_lab
from practicum.authoring.shipped_keys import check_no_credentials
from practicum.grading.results import RunRecord
from practicum.scenario.graph import Scenario
from practicum.scenario.student_copy import student_copy
from practicum.scenario.v2.spec import UNNAMED
from practicum.submission.assessment import Assessment, TestOptions
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, is_link, read_bytes
from practicum.support.litter import any_name_of
from practicum.workspace.init import init_workspace
from practicum.workspace.inputs import ENV_FILES, MAX_FILE_BYTES, MAX_FILES, project_files

_HOLDS_KEYS = any_name_of(ENV_FILES)
_SHOWS_THE_FORM = any_name_of(["*example*", "*sample*", "*template*"])


def make_bundle(lab: LabFolder, starter: Path | None = None) -> Bundle:
    copy = student_copy(lab.text(), str(lab.file), lab.file.parent)
    scenario = copy.load()
    lab_id = _name_of(scenario, lab.file)
    bundle.check_lab_name(lab_id)
    files = {copy.name: Member(copy.text.encode())}
    files |= {name: Member(content) for name, content in copy.files.items()}
    for handout in filter(Path.is_file, map(lab.file.with_name, bundle.HANDOUTS)):
        files[handout.name] = Member(read_bytes(handout, bundle.MAX_BYTES))
    starter = starter or lab.starter
    if lab.file.resolve().is_relative_to(starter.resolve()):
        fix = "Name a folder that holds only what students begin with."
        raise PracticumError(f"The starter, {starter}, holds the lab with its hidden steps.", fix)
    files |= _as_starter(starter, scenario)
    bundle.check_names(list(files), str(lab.file.parent), "Rename it, so that every system can.")
    if len(files) > MAX_FILES or sum(len(m.content) for m in files.values()) > bundle.MAX_BYTES:
        limit = f"{MAX_FILES:,} files or {bundle.MAX_BYTES // MIB} MiB"
        raise PracticumError(f"The bundle passes the limit of {limit}.", "Leave data out of it.")
    check_no_credentials({name: m.content for name, m in files.items()}, lab.text().encode())
    return Bundle(lab_id, files)


def named_bundle(typed: str) -> Bundle:
    """A ZIP by its path, or a lab of the ready course by its name."""
    path = Path(typed)
    is_path = path.is_file() or path.suffix or path.name != typed
    return bundle.read_bundle(path) if is_path else make_bundle(course_lab(typed))


def prove_passable(made: Bundle, reference: Path, python: str) -> RunRecord:
    """Runs the reference on the bundle as a student would. Raises PracticumError if it fails."""
    solution = _as_starter(reference, made.lab())
    if solution and all(made.files.get(name) == item for name, item in solution.items()):
        message = "The starter is the same as the reference, so it would give the answer away."
        raise PracticumError(message, "Take the solution out of the starter.")
    files = {n: item for n, item in made.files.items() if not n.startswith(bundle.STARTER)}
    files |= solution
    with tempfile.TemporaryDirectory(prefix="practicum-", ignore_cleanup_errors=True) as scratch:
        workspace = init_workspace(Path(scratch)).workspace
        add_bundle(workspace, Bundle(made.lab_id, files))
        record = Assessment(workspace, made.lab_id, TestOptions(python=python)).run()
    fix = "Run `practicum lab audit`. If that passes, this depends on a hidden step or file."
    for step in record.steps.values():
        if step.status == "failed":
            why = step.failures()[0][0].label
            message = f"The reference fails '{step.id}' in the students' copy ({why})."
            raise PracticumError(message, fix)
    for name in record.submission_artifacts:
        if name not in record.submission_digests and record.score.complete:
            message = f"The reference does not write {name}, which students must hand in."
            raise PracticumError(message, fix)
    return record


def _name_of(scenario: Scenario, file: Path) -> str:
    """A lab that does not say what its folder is called takes its file's name, or its folder's."""
    if scenario.id != UNNAMED and scenario.policy.id_names_lab:
        return scenario.id
    by_place = file.resolve().parent.name if file.stem == "lab" else file.stem
    return scenario.suite.lab_id or by_place


def _as_starter(folder: Path, lab: Scenario) -> dict[str, Member]:
    own = (item for item in _project(folder).items() if item[0] not in lab.suite.provided)
    return {bundle.STARTER + name: member for name, member in own}


def _project(folder: Path) -> dict[str, Member]:
    """A copy of project/, without litter or the files in which people keep their keys."""
    files = {}
    for path in project_files(folder):
        if is_link(path):
            raise PracticumError(f"{path} is a link.", "Replace it with the real file or folder.")
        is_private = _HOLDS_KEYS.match(path.name) and not _SHOWS_THE_FORM.match(path.name)
        if path.is_file() and not is_private:
            runs = os.name != "nt" and bool(path.stat().st_mode & stat.S_IXUSR)
            content = read_bytes(path, MAX_FILE_BYTES)
            files[path.relative_to(folder).as_posix()] = Member(content, runs)
    return files
