"""Questions as people type them into rows or YAML: loose names, kinds and keys."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple
from unicodedata import normalize

from practicum.quiz.formats.collector import Collector, Item, Unmarked
from practicum.quiz.formats.key_labels import key_index, key_labels, key_position
from practicum.quiz.formats.languages import in_english
from practicum.quiz.questions import kinds
from practicum.quiz.questions.kinds import TRUE_FALSE
from practicum.quiz.questions.make import make_question, parse_difficulty, parse_misconceptions
from practicum.quiz.questions.model import (
    USUAL_LETTERS,
    InvalidValue,
    Kind,
    Question,
    parse_grade,
)
from practicum.quiz.questions.numbers import parse_accepted, parse_number
from practicum.quiz.questions.options import (
    as_text,
    find_option,
    find_options,
    parse_options,
    strip_labels,
)

FIELD_NAMES = {
    "text": ("question text", "text", "stem", "question stem", "prompt", "question", "questions",
             "item text", "statement", "item", "q"),
    "options": ("options", "choices", "answers", "answer choices", "answer options"),
    "key": ("key", "answer key", "correct answer", "correct option", "correct choice", "correct",
            "correct letter", "right answer", "right option", "right choice", "correct answers",
            "correct response", "correct ans", "answer", "ans", "solution"),
    "id": ("id", "question id", "item id", "qid", "no", "number", "question number", "question no",
           "#", "q #", "question #", "item #", "name", "title", "question name", "item", "q"),
    "kind": ("type", "question type", "kind"),
    "subject": ("subject", "topic", "category"),
    "grade": ("grade", "grade level", "year level"),
    "difficulty": ("difficulty", "difficulty level", "level of difficulty"),
    "points": ("points", "marks", "points possible", "point value"),
    "tolerance": ("tolerance", "margin", "margin of error"),
    "shuffle": ("shuffle", "shuffle answers", "shuffle options"),
}  # fmt: skip

_UNMARKED = re.compile(r"essay|poll|draw|upload|long|paragraph|^wr$")
_KINDS = {
    Kind.MULTI_SELECT: re.compile(
        r"check ?box|multi(ple)? ?(answer|select|response)|select all|^(ma|ms|mr)$"
    ),
    Kind.NUMERIC: re.compile(r"numer|^num(ber)?$"),
    Kind.SHORT_ANSWER: re.compile(r"short|open|free|fill|cloze|^(sa|fib|text)$"),
    Kind.MATCHING: re.compile(r"match|^mat$"),
    Kind.ORDERING: re.compile(r"^(re ?)?order|^ord$|sequenc"),
}
_PAIR = re.compile(r"\s*(?:[-=]>|→)\s*|(?:^|\s+)=\s+|\s*\|\s*")
TRUTHS = {"true": 0, "t": 0, "false": 1, "f": 1}


class Draft(NamedTuple):
    line: int | None
    fields: dict[str, Any]
    """Under the names of `FIELD_NAMES`, and any notes or other keys that a reader adds."""
    fault: tuple[str, str] | None = None


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """`Option_A`, `optionA`, `Opción A` and `Option A (max 75 letters)` are all `option a`."""
    name = re.sub(r"(?<=\S) ?\([^()]*\)| - .*", "", " ".join(name[:200].split()))
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=[\d#])", " ", name)
    return in_english(" ".join(re.findall(r"[^\W_]+|#", normalize("NFC", name).casefold())))


def collect_drafts(drafts: Sequence[Draft], found: Collector, *, first: int | None) -> None:
    """`first` is the number that keys give option A when the file does not show it."""
    choices = [_options(draft.fields) for draft in drafts]
    keys = [str(draft.fields.get("key", "")).strip() for draft in drafts]
    labels = key_labels(keys, choices, first)
    for draft, options in zip(drafts, choices, strict=True):
        if draft.fault:
            found.reject(draft.line, *draft.fault)
            continue
        read = partial(_item, draft.fields, options, labels, first)
        name = given.strip() if isinstance(given := draft.fields.get("id"), str) else ""
        found.take(draft.line, read, name, **_notes(draft, found))


def parse_pairs(lines: Sequence[str]) -> list[tuple[str, str]] | None:
    """Lines such as `France -> Paris`. None unless every line is one."""
    pairs = [_PAIR.split(line, maxsplit=1) for line in lines]
    return [(a, b) for a, b in pairs] if pairs and all(len(p) == 2 for p in pairs) else None


def _options(fields: dict[str, Any]) -> tuple[str, ...]:
    if not fields.get("options") and str(fields.get("key")).strip().casefold() in TRUTHS:
        return TRUE_FALSE
    try:
        return strip_labels(parse_options(fields.get("options")))
    except InvalidValue:
        return ()  # reported when the question is made


def _points(given: object) -> float:
    if (points := parse_number(str(given))) is None or points < 0:
        raise InvalidValue(f"The points are {given!r}.", "Give a number, such as 2.")
    return points


_NOTES: dict[str, Callable[[Any], object]] = {
    "grade": parse_grade,
    "difficulty": parse_difficulty,
    "points": _points,
    "subject": partial(as_text, field="subject"),
}


def _notes(draft: Draft, found: Collector) -> dict[str, Any]:
    """Banks give these on many scales, and the question is sound without them."""
    shuffle = str(draft.fields.get("shuffle")).casefold()
    notes: dict[str, Any] = {"is_shuffled": shuffle in ("true", "yes", "y", "1")}
    for field, parse in _NOTES.items():
        if (given := draft.fields.get(field)) is not None and str(given).strip():
            try:
                notes[field] = parse(given)
            except InvalidValue as error:
                message = f"{error.message} The question is used without it."
                found.report(draft.line, message, error.fix)
    return notes


@lru_cache(maxsize=64)
def _kind(given: str) -> tuple[str, Kind | None]:
    named = plain_name(given)
    return named, next((kind for kind, names in _KINDS.items() if names.search(named)), None)


def _item(
    fields: dict[str, Any], options: tuple[str, ...], labels: str | None, first: int | None
) -> Item:
    text, key = as_text(fields.get("text"), "text"), fields.get("key", "")
    named, kind = _kind(str(fields.get("kind", "")))
    if text and _UNMARKED.search(named):
        return Unmarked(named, text)
    if kind is Kind.MATCHING or "pairs" in fields:
        return kinds.matching(text, _pairs(fields))
    if kind is Kind.ORDERING:
        order = find_options(key, options, labels) if key else range(len(options))
        return kinds.ordering(text, [options[at] for at in order])
    is_letter = kind is None and str(key).strip().upper() in set(USUAL_LETTERS)
    if not (options or fields.get("options") or is_letter):
        return _typed(text, fields, kind) if key or not text else Unmarked("no options", text)
    if kind in (Kind.NUMERIC, Kind.SHORT_ANSWER) and not key:
        return _typed(text, fields | {"key": fields.get("options")}, kind)
    if (several := _several_keys(text, fields, options, kind, labels)) is not None:
        return several
    position = key_position(str(key).strip(), options, labels, first) if key else None
    return make_question(
        text,
        options or fields.get("options"),
        key,
        key_index=position if key else key_index(fields.get("key_index")),
        misconceptions=fields.get("misconceptions"),
        observed=fields.get("observed"),
        has_order=fields.get("has_order", True),
    )


def _several_keys(
    text: str,
    fields: dict[str, Any],
    options: tuple[str, ...],
    kind: Kind | None,
    labels: str | None,
) -> Question | None:
    key, is_multi = fields.get("key"), kind is Kind.MULTI_SELECT
    right = fields.get("any_of")
    if right and options and max(right) >= len(options):
        message = f"The key is option {max(right) + 1}, but there are {len(options)} options."
        raise InvalidValue(message, "Correct the key.", "key")
    if not right and key and options and (is_multi or not _names_one(key, options)):
        right = find_options(key, options, labels)
        is_multi = is_multi or len(right) > 1
    if not (right and options and (is_multi or "any_of" in fields)):
        return None
    credited = [(option, float(at in right)) for at, option in enumerate(options)]
    notes = parse_misconceptions(fields.get("misconceptions"), options, right)
    question = (kinds.ticked if is_multi else kinds.choice)(text, credited)
    return replace(question, misconceptions=notes)


def _names_one(key: object, options: Sequence[str]) -> bool:
    if isinstance(key, str) and len(key.strip()) < 2:
        return True
    try:
        find_option(key, options)
    except InvalidValue:
        return False
    return True


def _pairs(fields: dict[str, Any]) -> list[tuple[str, str]]:
    given = fields.get("pairs") or fields.get("options") or fields.get("key") or []
    if isinstance(given, Mapping):
        return [(prompt, as_text(answer, "pairs")) for prompt, answer in given.items()]
    lines = re.split(r"[;\n]", given) if isinstance(given, str) else given
    if (pairs := parse_pairs([as_text(line, "pairs") for line in lines if line])) is None:
        raise InvalidValue("The pairs cannot be read.", "Write each like 'France -> Paris'.")
    return pairs


def _typed(text: str, fields: dict[str, Any], kind: Kind | None) -> Question:
    """Its misconceptions are keyed by the wrong answers that they lead to."""
    key, margin = fields.get("key") or [], fields.get("tolerance")
    listed = re.split(r"\s*[|\n]\s*", key) if isinstance(key, str) else key
    right = [as_text(answer, "key") + f" ± {margin}" * bool(margin) for answer in listed]
    notes = given if isinstance(given := fields.get("misconceptions"), Mapping) else {}
    answers = [*((answer, 1.0) for answer in right), *((wrong, 0.0) for wrong in notes)]
    if kind is Kind.NUMERIC or margin or (kind is None and all(map(parse_accepted, right))):
        question = kinds.numeric(text, [(parse_accepted(a), credit) for a, credit in answers])
    else:
        question = kinds.short_answer(text, answers)
    why = (as_text(notes.get(option), "misconceptions") for option in question.options)
    return replace(question, misconceptions=tuple(note or None for note in why))
