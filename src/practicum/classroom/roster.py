"""A list of the class that says who is behind each username, and who works with whom."""

from pathlib import Path

from practicum.classroom.class_tables import (
    GROUPS,
    HEADER_WITHIN,
    LOGINS,
    TableHeader,
    read_csv,
    without_summaries,
)
from practicum.classroom.results import ClassList, Person
from practicum.support.errors import PracticumError

#: What submissions are named for. GitHub Classroom's roster has the first and `identifier`.
_USERNAMES = ("github username", "github", "username", "id")
_OTHER_IDS = ("identifier", "canvas user id", "user id")
_FORM = "Give it a header such as `username,name,email,group`, and save it as CSV."


def read_roster(path: Path) -> ClassList:
    """Each person's `id` is their username, and `logins` are what a gradebook may know them by."""
    rows = [row for row in read_csv(path, _FORM)[1].rows if not row.is_empty]
    headers = (TableHeader(row) for row in rows[:HEADER_WITHIN])
    header = next((h for h in headers if h.find(*_USERNAMES, *LOGINS, *_OTHER_IDS)), None)
    if header is None:
        raise PracticumError(f"{path} has no column of usernames or email addresses.", _FORM)
    people = []
    for row in rows[rows.index(header.row) + 1 :]:
        logins, name = header.logins(row, *_OTHER_IDS), header.name(row)
        username = header.first(row, *_USERNAMES).lstrip("@#")
        if key := username or next(iter(logins), name):
            others = tuple(login for login in logins if login.lstrip("@") != username)
            group = header.first(row, *GROUPS)
            people.append(Person(row=row.number, id=key, name=name, logins=others, group=group))
    if not people:
        raise PracticumError(f"{path} lists nobody.", "Add a row for each student.")
    return ClassList(lms="roster", people=without_summaries(people))
