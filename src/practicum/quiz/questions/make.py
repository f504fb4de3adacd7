"""Making a valid single-answer question, and the author's notes on any kind, from loose values."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from practicum.quiz.questions.model import (
    LETTERS,
    InvalidValue,
    Observed,
    Place,
    Question,
    parse_grade,
)
from practicum.quiz.questions.options import as_text, find_option, parse_options
from practicum.support.errors import did_you_mean

MAX_CHARACTERS = 50_000
KEY_FIELDS = ("key", "correct_answer", "answer")
DIFFICULTIES = {"very easy": 0.08, "easy": 0.18, "medium": 0.4, "hard": 0.62, "very hard": 0.76}

_SYNONYMS = {"moderate": "medium", "average": "medium", "difficult": "hard"}
_SHARE = re.compile(r"(\d{1,3}(?:\.\d+)?)\s*%\s*(right|correct|wrong|incorrect)")


def make_question(
    text: object,
    options: object,
    key: object = None,
    *,
    key_index: int | None = None,
    id: object = "",
    subject: object = None,
    grade: object = None,
    difficulty: object = None,
    misconceptions: object = None,
    observed: object = None,
    place: Place | None = None,
    has_order: bool = True,
) -> Question:
    """A valid question from values as people type them, or `InvalidValue`.

    `options` is a list, or a mapping from letters. `key` is a letter, an option's text or both
    (`B) 270`); a reader that knows the position passes `key_index` instead. `misconceptions` is a
    list with one entry per option, or a mapping keyed as `key` is. `observed` is an `Observed`, or
    a mapping with `rates` (shares or counts) and optionally `sample_size` and `grade`.
    """
    stem = parse_stem(text)
    choices = parse_options(options)
    refuse_too_long(stem, choices)
    right = find_option(key, choices, "key") if key_index is None else key_index
    if not 0 <= right < len(choices):
        message = f"The key is option {right + 1}, but there are {len(choices)} options."
        raise InvalidValue(message, "Correct the key.", "key")
    level = None if _blank(grade) else parse_grade(grade)
    return Question(
        id=as_text(id, "id"),
        text=stem,
        options=choices,
        key=LETTERS[right],
        subject=as_text(subject, "subject") or None,
        grade=level,
        difficulty=None if _blank(difficulty) else parse_difficulty(difficulty),
        misconceptions=parse_misconceptions(misconceptions, choices, [right]),
        observed=None if observed is None else _observed(observed, choices, level),
        place=place,
        has_order=has_order,
    )


def parse_stem(text: object) -> str:
    if not (stem := as_text(text, "text")):
        raise InvalidValue("The question has no text.", "Add it as 'text'.", "text")
    return stem


def refuse_too_long(stem: str, options: Sequence[str]) -> None:
    if len(stem) + sum(map(len, options)) > MAX_CHARACTERS:
        message = f"The question is longer than the limit of {MAX_CHARACTERS:,} characters."
        raise InvalidValue(message, "Shorten it.", "text")


def question_from_mapping(
    fields: Mapping[str, Any],
    key: object = None,
    *,
    key_index: int | None = None,
    id: str = "",
    place: Place | None = None,
) -> Question:
    """`make_question` for a dict. `key` overrides the dict's own, and `id` is a default."""

    def first(*names: str) -> Any:
        return next((fields[name] for name in names if fields.get(name) is not None), None)

    observed = fields.get("observed")
    if observed is None and fields.get("option_rates") is not None:
        observed = {"rates": fields["option_rates"], "sample_size": fields.get("n")}
    return make_question(
        first("text", "question"),
        first("options", "choices"),
        first(*KEY_FIELDS) if key is None else key,
        key_index=key_index,
        id=id if _blank(fields.get("id")) else fields["id"],
        subject=fields.get("subject"),
        grade=fields.get("grade"),
        difficulty=fields.get("difficulty"),
        misconceptions=fields.get("misconceptions"),
        observed=observed,
        place=place,
    )


def _blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def parse_difficulty(value: object) -> float:
    word = " ".join(str(value).casefold().replace("_", " ").replace("-", " ").split())
    if (word := _SYNONYMS.get(word, word)) in DIFFICULTIES:
        return DIFFICULTIES[word]
    if (share := _SHARE.fullmatch(str(value).strip().casefold())) and float(share[1]) <= 100:
        part = float(share[1]) / 100
        return round(1 - part if share[2] in ("right", "correct") else part, 6)
    # A bare number is refused: 0.9 is "easy" to a psychometrician and "hard" to everyone else.
    fix = f"Write {', '.join(DIFFICULTIES)}, or a share such as '70% right'."
    message = f"Difficulty {value!r} does not say how many get the question right."
    hint = did_you_mean(word[:50], DIFFICULTIES)
    raise InvalidValue(message, f"{fix} {hint}".strip(), "difficulty")


def _per_option(values: object, options: Sequence[str], field: str) -> list[object]:
    if isinstance(values, Mapping):
        spread: list[object] = [None] * len(options)
        for name, value in values.items():
            try:
                spread[find_option(name, options)] = value
            except InvalidValue as error:
                raise InvalidValue(f"In '{field}': {error.message}", error.fix, field) from None
        return spread
    if isinstance(values, list | tuple) and len(values) == len(options):
        return list(values)
    fix = f"Give {len(options)} entries, or name the options, as in 'B: ...'."
    raise InvalidValue(f"'{field}' does not have one entry per option.", fix, field)


def parse_misconceptions(
    notes: object, options: Sequence[str], right: Sequence[int]
) -> tuple[str | None, ...]:
    if not notes:
        return (None,) * len(options)
    texts = [as_text(n, "misconceptions") for n in _per_option(notes, options, "misconceptions")]
    return tuple(None if at in right else text or None for at, text in enumerate(texts))


def _observed(record: object, options: Sequence[str], grade: int | None) -> Observed:
    if isinstance(record, Observed):
        record = vars(record)
    if not isinstance(record, Mapping):
        record = {"rates": record}
    fix = "Give each option's share or count as a number, and sample_size as a whole number."
    try:
        given = _per_option(record.get("rates"), options, "observed")
        rates = [float(str(rate or 0).rstrip("% ")) for rate in given]
        size = None if _blank(record.get("sample_size")) else int(str(record["sample_size"]))
    except InvalidValue:
        raise
    except ValueError:
        raise InvalidValue("The observed answers are not numbers.", fix, "observed") from None
    if min(rates) < 0 or not 0 < sum(rates) < math.inf or (size is not None and size < 1):
        raise InvalidValue("The observed answers are negative or all zero.", fix, "observed")
    level = grade if _blank(record.get("grade")) else parse_grade(record["grade"])
    return Observed(tuple(rate / sum(rates) for rate in rates), size, level)
