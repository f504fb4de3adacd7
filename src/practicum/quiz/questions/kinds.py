"""Making a valid question of each kind from what a file says. A fault is an `InvalidValue`."""

from collections.abc import Sequence
from dataclasses import replace

from practicum.quiz.questions.make import parse_stem, refuse_too_long
from practicum.quiz.questions.model import LETTERS, InvalidValue, Kind, Question
from practicum.quiz.questions.numbers import Accepted, parse_accepted
from practicum.quiz.questions.options import parse_options
from practicum.quiz.questions.text import appearance

Credited = Sequence[tuple[str, float]]
"""Options or answers, each with the share of the points that it earns."""

TRUE_FALSE = ("True", "False")
MAX_PARTS = 200


def choice(text: str, options: Credited) -> Question:
    """One option is chosen. The key is the first of those that earn the most."""
    stem, texts, credits = _listed(text, options)
    key = LETTERS[credits.index(max(credits))]
    is_plain = max(credits) == 1 and credits.count(0) == len(credits) - 1
    return Question("", stem, texts, key, credits=() if is_plain else credits)


def true_false(text: str, is_true: bool) -> Question:
    return Question("", parse_stem(text), TRUE_FALSE, "A" if is_true else "B")


def multi_select(text: str, options: Credited) -> Question:
    """The credits of the ticked options add up, to between nothing and full marks."""
    stem, texts, credits = _listed(text, options)
    key = ", ".join(letter for letter, credit in zip(LETTERS, credits, strict=False) if credit > 0)
    return Question("", stem, texts, key, kind=Kind.MULTI_SELECT, credits=credits)


def ticked(text: str, options: Credited) -> Question:
    """A multi-select marked as Canvas does it: each wrong tick cancels a right one."""
    share = 1 / max(1, sum(credit > 0 for _, credit in options))
    return multi_select(text, [(o, share if credit > 0 else -share) for o, credit in options])


def choice_or_ticked(text: str, options: Credited) -> Question:
    return (ticked if sum(credit > 0 for _, credit in options) > 1 else choice)(text, options)


def short_answer(
    text: str, answers: Credited, *, case: bool = False, wildcards: bool = False
) -> Question:
    typed = _typed(text, [(answer.strip(), c) for answer, c in answers if answer.strip()])
    return replace(typed, is_case_sensitive=case, has_wildcards=wildcards)


def numeric(text: str, answers: Sequence[tuple[Accepted | None, float]]) -> Question:
    """None is an answer that could not be read as a number."""
    if any(answer is None and credit > 0 for answer, credit in answers):
        fix = "Write it like 3.14, or with a tolerance as the format has it."
        raise InvalidValue("The answer of this numeric question is not a number.", fix, "key")
    read = [(answer, credit) for answer, credit in answers if answer]
    typed = _typed(text, [(answer.text, credit) for answer, credit in read])
    ranges = tuple((answer.low, answer.high) for answer, _ in read)
    return replace(typed, kind=Kind.NUMERIC, ranges=ranges)


def numeric_or_short(text: str, answers: Sequence[str]) -> Question:
    numbers = [parse_accepted(answer) for answer in answers]
    if answers and all(numbers):
        return numeric(text, [(number, 1) for number in numbers])
    return short_answer(text, [(answer, 1) for answer in answers])


def calculated(text: str, formulas: Sequence[str]) -> Question:
    return replace(_typed(text, [(formula, 1) for formula in formulas]), kind=Kind.CALCULATED)


def matching(text: str, pairs: Sequence[tuple[str, str]]) -> Question:
    """A pair with no prompt gives a spare answer."""
    asked = [(prompt.strip(), answer.strip()) for prompt, answer in pairs if prompt.strip()]
    if unanswered := [prompt for prompt, answer in asked if not answer]:
        raise InvalidValue(f"'{unanswered[0][:60]}' has no match.", "Add it.", "options")
    # Sorted, since the file's own order gives the answers away.
    answers = {appearance(a.strip()): a.strip() for _, a in pairs if a.strip()}
    shapes = sorted(answers, key=lambda shape: (answers[shape].casefold(), shape))
    options = parse_options([answers[shape] for shape in shapes])
    parts = [
        Question("", prompt, options, LETTERS[shapes.index(appearance(answer))], has_order=False)
        for prompt, answer in asked
    ]
    whole = with_parts(text or "Match each with its answer.", parts, Kind.MATCHING)
    return replace(whole, options=options)


def ordering(text: str, items: Sequence[str]) -> Question:
    places = [(f"Place {number}", item) for number, item in enumerate(items, 1)]
    return replace(matching(text, places), kind=Kind.ORDERING)


def with_parts(text: str, parts: Sequence[Question], kind: Kind = Kind.BLANKS) -> Question:
    """Each part's text is its prompt, or a name such as `Blank 1`."""
    stem = parse_stem(text)
    if not 0 < len(parts) <= MAX_PARTS:
        raise InvalidValue(f"The question has {len(parts)} parts.", f"Give 1 to {MAX_PARTS}.")
    refuse_too_long(stem, [part.text for part in parts])
    if kind is Kind.BLANKS and len(parts) == 1:
        return replace(parts[0], text=stem, points=None)
    key = "; ".join(map(right_answer, parts))
    return Question("", stem, (), key, kind=kind, parts=tuple(parts))


def right_answer(question: Question) -> str:
    """In words, where the key would be a letter."""
    if question.has_one_key:
        return question.options[question.key_index]
    if question.kind in (Kind.CHOICE, Kind.MULTI_SELECT):
        return ", ".join(question.options[at] for at in question.right_options)
    return question.key


def _listed(text: str, options: Credited) -> tuple[str, tuple[str, ...], tuple[float, ...]]:
    stem = parse_stem(text)
    options = list(options)
    while options and not options[-1][0].strip() and options[-1][1] <= 0:
        options.pop()  # an LMS's form has spare boxes
    texts = parse_options([option for option, _ in options])
    refuse_too_long(stem, texts)
    credits = tuple(float(credit) for _, credit in options)
    if not max(credits) > 0:
        raise InvalidValue("No option is marked as right.", "Mark the right one.", "key")
    return stem, texts, credits


def _typed(text: str, answers: Credited) -> Question:
    stem, best = parse_stem(text), max((credit for _, credit in answers), default=0)
    if not best > 0:
        raise InvalidValue("No answer is marked as right.", "Give the right one.", "key")
    texts, credits = zip(*answers, strict=True)
    refuse_too_long(stem, texts)
    key = texts[credits.index(best)]
    return Question("", stem, texts, key, kind=Kind.SHORT_ANSWER, credits=credits)
