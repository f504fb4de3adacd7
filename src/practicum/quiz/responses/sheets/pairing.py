"""Which of a sheet's columns answer which question."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property

from practicum.quiz.questions.text import as_exported
from practicum.quiz.responses.sheets.choices import canonical
from practicum.quiz.responses.sheets.layout import Headed, Wanted, by_name, question_names
from practicum.support.errors import PracticumError

NOT_SHOWN = "\0"
"""In place of the cell of a student who was not given the question."""
_LISTED_OPTIONS = re.compile(r"\s*\n\s*: .*|:? ?\{.*\} -> \{.*", re.DOTALL)
_SIMILAR = 0.7


@dataclass(frozen=True)
class Cells:
    """What a sheet holds for one question. Each sequence has one entry per student."""

    heading: str
    number: int
    responses: Sequence[str] | None
    points: Sequence[str] | None
    keys: Sequence[str] | None
    worth: float | None
    wanted: Wanted | None = None

    @cached_property
    def tally(self) -> Counter[str]:
        return Counter(self.responses or ())

    def tally_without(self, omitted: Collection[str]) -> Counter[str]:
        """Without these spellings of a blank, or those who were not shown the question."""
        codes = {NOT_SHOWN, *map(canonical, omitted)}
        return Counter({cell: n for cell, n in self.tally.items() if canonical(cell) not in codes})

    @property
    def is_scored(self) -> bool:
        return self.points is not None or self.keys is not None


def by_own_question(cells: Cells, texts: Sequence[str], names: set[str]) -> Iterator[Cells]:
    """One of Moodle's places in a quiz, divided by the question that each student got there."""
    stems = [_LISTED_OPTIONS.sub("", text.replace("\r", "")).strip() for text in texts]
    counts = Counter(stems)
    is_known = any(as_exported(stem) in names for stem in counts)
    if not is_known and len(counts) > max(1, len(stems) / 3):
        yield replace(cells, heading=stems[0])  # each student's numbers differ
        return

    def only(stem: str, column: Sequence[str] | None) -> list[str] | None:
        pairs = zip(column or (), stems, strict=False)
        return None if column is None else [c if own == stem else NOT_SHOWN for c, own in pairs]

    for stem in counts:
        responses, points, keys = (
            only(stem, c) for c in (cells.responses, cells.points, cells.keys)
        )
        yield replace(cells, heading=stem, responses=responses, points=points, keys=keys)


def merged_by_heading(items: list[Cells]) -> list[Cells]:
    """A question that was drawn for different students in different places is one question."""
    merged: list[Cells] = []
    places: dict[str, int] = {}
    for item in items:
        at = places.setdefault(item.heading, len(merged))
        pairs = (
            zip(merged[at].responses or (), item.responses or (), strict=True)
            if merged[at:]
            else ()
        )
        if not merged[at:] or any(NOT_SHOWN not in pair for pair in pairs):
            merged.append(item)
            continue
        columns = {
            name: [
                b if a == NOT_SHOWN else a for a, b in zip(ours, getattr(item, name), strict=True)
            ]
            for name in ("responses", "points", "keys")
            if (ours := getattr(merged[at], name)) is not None
        }
        merged[at] = replace(merged[at], **columns)  # type: ignore[arg-type]
    return merged


def pair_with_questions(
    items: list[Cells], wanted: Sequence[Wanted], item_count: int, headed: Headed, sheet: str
) -> list[Cells]:
    """Each gets its question's number. One that no question claims is kept if it has marks."""
    if not wanted:
        is_distinct = len({item.number for item in items} - {0}) == len(items)
        return items if is_distinct else [replace(c, number=n) for n, c in enumerate(items, 1)]
    named = by_name([item.heading for item in items], question_names(wanted))
    if headed is Headed.BY_TEXT and (named or wanted[0].question):
        places = named | _reworded(items, wanted, named)
        if not places:
            message = f"None of the questions in {sheet} is in the quiz."
            raise PracticumError(
                message, "Check that the two belong together, or leave out --quiz."
            )
    else:
        places = _by_position(items, wanted, item_count, sheet)
        if any(places[number] != at for number, at in named.items()):
            message = f"{sheet} has the questions in another order, and names only some."
            raise PracticumError(message, "Head each column with its question's text or id.")
    paired = {places[w.number]: replace(items[places[w.number]], number=w.number, wanted=w)
              for w in wanted if w.number in places}  # fmt: skip
    taken = {item.number for item in wanted}
    spare = (n for n in range(1, item_count + len(items) + 1) if n not in taken)
    for at, item in enumerate(items):
        if at not in paired and item.points is not None and wanted[0].question:
            paired[at] = replace(item, number=next(spare))
    return sorted(paired.values(), key=lambda item: item.number)


def _reworded(
    items: list[Cells], wanted: Sequence[Wanted], named: dict[int, int]
) -> dict[int, int]:
    """An export spells formulas and pictures its own way. Only a match without a rival counts."""
    free = {
        at: as_exported(c.heading)[:300] for at, c in enumerate(items) if at not in named.values()
    }
    lacking = [w for w in wanted if w.number not in named]
    close = [
        (item.number, at)
        for item in (lacking if len(lacking) * len(free) <= 2500 else ())
        for at, heading in free.items()
        if item.question
        and _digits(text := as_exported(item.question.text)[:300]) <= _digits(heading)
        and SequenceMatcher(None, text, heading, autojunk=False).ratio() >= _SIMILAR
    ]
    numbers, places = Counter(n for n, _ in close), Counter(at for _, at in close)
    return {number: at for number, at in close if numbers[number] == places[at] == 1}


def _digits(text: str) -> set[str]:
    return set(re.findall(r"\d+", text))


def _by_position(
    items: list[Cells], wanted: Sequence[Wanted], item_count: int, sheet: str
) -> dict[int, int]:
    if len(items) not in (item_count, len(wanted)):
        ends = [item.heading[:30] for item in (*items[:1], *items[-1:]) if item.heading]
        span = f" ({' to '.join(ends)})" if ends else ""
        raise PracticumError(
            f"{sheet} has {len(items)} columns of answers{span}, "
            f"but there are {item_count} questions.",
            "Give each question one column, headed Q1, Q2 and so on, and each student one row.",
        )
    by_number = {item.number: at for at, item in enumerate(items)}
    ids = [item.question.id if item.question else "" for item in wanted]
    if all(name.isdecimal() and int(name) in by_number for name in ids):
        return {item.number: by_number[int(name)] for item, name in zip(wanted, ids, strict=True)}
    if len(items) == item_count:
        return {item.number: item.number - 1 for item in wanted}
    return {item.number: at for at, item in enumerate(wanted)}
