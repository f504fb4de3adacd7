"""A question's options as people type them, and the ways of naming one."""

import re
from collections.abc import Mapping, Sequence

from practicum.quiz.questions.model import LETTERS, InvalidValue
from practicum.support.errors import did_you_mean

_LETTER = re.compile(r"(?:(?:option|choice|answer):?\s+)?[(\[]?([a-z])[)\].:]?", re.IGNORECASE)
_LABELLED = re.compile(
    r"[(\[]?([a-z])(?:[)\]]|[.:]\s|\s[-–]\s)\s*(\S.*)", re.IGNORECASE | re.DOTALL
)
_RUN_OF_LETTERS = re.compile(r"[A-Z]{2,10}")
_SEVERAL_LABELS = re.compile(r"[a-z\d](?:(?:[\s,;/&+|]|and)+[a-z\d])+", re.IGNORECASE)


def parse_options(options: object) -> tuple[str, ...]:
    if isinstance(options, Mapping):
        by_letter = {str(name).strip().upper(): value for name, value in options.items()}
        if sorted(by_letter) != list(LETTERS[: len(options)]):
            fix = "Name the options A, B, C and so on, or give them as a list."
            raise InvalidValue("The options' letters have a gap or a repeat.", fix, "options")
        options = [by_letter[letter] for letter in sorted(by_letter)]
    if not isinstance(options, list | tuple) or not options:
        raise InvalidValue("The question has no list of options.", "Give 2 to 26.", "options")
    if not 2 <= len(options) <= len(LETTERS):
        count = f"{len(options)} option{'s' * (len(options) > 1)}"
        raise InvalidValue(f"The question has {count}.", "Give 2 to 26.", "options")
    choices = tuple(as_text(option, "options") for option in options)
    if "" in choices:
        message = f"Option {LETTERS[choices.index('')]} is empty."
        raise InvalidValue(message, "Fill it in or remove it.", "options")
    return choices


def strip_labels(options: Sequence[str]) -> tuple[str, ...]:
    """Options without their `A)`, `B)` labels, if every one has the label of its position."""
    found = [_LABELLED.fullmatch(option) for option in options]
    bare = [m[2] for m, at in zip(found, LETTERS, strict=False) if m and m[1].upper() == at]
    return tuple(bare if len(bare) == len(options) else options)


def find_option(value: object, options: Sequence[str], what: str = "option") -> int:
    """The position of the option that `value` names: `b`, `"B "`, `B) 270` or `270`."""
    given = as_text(value, what)
    letters = LETTERS[: len(options)]
    if not given:
        raise InvalidValue(f"The {what} is missing.", f"Give a letter, A to {letters[-1]}.", what)
    bare = strip_labels(options)
    found = set(_with_text(given, bare) or _with_text(given, options))
    if (letter := _LETTER.fullmatch(given)) and letter[1].upper() in letters:
        found.add(letters.index(letter[1].upper()))
    elif (both := _LABELLED.fullmatch(given)) and both[1].upper() in letters:
        found |= {letters.index(both[1].upper())} & set(_with_text(both[2], bare))
    elif given.upper() in ("T", "F") and {o.casefold() for o in bare} == {"true", "false"}:
        found = {at for at, option in enumerate(bare) if option[0].upper() == given.upper()}
    if len(found) == 1:
        return found.pop()
    if found:
        either = " or ".join(letters[at] for at in sorted(found))
        message = f"The {what} '{given}' could mean {either}."
        example = f"{letters[min(found)]}) {bare[min(found)]}"
        raise InvalidValue(message, f"Give the letter and the text, as in '{example}'.", what)
    hint = did_you_mean(given[:200], bare)
    fix = f"Give a letter, A to {letters[-1]}, or an option's text. {hint}".strip()
    raise InvalidValue(f"The {what} '{given}' is not one of the options.", fix, what)


def find_options(value: object, options: Sequence[str], labels: str | None = None) -> list[int]:
    """The positions that a list names, or a text such as `A, C`, `AC` or `Iron; Zinc`.

    `labels` are the digits or letters by which the file names options A, B, C, if that is known.
    """
    if isinstance(value, list | tuple):
        names = [as_text(name, "key") for name in value]
    elif _RUN_OF_LETTERS.fullmatch(given := as_text(value, "key")):
        names = list(given) if set(given) <= set(LETTERS[: len(options)]) else [given]
    else:
        marks = r"[;|\n]" if re.search(r"[;|\n]", given) else r",|\band\b|&"
        marks = r"[\s,;/&+|]|and" if _SEVERAL_LABELS.fullmatch(given[:100]) else marks
        names = [name.strip() for name in re.split(marks, given) if name.strip()]
    is_text = all(name in options for name in names)
    if not (labels and labels.isdigit()) and not is_text:
        labels = "123456789" if "".join(names).isdigit() else LETTERS
    if len(names) > 1 and labels and all(len(n) == 1 and n.upper() in labels for n in names):
        positions = [labels.index(name.upper()) for name in names]
        if max(positions) < len(options):
            return positions
    return [find_option(name, options, "key") for name in names]


def as_text(value: object, field: str) -> str:
    if isinstance(value, Mapping | list | tuple | set):
        fix = "Put it in quotes if it holds a colon or brackets."
        raise InvalidValue(f"'{field}' holds a list or a mapping where text belongs.", fix, field)
    return "" if value is None else (value if isinstance(value, str) else str(value)).strip()


def _with_text(given: str, options: Sequence[str]) -> list[int]:
    """Exact matches come first, since `CO` and `Co` may both be options."""
    exact = [at for at, option in enumerate(options) if option == given]
    loose = given.casefold().split()
    return exact or [at for at, option in enumerate(options) if option.casefold().split() == loose]
