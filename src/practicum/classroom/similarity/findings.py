"""Everything in a class's submissions that suggests copying."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from practicum.classroom.lab_code import LabCode
from practicum.classroom.names import joined_spellings
from practicum.classroom.results import StudentResult
from practicum.classroom.similarity.pairs import PairFinder
from practicum.classroom.similarity.tokens import fingerprints
from practicum.classroom.source_text import is_code

Sources = Mapping[str, str]
#: Of what a known solution adds to the starter: enough alone, and enough beside its own comments.
_MOST_OF_IT, _MUCH_OF_IT = 0.9, 0.5
#: About fifteen lines, which two people do not write alike by chance.
_MANY_RUNS = 150


class Resemblance(NamedTuple):
    kind: Literal["identical", "pair", "solution", "name"]
    #: One for each submission. A group is named by its first member.
    students: list[StudentResult]
    share: float = 1.0
    #: The known solution, or the name in the ZIP.
    other: str = ""


class SimilarityReport(NamedTuple):
    findings: list[Resemblance]
    #: Each student's findings, by their places in that list.
    by_student: dict[str, list[int]]
    starter_runs: set[int]
    code: LabCode
    code_of: Callable[[StudentResult], Sources]


class _Solution(NamedTuple):
    name: str
    runs: set[int]
    remarks: set[str]


def compare_class(
    students: Sequence[StudentResult], sources_of: Callable[[StudentResult], Sources], code: LabCode
) -> SimilarityReport:
    """`sources_of` is called for one student at a time, so that few are in memory."""

    def code_of(student: StudentResult) -> Sources:
        return {name: text for name, text in sources_of(student).items() if is_code(name)}

    sharing: dict[str, list[StudentResult]] = defaultdict(list)
    for student in students:
        if student.submission:
            sharing[student.submission.id].append(student)
    authors = [members[0] for members in sharing.values()]
    starter_runs, findings = _in_code(authors, code_of, code)
    findings = [found for found in findings if not _is_one_group(found.students)]
    findings += _other_names(students, sharing)
    by_student: dict[str, list[int]] = defaultdict(list)
    for place, found in enumerate(findings):
        for author in found.students:
            for member in sharing[author.submission.id] if author.submission else [author]:
                by_student[member.id].append(place)
    return SimilarityReport(findings, dict(by_student), starter_runs, code, code_of)


def _in_code(
    authors: list[StudentResult], code_of: Callable[[StudentResult], Sources], code: LabCode
) -> tuple[set[int], list[Resemblance]]:
    starter = fingerprints(code.starter)
    given = starter.distinct
    known = ((name, fingerprints(files)) for name, files in code.solutions.items())
    solutions = [_Solution(n, f.distinct - given, f.remarks - starter.remarks) for n, f in known]
    # Programs that are wholly alike count as one, or their code would look like the usual way.
    alike: dict[object, dict[bytes, list[StudentResult]]] = {}
    own, copied = [], []
    for author in authors:
        files = code_of(author)
        found = fingerprints(files)
        runs, text = found.distinct - given, hashlib.sha256(ascii(sorted(files.values())).encode())
        key = hash(frozenset(runs)) if given and len(runs) >= _MANY_RUNS else text.digest()
        if key not in alike:
            own.append(array("q", runs))
        alike.setdefault(key, {}).setdefault(text.digest(), []).append(author)
        if closest := _closest(solutions, runs, found.remarks):
            copied.append(Resemblance("solution", [author], *closest))
    sets = [[*by_text.values()] for by_text in alike.values()]
    findings = [
        Resemblance("identical", who)
        for by_text, runs in zip(sets, own, strict=True)
        for who in by_text
        if who[1:] and runs
    ]
    findings += [
        Resemblance("pair", [first[0], who[0]]) for first, *others in sets for who in others
    ]
    for pair in PairFinder(own, starter_is_known=bool(given)).pairs():
        both = [sets[pair.first][0][0], sets[pair.second][0][0]]
        findings.append(Resemblance("pair", both, pair.share))
    return given, findings + copied


def _closest(
    solutions: list[_Solution], runs: set[int], remarks: set[str]
) -> tuple[float, str] | None:
    """The known solution that explains most of this code, if one was copied."""
    found = []
    for solution in solutions:
        shared = len(runs & solution.runs)
        share = shared / (len(solution.runs) or 1)
        is_whole = share >= _MOST_OF_IT and shared >= _MANY_RUNS
        if is_whole or (share >= _MUCH_OF_IT and remarks & solution.remarks):
            found.append((share * shared, share, solution.name))
    return max(found, key=lambda item: item[0])[1:] if found else None


def _is_one_group(students: list[StudentResult]) -> bool:
    groups = {student.group.casefold() for student in students}
    return len(students) > 1 and len(groups) == 1 and "" not in groups


def _other_names(
    students: Sequence[StudentResult], sharing: Mapping[str, list[StudentResult]]
) -> Iterator[Resemblance]:
    """ZIPs that were packaged under the name of someone else in the class."""
    named: dict[str, list[StudentResult]] = defaultdict(list)
    for student in students:
        for key in _known_as(student):
            named[key].append(student)
    for members in sharing.values():
        marking = members[0].marking
        claimed = marking.claim.name if marking and marking.claim else ""
        keys = joined_spellings(claimed)
        if not any(keys & _known_as(member) for member in members):
            for other in [other for key in sorted(keys) for other in named[key]][:1]:
                if not _is_one_group([members[0], other]):
                    yield Resemblance("name", [members[0], other], other=claimed)


def _known_as(student: StudentResult) -> set[str]:
    """From the LMS, and never from the student's own ZIP."""
    submission = student.submission
    names = [student.person.name if student.person else ""]
    names += [submission.name or submission.id] if submission else []
    return {key for name in names for key in joined_spellings(name)}
