"""Who sits a simulated quiz."""

from bisect import bisect
from collections.abc import Iterable, Mapping
from itertools import accumulate
from random import Random
from typing import Any, NamedTuple

from practicum.quiz.questions.model import InvalidValue, parse_grade
from practicum.quiz.simulation.archetypes import ARCHETYPES, DEFAULT_ARCHETYPE, parse_archetype

DEFAULT_GRADE = 8
MAX_STUDENTS = 100_000
_GOLDEN = 0.6180339887498949


class Examinee(NamedTuple):
    """With the seed, `id` settles everything else about a student."""

    id: str
    grade: int
    archetype: str


def make_student(id: object, grade: object, archetype: object) -> Examinee:
    return Examinee(str(id), parse_grade(grade), parse_archetype(archetype))


def listed_class(students: Iterable[Mapping[str, Any]]) -> list[Examinee]:
    roster = []
    for number, given in enumerate(students, start=1):
        if not isinstance(given, (dict, Mapping)):  # dict first: that check is far quicker
            fix = "Give a dict such as {'grade': 5, 'archetype': 'class_clown'}."
            raise InvalidValue(f"Student {number} is not a dict.", fix, "students")
        grade = given.get("grade", DEFAULT_GRADE)
        archetype = given.get("archetype", DEFAULT_ARCHETYPE)
        roster.append(make_student(given.get("id", number), grade, archetype))
    return roster


def ordinary_class(size: int, grade: object, seed: int) -> list[Examinee]:
    """Archetypes in their usual shares. A larger class begins with the smaller one."""
    if not 1 <= size <= MAX_STUDENTS:
        message = f"A class of {size:,} cannot be simulated."
        raise InvalidValue(message, f"Give 1 to {MAX_STUDENTS:,} students.", "students")
    level, names = parse_grade(grade), list(ARCHETYPES)
    edges = list(accumulate(traits.share for traits in ARCHETYPES.values()))[:-1]
    start = Random(seed).random()
    # Golden-ratio steps cover the shares evenly, even in a class of twenty.
    return [
        Examinee(str(number), level, names[bisect(edges, (start + number * _GOLDEN) % 1)])
        for number in range(1, size + 1)
    ]
