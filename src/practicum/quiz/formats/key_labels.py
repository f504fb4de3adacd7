"""Whether a file's keys name options by letter, by number or by their text."""

import re
from collections import Counter

from practicum.quiz.questions.kinds import TRUE_FALSE
from practicum.quiz.questions.model import LETTERS, InvalidValue


def key_labels(keys: list[str], choices: list[tuple[str, ...]], first: int | None) -> str | None:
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


def key_index(given: object) -> int | None:
    if given is not None and not re.fullmatch("[0-9]", str(given)):
        raise InvalidValue(f"The key's index is {given!r}.", "Count the options from 0.")
    return None if given is None else int(str(given))


def key_position(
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
