"""Which row of a gradebook each submission belongs to. Nothing is guessed."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from practicum.classroom.downloads import Download, Entry
from practicum.classroom.gradebook import Gradebook, Person
from practicum.support.errors import PracticumError

_EXPORTS = {
    "canvas": "Canvas's gradebook export",
    "blackboard": "Blackboard's Grade Center download",
    "moodle": "Moodle's grading worksheet",
}


class Matching(NamedTuple):
    #: By the submission's id.
    people: dict[str, Person]
    #: Why each of the others has no row.
    unmatched: dict[str, str]
    #: Those in the gradebook to whom no submission was matched.
    absent: list[Person]


def match(download: Download, book: Gradebook) -> Matching:
    by_id = download.layout == book.lms
    by_login = book.lms == "other" and download.layout != "canvas"
    if not (by_id or by_login or download.layout == "folder"):
        message = f"The download is from {download.layout.title()}, but the gradebook is not."
        raise PracticumError(message, f"Name {_EXPORTS[download.layout]} with --gradebook.")
    index: dict[object, list[Person]] = defaultdict(list)
    for person in book.people:
        for key in {_folded(person.id)} if by_id else _known_as(person):
            index[key].append(person)
    found = {
        entry.id: _rows_for(entry, download.layout, by_id, index) for entry in download.entries
    }
    claims = Counter(rows[0].row for rows in found.values() if len(rows) == 1)
    people, unmatched = {}, {}
    for student, rows in found.items():
        if len(rows) != 1:
            unmatched[student] = f"{len(rows)} rows fit" if rows else "no row fits"
        elif claims[rows[0].row] > 1:
            unmatched[student] = "another submission fits the same row"
        else:
            people[student] = rows[0]
    taken = {person.row for person in people.values()}
    return Matching(people, unmatched, [p for p in book.people if p.row not in taken])


def _rows_for(
    entry: Entry, layout: str, by_id: bool, index: dict[object, list[Person]]
) -> list[Person]:
    if by_id:
        return index[_folded(entry.id)]
    if layout == "moodle":  # its numbers mean nothing outside the worksheet
        return index[_name_key(entry.name)]
    # "ann-lee-submission (1).zip" contests the row of "ann-lee-submission.zip".
    label = re.sub(r"^lab\d+-|(-submission)?( ?\(\d+\))?(\.zip|\.py)?$", "", entry.id)
    return index[_folded(entry.id)] or index[_folded(label)] or index[_name_key(label)]


def _known_as(person: Person) -> Iterable[object]:
    logins = {_folded(login) for login in person.logins}
    name = _name_key(person.name)
    return {*logins, *(login.partition("@")[0] for login in logins), *([name] if name else [])}


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip()).casefold()


def _name_key(name: str) -> tuple[str, ...]:
    """Every word, accents included, in any order: "Lee, Ann" is "ann-lee"."""
    return tuple(sorted(filter(None, re.split(r"[\s,._'’-]+", _folded(name)))))
