"""Whose each submission is. Nothing is guessed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from practicum.classroom.names import folded, in_file_name, name_key, name_keys
from practicum.classroom.results import ClassList, HandIn, Person, StudentResult
from practicum.support.errors import PracticumError

_EXPORTS = {
    "canvas": "Canvas's gradebook export",
    "blackboard": "Blackboard's Grade Center download",
    "moodle": "Moodle's grading worksheet",
    "brightspace": "Brightspace's grade export",
}
#: "ann-lee-submission (1).zip" contests the row of "ann-lee-submission.zip".
_DECORATION = re.compile(r"^lab\d+-|(-submission)?( ?\(\d+\))?(\.zip|\.py|\.ipynb)?$")


class Matching(NamedTuple):
    #: Everyone who is listed or handed something in. None has a marking or a mark yet.
    students: list[StudentResult]
    #: By the student's id: why their submission has no row.
    unmatched: dict[str, str]


class _Found(NamedTuple):
    people: list[Person]
    #: Set if the submission is named for a group, so that it belongs to all of them.
    group: str = ""
    #: What to call the student, if not by the submission's id.
    id: str = ""


def check_fit(layout: str, gradebook: ClassList) -> None:
    by_login = gradebook.lms == "other" and layout != "canvas"
    if not (layout in (gradebook.lms, "folder") or by_login):
        message = f"The download is from {layout.title()}, but the gradebook is not."
        raise PracticumError(message, f"Name {_EXPORTS[layout]} with --gradebook.")


def match(
    submissions: Sequence[HandIn], gradebook: ClassList | None, roster: ClassList | None
) -> Matching:
    listed = gradebook or roster
    if listed is None:
        return Matching(
            [StudentResult(id=s.id, name=s.name, submission=s) for s in submissions], {}
        )
    finder = _Finder(listed, roster, submissions)
    found = [finder.find(submission) for submission in submissions]
    claims = Counter(p.row for f in found if f.group or len(f.people) == 1 for p in f.people)
    placed: dict[int, StudentResult] = {}
    strangers = []
    for submission, (people, group, short_id) in zip(submissions, found, strict=True):
        if len(people) != 1 and not (group and people):
            strangers.append((submission, f"{len(people)} rows fit" if people else "no row fits"))
        elif any(claims[person.row] > 1 for person in people):
            strangers.append((submission, "another submission fits the same row"))
        else:
            for person in people:
                name = person.name or ("" if group else submission.name)
                student = StudentResult(id=person.id, name=name, submission=submission)
                student.id = person.id if group else short_id or submission.id
                placed[person.row] = student
    students = []
    for person in finder.people:
        if person.row not in placed and _is_test_student(person, listed):
            continue
        student = placed.get(person.row) or StudentResult(id=person.id, name=person.name)
        student.person = person
        student.group = person.group if finder.is_team(person) else ""
        students.append(student)
    others = [StudentResult(id=s.id, name=s.name, submission=s) for s, _ in strangers]
    # A group's number can be a participant's too. Those who are matched keep their ids.
    _make_ids_unique([*placed.values(), *(s for s in students if not s.submission), *others])
    reasons = {student.id: why for student, (_, why) in zip(others, strangers, strict=True)}
    return Matching(students + others, reasons)


def _is_test_student(person: Person, listed: ClassList) -> bool:
    """Canvas adds one to a course as soon as the instructor tries its Student View."""
    return listed.lms == "canvas" and name_key(person.name) == name_key("Test Student")


def _make_ids_unique(students: list[StudentResult]) -> None:
    taken: set[str] = set()
    for student in students:
        while student.id in taken:
            student.id = f"{student.name or 'another'}_{student.id}"
        taken.add(student.id)


class _Index:
    """The people of one list, by everything that a file may be named for."""

    def __init__(self, people: Iterable[Person], *, with_ids: bool = True) -> None:
        self._people: dict[object, list[Person]] = defaultdict(list)
        for person in people:
            logins = {*map(folded, (*person.logins, *[person.id] * with_ids))}
            before_at = (login.partition("@")[0] for login in logins)
            for key in {*logins, *before_at, *name_keys(person.name), ("", folded(person.id))}:
                self._people[key].append(person)

    def by_id(self, text: str) -> list[Person]:
        return self._people.get(("", folded(text)), [])

    def by_login(self, login: str) -> list[Person]:
        return self._people.get(folded(login), [])

    def by_name(self, name: str) -> list[Person]:
        return self._people.get(name_key(name), [])

    def by_label(self, label: str) -> list[Person]:
        plain = _DECORATION.sub("", label)
        return self.by_login(label) or self.by_login(plain) or self.by_name(plain)


class _Finder:
    def __init__(
        self, listed: ClassList, roster: ClassList | None, submissions: Sequence[HandIn]
    ) -> None:
        self._lms = listed.lms
        self._roster = _Index(roster.people) if roster else None
        #: The rows of `listed` that each row of the roster stands for.
        self._rows_of: dict[int, list[int]] = {}
        self._teams: set[str] = set()
        self.people = self._with_roster(listed, roster) if roster else listed.people
        self._by_row = {person.row: person for person in self.people}
        # A participant's number means nothing outside Moodle's own download.
        self._index = _Index(self.people, with_ids=listed.lms != "moodle")
        self._by_id: dict[str, list[Person]] = defaultdict(list)
        self._groups: dict[str, list[Person]] = defaultdict(list)
        for person in self.people:
            self._by_id[folded(person.id)].append(person)
            if person.group:
                self._groups[in_file_name(person.group)].append(person)
        self._prefix = self._shared_prefix([s.id for s in submissions if s.layout == "folder"])

    def is_team(self, person: Person) -> bool:
        """Moodle's worksheet names groups only if work is handed in by groups."""
        return self._lms == "moodle" or person.group in self._teams

    def find(self, submission: HandIn) -> _Found:
        layout, name = submission.layout, submission.name
        if layout == "folder":
            label = submission.id.removeprefix(self._prefix)
            found = self._by_label(label) if label != submission.id else _Found([])
            return found._replace(id=label) if found.people else self._by_label(submission.id)
        if layout in ("moodle", "brightspace") and (group := self._group_named(name)).people:
            return group
        if layout == self._lms == "moodle":
            if self._groups and not submission.return_as:
                return _Found([])  # saved by 1.0, which put a participant's name on a group's work
            return _Found([p for p in self._by_id[submission.id] if _is_named(p, name)])
        if layout == "moodle":
            return _Found(self._index.by_name(name))
        if layout == "brightspace":  # its number is in no export, but a roster can give it
            listed = self._roster.by_login(submission.id) if self._roster else []
            return _Found(self._through_roster(listed) or self._index.by_name(name))
        if layout == self._lms:
            return _Found(self._by_id[folded(submission.id)])
        return _Found(self._index.by_login(submission.id) or self._index.by_name(name))

    def _by_label(self, label: str) -> _Found:
        if self._roster is None:
            return _Found(self._index.by_label(label))
        if listed := self._roster.by_id(label) or self._roster.by_label(label):
            return _Found(self._through_roster(listed))
        # A username that the roster lacks could be somebody else's login at the university.
        return self._group_named(label)

    def _group_named(self, name: str) -> _Found:
        spellings = (in_file_name(name), in_file_name(name.replace("-", " ")))
        members = next(filter(None, map(self._groups.get, spellings)), [])
        return _Found(members, members[0].group if members else "")

    def _through_roster(self, listed: list[Person]) -> list[Person]:
        rows = [row for person in listed for row in self._rows_of[person.row]]
        is_clear = len(listed) == 1 or len(rows) >= len(listed)
        return [self._by_row[row] for row in dict.fromkeys(rows)] if is_clear else []

    def _with_roster(self, listed: ClassList, roster: ClassList) -> list[Person]:
        """The people of `listed`, each with the group that the roster gives them."""
        index, groups = _Index(listed.people, with_ids=listed.lms != "moodle"), {}
        for person in roster.people:
            same = [person] if listed is roster else _same_people(person, index)
            self._rows_of[person.row] = [other.row for other in same]
            if len(same) == 1 and person.group:
                groups[same[0].row] = person.group
        self._teams = set(groups.values())
        return [replace(p, group=p.group or groups.get(p.row, "")) for p in listed.people]

    def _shared_prefix(self, labels: list[str]) -> str:
        """What comes before each username in `CLASS-ASSIGNMENT-USERNAME`."""
        starts = Counter(label[: at.end()] for label in labels for at in re.finditer("[-_]", label))
        # Of a single "cs-lab1-mary-ann", only what ends in a number is surely not the username.
        shared = [
            start
            for start, count in starts.items()
            if 2 * count > len(labels) and (count > 1 or start[-2:-1].isdigit())
        ]

        def fits(prefix: str) -> tuple[int, int]:
            rests = [label.removeprefix(prefix) for label in labels]
            found = (self._by_label(rest) for rest in rests if not re.match(r"lab\d+-", rest))
            return sum(bool(f.group) or len(f.people) == 1 for f in found), -len(prefix)

        return max(["", *shared], key=fits)


def _same_people(person: Person, index: _Index) -> list[Person]:
    """A roster's row in the gradebook. The username counts only if nothing else is given."""
    for login in sorted(person.logins, key=lambda login: "@" not in login):
        if found := index.by_login(login):
            return found
    named = index.by_name(person.name)
    for login in (*(login.partition("@")[0] for login in person.logins), person.id):
        found = index.by_login(login)
        is_all_we_have = not (person.name or person.logins) or login != person.id
        if agreed := [p for p in found if p in named or (is_all_we_have and not named)]:
            return agreed
    return named


def _is_named(person: Person, folder_name: str) -> bool:
    """A group's folder has a number too, so the name must agree. Some sites add a username."""
    words = set(in_file_name(folder_name).split())
    is_blind = f"{in_file_name(folder_name)}{person.id}".replace(" ", "") in (
        in_file_name(login).replace(" ", "") for login in person.logins
    )
    return is_blind or bool(person.name and set(in_file_name(person.name).split()) <= words)
