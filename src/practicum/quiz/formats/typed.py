"""Questions as people type them into rows or YAML: loose names, kinds and keys."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from practicum.quiz.formats.collector import SEVERAL_ANSWERS, Collector
from practicum.quiz.questions.model import LETTERS, InvalidValue
from practicum.quiz.questions.options import find_option, parse_options, strip_labels

TRUE_FALSE = ("True", "False")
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
}  # fmt: skip

_OTHER_KINDS = re.compile(
    r"essay|short|open|free|match|numeric|^(re ?)?order|fill|cloze|poll|draw|check ?box|upload"
    r"|multi(ple)? ?(answer|select|response)|select all|^(sa|ma|ms|mr|fib|wr)$"
)
_SEVERAL_KEYS = re.compile(r"[a-j\d](\s*([,;/&+| ]|and)\s*[a-j\d])+", re.IGNORECASE)
TRUTHS = {"true": 0, "t": 0, "false": 1, "f": 1}


class Draft(NamedTuple):
    line: int | None
    fields: dict[str, Any]
    """Under the names of `FIELD_NAMES`, plus `misconceptions`, `observed` and `key_index`."""
    fault: tuple[str, str] | None = None


def plain_name(name: str) -> str:
    """`Option_A`, `optionA` and `Option A (max 75 letters)` are all `option a`."""
    name = re.sub(r"(?<=\S) ?\([^()]*\)| - .*", "", " ".join(name[:200].split()))
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=[\d#])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", name.casefold()))


def collect_drafts(drafts: Sequence[Draft], found: Collector, *, first: int | None) -> None:
    """`first` is the number that keys give option A when the file does not show it."""
    choices = [_options(draft.fields) for draft in drafts]
    keys = [str(draft.fields.get("key", "")).strip() for draft in drafts]
    labels = _key_labels(keys, choices, first)
    for draft, key, options in zip(drafts, keys, choices, strict=True):
        fields = dict(draft.fields)
        text = fields.pop("text", "")
        if draft.fault:
            found.reject(draft.line, *draft.fault)
        elif text and (kind := _other_kind(fields, key, options)):
            found.skip(draft.line, kind, str(text), str(fields.get("id", "")))
        else:
            fields.pop("kind", None)
            given = fields.pop("options", None)
            index = fields.pop("key_index", None)
            try:
                position = _key_position(key, options, labels, first) if key else _index(index)
            except InvalidValue as error:
                found.reject(draft.line, error.message, error.fix)
            else:
                found.add(draft.line, text, options or given, key_index=position, **fields)


def _options(fields: dict[str, Any]) -> tuple[str, ...]:
    if not fields.get("options") and str(fields.get("key")).strip().casefold() in TRUTHS:
        return TRUE_FALSE
    try:
        return strip_labels(parse_options(fields.get("options")))
    except InvalidValue:
        return ()  # reported when the question is made


def _other_kind(fields: dict[str, Any], key: str, options: tuple[str, ...]) -> str:
    kind = plain_name(str(fields.get("kind", "")))
    if _OTHER_KINDS.search(kind):
        return kind
    if not options and not fields.get("options"):
        has_letter_key = len(key) == 1 and key.upper() in LETTERS
        return "" if has_letter_key else "short answer" if key else "no options"
    several = isinstance(fields.get("key"), list) or _SEVERAL_KEYS.fullmatch(key[:50])
    return SEVERAL_ANSWERS if several and _named_option(key, options) is None else ""


def _named_option(key: str, options: Sequence[str]) -> int | None:
    try:
        return find_option(key, options) if options else None
    except InvalidValue:
        return None


def _key_labels(keys: list[str], choices: list[tuple[str, ...]], first: int | None) -> str | None:
    """How the file's keys name options A, B, C: by letter, by number or ("") by their text.

    A key of 2 among the options 4, 3, 2, 1 can only be read by the habit of the other rows.
    """
    habits: Counter[str] = Counter()
    for key, options in zip(keys, choices, strict=True):
        if not key or not options or options == TRUE_FALSE:
            continue
        is_label = len(key) == 1 and key.upper() in f"{LETTERS[: len(options)]}0123456789"
        if key.casefold() in map(str.casefold, options):
            habits["text"] += not is_label or (key.isdigit() and int(key) > len(options))
        elif is_label and key.isdigit():
            habits["number"] += 1
            habits["zero"] += key == "0"
            habits["last"] += int(key) == len(options)
        elif is_label:
            habits["letter"] += 1
    match sorted(habit for habit in ("letter", "number", "text") if habits[habit]):
        case ["letter"] if habits["letter"] >= 3:
            return LETTERS
        case ["text"]:
            return ""
        case ["number"] if habits["zero"] and not habits["last"]:
            return "0123456789"
        case ["number"] if not habits["zero"] and (habits["last"] or first == 1):
            return "123456789"
    return None


def _index(given: object) -> int | None:
    if given is not None and not re.fullmatch("[0-9]", str(given)):
        raise InvalidValue(f"The key's index is {given!r}.", "Count the options from 0.")
    return None if given is None else int(str(given))


def _key_position(
    key: str, options: tuple[str, ...], labels: str | None, first: int | None
) -> int | None:
    """None leaves the key to `make_question`, which reads letters and text."""
    if len(key) != 1 or not options:
        return None
    if labels and key.upper() in labels:
        return labels.index(key.upper())
    if labels is None and first == 1 and key in options and key in "123456789"[: len(options)]:
        by_text, by_number = options.index(key), int(key) - 1
        if by_text != by_number:
            message = f"The key '{key}' could mean {LETTERS[by_number]} or {LETTERS[by_text]}."
            raise InvalidValue(message, "Give the option's letter.")
    return None
