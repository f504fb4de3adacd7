"""What a question's real answers say is wrong with it."""

import math
from collections.abc import Iterator
from difflib import SequenceMatcher

from practicum.quiz.flaws.findings import Flaw, Priority, listed, some
from practicum.quiz.questions.model import Kind, Question
from practicum.quiz.questions.numbers import number_readings
from practicum.quiz.responses.intervals import fisher_z
from practicum.quiz.responses.results import ItemResult, OptionResult

MIN_STUDENTS = 10
"""With fewer, any pattern could be chance, so nothing is flagged."""
_STUDENTS_TO_TRY_EVERY_OPTION = 20


def likely_key(item: ItemResult) -> OptionResult | None:
    """A wrong answer that behaves as a key does, where the key does not."""
    students, key_r = item.shown, item.item_rest_r.value if item.item_rest_r else 0
    right = [option for option in item.options if option.is_right]
    if not right or students < MIN_STUDENTS or key_r >= 0.15:
        return None
    keyed, strongest = sum(o.count for o in right), sum(o.by_ability[-1] for o in right)

    def behaves_as_a_key(option: OptionResult) -> bool:
        r = option.rest_r or 0
        if option.share.value >= 0.75 and keyed <= 0.1 * students and r >= key_r:
            return True  # too few chose anything else for a correlation to show
        # A commoner choice than the key needs less proof.
        needed = 1.28 if option.count >= 1.5 * keyed else 2.33
        is_sure = fisher_z(r) * math.sqrt(students - 3) >= needed and r - key_r >= 0.1
        return is_sure and option.share.value >= 0.15 and option.by_ability[-1] > strongest

    rivals = [option for option in _wrong(item) if behaves_as_a_key(option)]
    return max(rivals, key=lambda option: option.by_ability[-1], default=None)


def _wrong(item: ItemResult) -> list[OptionResult]:
    return [option for option in item.options if option.credit is not None and not option.is_right]


def wrong_key(item: ItemResult, rival: OptionResult, correction: str = "--correct ") -> Flaw:
    """`correction` is what to type before the question's number."""
    typed = f"{item.number}={rival.label}"
    typed = typed if rival.label.isalnum() else f'"{typed}"'
    return Flaw(
        "wrong-key",
        Priority.HIGH,
        f"The key may be {rival.label}, not {item.key}. Of the strongest students, "
        f"{rival.by_ability[-1]:.0%} chose {rival.label} and "
        f"{sum(o.by_ability[-1] for o in item.options if o.is_right):.0%} chose {item.key}.",
        f"Check the key. If {rival.label} is right, mark again with "
        f"{correction}{typed}. If both can be defended, "
        f"accept both. If only {item.key} is right, teach this again.",
    )


def diagnose(item: ItemResult, wrong_keys: list[Flaw]) -> Iterator[Flaw]:
    yield from _near_misses(item)
    if wrong_keys:
        yield from wrong_keys
    elif item.shown >= MIN_STUDENTS:
        yield from _discrimination(item)
        yield from _difficulty(item)
        yield from _weak_part(item)


def _discrimination(item: ItemResult) -> Iterator[Flaw]:
    if (r := item.item_rest_r) is None:
        return
    weakest, *_, strongest = item.right_by_ability
    groups = f"{strongest:.0%} of the strongest got it right, and {weakest:.0%} of the weakest."
    if item.has_partial_credit:
        groups = (
            f"the strongest earned {strongest:.0%} of its points, and the weakest {weakest:.0%}."
        )
    if r.high < 0:
        yield Flaw(
            "reversed",
            Priority.HIGH,
            f"Stronger students do worse on it: {groups}",
            "Check the key, then look for a second defensible answer or a misleading word.",
        )
    elif r.value < 0.1 and r.high < 0.3 and item.p_correct.value < 0.9:
        yield Flaw(
            "weak-discrimination",
            Priority.MEDIUM,
            f"It hardly tells stronger students from weaker ones: {groups}",
            "Look for unclear wording, or for content that the rest of the quiz does not cover.",
        )


def _difficulty(item: ItemResult) -> Iterator[Flaw]:
    p, students = item.p_correct, item.shown
    if p.high < 0.35:
        top = max(_wrong(item), key=lambda option: option.count, default=None)
        lure = f"; {top.share.value:.0%} answered {top.label}" if top and top.count else ""
        yield Flaw(
            "very-hard",
            Priority.MEDIUM,
            f"Only {_success(item)}{lure}.",
            "If the question is fair, teach this again, starting from the commonest wrong answer.",
        )
    if item.blank >= max(3, students / 5):
        yield Flaw(
            "often-blank",
            Priority.MEDIUM,
            f"{item.blank / students:.0%} left it blank.",
            "Check that there was time to reach it, and that it displayed properly.",
        )
    if students < _STUDENTS_TO_TRY_EVERY_OPTION:
        return
    is_listed = not item.question or item.question.kind is Kind.CHOICE
    listed_options = [o for o in _wrong(item) if is_listed and o.option is not None]
    idle = [o for o in listed_options if not o.count or o.share.high < 0.02]
    if p.value >= 0.95:
        yield Flaw(
            "very-easy",
            Priority.LOW,
            f"{_success(item)}, so it says little about who knows more.",
            "Keep it as a warm-up or a check of essentials; otherwise make it harder.",
        )
    elif idle:
        who = "Almost nobody" if any(option.count for option in idle) else "Nobody"
        yield Flaw(
            "unused-option",
            Priority.LOW,
            f"{who} chose option {listed([option.label for option in idle], 'or')}.",
            "Put a mistake that students really make in its place, or drop it.",
        )


def _success(item: ItemResult) -> str:
    what = "of its points were earned" if item.has_partial_credit else "got it right"
    return f"{item.p_correct.value:.0%} {what}"


def _weak_part(item: ItemResult) -> Iterator[Flaw]:
    part = min(item.parts, key=lambda part: part.right.value, default=None)
    if part and part.right.high < 0.5 and part.wrong_share >= 0.5:
        yield Flaw(
            "weak-part",
            Priority.MEDIUM,
            f"Only {part.right.value:.0%} were right about '{part.text[:60]}'; "
            f"{part.wrong_share:.0%} had it as '{part.commonest_wrong[:60]}'.",
            "Check that part of the key. If it is right, teach this again.",
        )


def _near_misses(item: ItemResult) -> Iterator[Flaw]:
    """Typed answers that earned nothing, though the teacher might accept them."""
    question = item.question
    close = [
        f"'{a}' ({n})" for a, n in item.unlisted.items() if question and _is_close(a, question)
    ]
    if close:
        yield Flaw(
            "near-miss",
            Priority.MEDIUM,
            f"Marked wrong, but close to {item.key}: {some(close)}.",
            "If they should count, accept them in the key or widen the tolerance, and mark again.",
        )


def _is_close(answer: str, question: Question) -> bool:
    values = number_readings(answer)[:1]
    for at in question.right_options:
        accepted = question.options[at]
        bounds = question.ranges[at] if question.ranges else number_readings(accepted)[:1]
        if values and bounds:
            is_whole = question.ranges and all(v.is_integer() for v in (*values, *bounds))
            if not is_whole and any(math.isclose(values[0], b, rel_tol=0.02) for b in bounds):
                return True
        elif SequenceMatcher(None, answer.lower()[:100], accepted.lower()[:100]).ratio() >= 0.8:
            return True
    return False
