"""Flaws that only some kinds of question can have: in their credits, tolerances or pairs."""

import re
from collections import defaultdict
from collections.abc import Iterator

from practicum.quiz.flaws.findings import Flaw, Priority, listed
from practicum.quiz.questions.model import FULL, Kind, Question
from practicum.quiz.questions.numbers import parse_number
from practicum.quiz.questions.text import appearance, has_unknown_picture

_COUNTS = {"two": 2, "three": 3, "four": 4, "2": 2, "3": 3, "4": 4}
_ASKS_FOR = re.compile(
    rf"(?:^|[(\[.?:\n])\W{{0,8}}(?:choose|select|pick) "
    rf"(?:the )?\W{{0,4}}({'|'.join(_COUNTS)})\W{{0,4}}?"
    r"(?: (?:correct|best|right))?(?: answers| options| choices)?\W{0,4}?(?:[.)\]]|$)",
    re.IGNORECASE,
)
_ROUNDING = re.compile(
    r"round|decimal|significant|nearest|exact|digit|precis|d\.?p\b|s\.?f\b", re.I
)
_LONGEST_TYPED = 4


def kind_flaws(question: Question) -> Iterator[Flaw]:
    match question.kind:
        case Kind.CHOICE:
            yield from _stated_count(question)
            yield from _several_keys(question)
        case Kind.MULTI_SELECT:
            yield from _stated_count(question)
            yield from _ticks(question)
        case Kind.NUMERIC:
            yield from _tolerance(question)
        case Kind.SHORT_ANSWER:
            yield from _typed_words(question)
        case Kind.MATCHING:
            yield from _pairs(question)
        case Kind.BLANKS:
            own = {flaw.rule: (p, flaw) for p in question.parts[::-1] for flaw in kind_flaws(p)}
            for part, flaw in own.values():
                yield flaw._replace(message=f"{part.text[:60]}: {flaw.message}")


def _stated_count(question: Question) -> Iterator[Flaw]:
    if not (found := _ASKS_FOR.search(question.text)):
        return
    keys = len(question.right_options)
    # In "A, C and D", one option holds several answers.
    is_combined = keys == 1 and re.search(
        r"[,;&+]|\band\b", question.options[question.right_options[0]]
    )
    if not is_combined and (asked := _COUNTS[found[1].lower()]) != keys:
        yield Flaw(
            "count-mismatch",
            Priority.HIGH,
            f"It asks for {asked} answers, but the key has {keys}.",
            "Correct the key, or the number in the question.",
        )


def _several_keys(question: Question) -> Iterator[Flaw]:
    if not question.has_one_key:
        letters = [question.letters[at] for at in question.right_options]
        yield Flaw(
            "several-keys",
            Priority.LOW,
            f"Only one option can be chosen, and {listed(letters)} earn the same.",
            "If students should tick them all, make it a multi-select question.",
        )


def _ticks(question: Question) -> Iterator[Flaw]:
    credits, rule = question.credits, "tick-everything"
    if min(credits) > 0:
        fix = "Add a wrong option, so that ticking everything does not pay."
        yield Flaw(rule, Priority.MEDIUM, "Every option is right.", fix)
    elif sum(credits) >= FULL and not question.is_all_or_nothing:
        message = "Ticking every option earns full marks, since wrong ticks cost too little."
        yield Flaw(rule, Priority.HIGH, message, "Give each wrong option a negative grade.")
    if (best := sum(credit for credit in credits if credit > 0)) < FULL:
        message = f"The right options add up to only {best:.0%} of the points."
        yield Flaw("short-of-full-marks", Priority.HIGH, message, "Make them add up to 100%.")


def _tolerance(question: Question) -> Iterator[Flaw]:
    ranges = [question.ranges[at] for at in question.right_options]
    low, high = max(ranges, key=lambda pair: pair[1] - pair[0])
    is_long = len(f"{low:.12g}".partition(".")[2]) >= 3 and len(f"{low:.12g}".strip("-0.")) >= 4
    if low == high and is_long and len(ranges) == 1 and not _ROUNDING.search(question.text):
        yield Flaw(
            "no-tolerance",
            Priority.MEDIUM,
            f"Only exactly {question.key} is right, and the question does not say how to round.",
            "Add a tolerance, or say how many decimal places to give.",
        )
    elif "±" in question.key and low + high and high - low > abs(high + low) / 2:
        yield Flaw(
            "wide-tolerance",
            Priority.MEDIUM,
            f"Anything from {low:g} to {high:g} earns full marks.",
            "Check the tolerance: it is an amount, and not a percentage.",
        )


def _typed_words(question: Question) -> Iterator[Flaw]:
    right = [question.options[at] for at in question.right_options]
    if question.has_wildcards and any("*" in answer for answer in right):
        return
    if (words := min(len(answer.split()) for answer in right)) > _LONGEST_TYPED:
        yield Flaw(
            "long-typed-answer",
            Priority.MEDIUM,
            f"Students must type {words} words exactly as the key has them.",
            "Ask for a word or two, or list the other right wordings.",
        )
    elif len(right) == 1 and re.search(r"\d[./,]\d", right[0]) and parse_number(right[0]):
        yield Flaw(
            "number-as-text",
            Priority.MEDIUM,
            f"'{right[0]}' is compared as text, so the same number written another way is wrong.",
            "Make it a numeric question.",
        )
    elif (
        question.is_case_sensitive
        and len(right) == 1
        and re.fullmatch(r"[A-Z]?[a-z]{3,}", right[0])
    ):
        message = f"'{right[0].swapcase()[0]}{right[0][1:]}' is marked wrong, for its first letter."
        yield Flaw("case-sensitive", Priority.LOW, message, "Ignore case, unless you test it.")


def _pairs(question: Question) -> Iterator[Flaw]:
    answers: dict[str, set[str]] = defaultdict(set)
    for part in question.parts:
        if not has_unknown_picture(part.text):
            answers[appearance(part.text)].add(part.key)
    if twin := next((p for p in question.parts if len(answers[appearance(p.text)]) > 1), None):
        yield Flaw(
            "duplicate-prompts",
            Priority.HIGH,
            f"'{twin.text[:60]}' is there twice with different matches, so students must guess.",
            "Reword one of them.",
        )
    elif len({part.key for part in question.parts}) == len(question.parts) == len(question.options):
        yield Flaw(
            "no-spare-answer",
            Priority.LOW,
            "Each answer is used once, so the last match comes free.",
            "Add an answer that matches nothing.",
        )
