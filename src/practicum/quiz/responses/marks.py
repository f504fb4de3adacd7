"""Answer sheets that hold what each answer earned, in place of the choice."""

from collections.abc import Collection, Sequence

from practicum.quiz.formats.typed import TRUTHS
from practicum.quiz.questions.model import LETTERS
from practicum.quiz.responses.choices import BLANK, BLANKS, Scheme, canonical
from practicum.quiz.responses.layout import Wanted
from practicum.support.errors import PracticumError

_MARKS = {"0": 0, "1": 1}


def holds_marks(columns: Sequence[Collection[str]], wanted: Sequence[Wanted]) -> bool:
    """Whether the sheet has 1 for right and 0 for wrong. Other points are refused."""
    values = {canonical(cell) for column in columns for cell in column} - BLANKS
    keys = {canonical(item.key) for item in wanted}
    if "0" in keys:
        return False
    if values != _MARKS.keys():
        _refuse_points(values, wanted)
        return False
    if all(len(i.question.options) == 2 if i.question else keys <= TRUTHS.keys() for i in wanted):
        message = "The sheet holds only 0 and 1, which could be marks or choices."
        raise PracticumError(message, "Write choices as letters, or for marks give --key 1,1,1,...")
    return True


def marks_scheme(column: Collection[str]) -> Scheme:
    return Scheme((), (), 1, {cell: _MARKS.get(canonical(cell), BLANK) for cell in column})


def _refuse_points(values: set[str], wanted: Sequence[Wanted]) -> None:
    """Read as choices, 0 and 2 or only ticks would give a believable and wrong analysis."""
    could_be_points = values == {"1"} or ("0" in values and len(values) <= 3)
    if not could_be_points or not all(value.replace(".", "").isdecimal() for value in values):
        return
    if any(values.isdisjoint(_spellings_of_key(item)) for item in wanted):
        raise PracticumError(
            f"The sheet holds only {', '.join(sorted(values))}: points, it seems, not choices.",
            "Give the options that students chose, or 1 for right and 0 for wrong.",
        )


def _spellings_of_key(item: Wanted) -> set[str]:
    text = item.question.options[item.question.key_index] if item.question else item.key
    numbers = {str(at) for at, letter in enumerate(LETTERS, 1) if letter == item.key.upper()}
    return {canonical(text), *numbers}
