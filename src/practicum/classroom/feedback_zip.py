"""Everyone's feedback in one ZIP, laid out as Canvas, Moodle or Brightspace takes it back."""

import io
import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from msgspec.structs import replace

from practicum.classroom.pages.student import feedback_page, feedback_text
from practicum.classroom.results import ClassResults, HandIn, Mark, StudentResult
from practicum.grading.results import StepResult

_TAKE_IT_BACK = ("canvas", "moodle", "brightspace")
_PAGE = "feedback.html"
_COMMENT_MARKS = {".py": "# ", ".js": "// ", ".mjs": "// ", ".ts": "// ", ".md": "    "}


def feedback_zip(
    results: ClassResults,
    students: list[StudentResult],
    steps_of: Callable[[StudentResult], list[StepResult]],
) -> tuple[bytes | None, dict[str, list[str]]]:
    """The ZIP, or None if it would be empty; and who is left out of it, by the reason."""
    sharing: dict[str, list[StudentResult]] = defaultdict(list)
    for student in results.students:
        sharing[student.submission.id if student.submission else ""].append(student)
    is_taken_back = any(s.submission.layout in _TAKE_IT_BACK for s in students if s.submission)
    files: dict[str, bytes] = {}
    left_out: dict[str, list[str]] = defaultdict(list)
    for student in students:
        submission = student.submission
        is_final = student.mark.value is not None or student.standing in ("no-source", "unreadable")
        if not (submission and is_final and is_taken_back):
            continue
        if submission.layout not in _TAKE_IT_BACK:
            left_out["since their work did not come through the LMS"].append(student.label)
        elif submission.layout == "moodle":
            if name := _moodle_name(results, student, submission, sharing[submission.id]):
                files[name] = feedback_page(results, student, steps_of(student)).encode()
            else:
                why = (
                    "since only the worksheet (--gradebook) tells a group's number from a student's"
                )
                left_out[why].append(student.label)
        elif not submission.return_as:
            left_out["since no upload of theirs can be answered with text"].append(student.label)
        else:
            reader = _as_one(sharing[submission.id])
            files |= _reply(results, reader, submission, steps_of(student))
    return _zipped(files) if files else None, left_out


def _moodle_name(
    results: ClassResults, student: StudentResult, submission: HandIn, group: list[StudentResult]
) -> str:
    """Moodle reads the number as a participant's, whatever the name."""
    person, lms = student.person, results.gradebook.lms if results.gradebook else ""
    if person and lms == "moodle":
        number = person.id
    elif person and len(group) == 1 and not student.group:  # matched by the person's own name
        number = submission.id
    else:
        return ""
    name = submission.name if number == submission.id and not student.group else student.name
    name = (
        " ".join(name.translate(str.maketrans("_/\\", "   ")).split()).lstrip(".") or "Participant"
    )
    # Before Moodle 4.1 the folder's name ends in an underscore, and must come back so.
    ending = "_" * submission.return_as.endswith("_/")
    return f"{name}_{number}_assignsubmission_file{ending}/{_PAGE}"


def _as_one(group: list[StudentResult]) -> StudentResult:
    """The whole group may see this page, so it holds nothing that is one member's alone."""
    first = group[0]
    if len(group) == 1:
        return first
    is_shared = all(member.mark == first.mark for member in group)
    mark = first.mark if is_shared else Mark(how=first.mark.how[:1] * (first.score is not None))
    return replace(first, name=first.group, mark=mark)


def _reply(
    results: ClassResults, reader: StudentResult, submission: HandIn, steps: list[StepResult]
) -> dict[str, bytes]:
    name, suffix = submission.return_as, PurePosixPath(submission.return_as).suffix.lower()
    if submission.layout == "brightspace":
        return {name + _PAGE: feedback_page(results, reader, steps).encode()}
    # Canvas shows it under the name of the student's upload, so it must be a file of that kind.
    if name.rpartition("_")[2].startswith("link"):  # it would take this for a link, and skip it
        name = f"{name.removesuffix(suffix)}_feedback{suffix}"
    if suffix in (".zip", ".html"):
        page = feedback_page(results, reader, steps).encode()
        return {name: _zipped({_PAGE: page}) if suffix == ".zip" else page}
    lines = feedback_text(results, reader, steps).splitlines()
    if suffix == ".ipynb":
        cell = {"cell_type": "raw", "metadata": {}, "source": "\n".join(lines)}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return {name: json.dumps(notebook).encode()}
    mark = _COMMENT_MARKS.get(suffix, "")
    return {name: "".join(f"{mark}{line}".rstrip() + "\n" for line in lines).encode()}


def _zipped(files: Mapping[str, bytes]) -> bytes:
    target = io.BytesIO()
    with ZipFile(target, "w") as archive:
        for name, data in files.items():
            member = ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, ZIP_DEFLATED)
    return target.getvalue()
