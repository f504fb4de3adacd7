"""`practicum package`: turns a lab's latest run into the ZIP that a student uploads."""

import stat
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from practicum.grading.results import RunRecord, Score
from practicum.submission.credentials import find_credentials
from practicum.submission.evaluation import count_unanswered, is_unanswered
from practicum.submission.history.collect import FOLDER, collect_history, has_recordings
from practicum.submission.history.page import history_page
from practicum.submission.history.replay import SET_ASIDE
from practicum.submission.history.summary import EditingHistory
from practicum.submission.left_out_reads import left_out_reads
from practicum.submission.manifest import MANIFEST, SOURCE_PREFIX, ListedFile, Manifest, Scores
from practicum.submission.members import MAX_ARCHIVE_BYTES, Member, check_total, read_member
from practicum.submission.names import archive_name, check_student_name
from practicum.submission.readiness import packageable_run
from practicum.submission.source import LeftOut, Source, collect_source
from practicum.submission.state import EVIDENCE, SUMMARY, holding
from practicum.submission.trial import marks_lost_without
from practicum.support.errors import InvalidFile, PracticumError, Problem
from practicum.support.files import atomic_writer, discard_drafts
from practicum.version import __version__
from practicum.workspace.inputs import file_digest
from practicum.workspace.paths import GUIDE_LAB, Lab, Workspace

_EVALUATION = "evaluation.md"


class Packaged(NamedTuple):
    archive_path: Path
    student_name: str
    test_mode: str
    score: Score
    warnings: list[str]
    #: Both are empty unless the lab asks for source.
    source_taken: list[str]
    source_left_out: list[LeftOut]
    #: Questions in evaluation.md.
    unanswered: int = 0


def package_lab(workspace: Workspace, lab: Lab, student_name: str) -> Packaged:
    """Raises PracticumError, leaving any earlier ZIP as it was."""
    name = check_student_name(student_name)
    archive = workspace.checked(lab.folder / archive_name(lab.id, name))
    with holding(lab):
        record, results = packageable_run(workspace, lab)
        restore = "Run `practicum init` to get the questions back."
        evaluation = read_member(workspace, _EVALUATION, lab.evaluation, restore)
        source = Source([], [])
        if record.submit_source:
            source = collect_source(workspace, record.assessment_inputs)
        history, recordings = collect_history(workspace, lab)
        page = Member(f"{FOLDER}/summary.md", "made by packaging", history_page(history).encode())
        members = [evaluation, *results, *source.taken, *recordings, page]
        _check_members(members, (workspace.root / record.scenario_path).read_bytes())
        manifest = _manifest(record, lab, name, members, history)
        _write(archive, lab, [*members, Member(MANIFEST, "", manifest.encode())])
    taken = [member.name for member in source.taken]
    warnings = _warnings(workspace, lab, evaluation, history)
    warnings += left_out_reads(workspace, lab, source)
    warnings += marks_lost_without(workspace, lab, record, source)
    if record.submit_source and record.harness_name and record.harness_name not in taken:
        warnings.append(f"{record.harness_name} is not in the ZIP. Move it into project/.")
    unanswered = count_unanswered(evaluation.data)
    return Packaged(
        archive, name, record.mode, record.score, warnings, taken, source.left_out, unanswered
    )


def _check_members(members: list[Member], lab_file: bytes) -> None:
    check_total(members, MAX_ARCHIVE_BYTES, "The files for the ZIP")
    [(name, count)] = Counter(member.name.casefold() for member in members).most_common(1)
    if count > 1:
        sources = " and ".join(item.source for item in members if item.name.casefold() == name)
        raise PracticumError(f"{sources} would overwrite each other when unzipped.", "Rename one.")
    problems = [
        Problem(member.source, line, f"This looks like {kind}.", _credential_fix(member))
        for member in members
        if member.name not in (EVIDENCE, SUMMARY)  # these were redacted as they were written
        for line, kind in find_credentials(
            member.data, is_source=member.source.startswith(SOURCE_PREFIX), public=lab_file
        )
    ]
    if problems:
        raise InvalidFile(problems)


def _credential_fix(member: Member) -> str:
    if member.source.startswith(SOURCE_PREFIX):
        return "Move it to project/.env, which is never handed in, and run the test again."
    if member.name.startswith(f"{FOLDER}/"):
        return SET_ASIDE
    if member.name == _EVALUATION:
        return "Take it out."
    return "Stop your harness from logging it, delete this file and run the test again."


def _manifest(
    record: RunRecord, lab: Lab, name: str, members: list[Member], history: EditingHistory
) -> Manifest:
    return Manifest(
        lab_id=lab.id,
        student_name=name,
        packaged_at=datetime.now(UTC).isoformat(),
        cit_course_tools_version=__version__,
        test_attempt_id=record.attempt_id,
        test_mode=record.mode,
        scenario_id=record.scenario_id,
        scenario_version=record.scenario_version,
        scenario_digest=record.scenario_digest,
        harness_name=record.harness_name,
        harness_digest=record.harness_digest,
        files=[ListedFile(m.name, m.source, len(m.data), file_digest(m.data)) for m in members],
        editing_history=history,
        scores=Scores.of(record),
    )


def _write(archive: Path, lab: Lab, members: list[Member]) -> None:
    # Under the lab's lock, a draft can only be what a killed command left.
    discard_drafts(lab.folder, f"{lab.id}-")
    try:
        with atomic_writer(archive) as target, ZipFile(target, "w") as zipped:
            for member in members:
                entry = ZipInfo(member.name, datetime.now().timetuple()[:6])
                entry.external_attr = (stat.S_IFREG | 0o644) << 16
                zipped.writestr(entry, member.data, ZIP_DEFLATED)
    except OSError as error:
        fix = "Free some disk space, or close the program that has the ZIP open. Nothing was lost."
        raise PracticumError(f"Cannot write {archive}: {error.strerror}.", fix) from error


def _warnings(
    workspace: Workspace, lab: Lab, evaluation: Member, history: EditingHistory
) -> list[str]:
    warnings = []
    if is_unanswered(evaluation.data):
        warnings.append(f"{evaluation.source} has no answers yet. Write them, then package again.")
    elif count := count_unanswered(evaluation.data):
        have = "1 question has" if count == 1 else f"{count} questions have"
        warnings.append(f"In {evaluation.source}, {have} no answer. Answer, then package again.")
    if history.status == "not_recorded" and lab.id != GUIDE_LAB and has_recordings(workspace):
        warnings.append("No editing history was recorded for this lab. That costs no points.")
    if history.legacy_unassigned_excluded:
        warnings.append("Recordings in .cit-course/recordings/ belong to no lab and were left out.")
    return warnings
