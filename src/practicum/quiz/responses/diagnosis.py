"""What a question's real answers say is wrong with it."""

import math
from collections.abc import Iterator

from practicum.quiz.flaws.findings import Flaw, Priority, listed
from practicum.quiz.responses.intervals import fisher_z
from practicum.quiz.responses.results import ItemResult, OptionResult

MIN_STUDENTS = 10
"""With fewer, any pattern could be chance, so nothing is flagged."""
_STUDENTS_TO_TRY_EVERY_OPTION = 20


def likely_key(item: ItemResult, students: int) -> OptionResult | None:
    """A wrong option that behaves as a key does, where the key does not."""
    key = next((option for option in item.options if option.label == item.key), None)
    if key is None or students < MIN_STUDENTS or (key.rest_r or 0) >= 0.15:
        return None

    def behaves_as_a_key(option: OptionResult) -> bool:
        r, key_r = option.rest_r or 0, key.rest_r or 0
        if option.share.value >= 0.75 and key.share.value <= 0.1 and r >= key_r:
            return True  # too few chose anything else for a correlation to show
        # A commoner choice than the key needs less proof.
        needed = 1.28 if option.count >= 1.5 * key.count else 2.33
        is_sure = fisher_z(r) * math.sqrt(students - 3) >= needed and r - key_r >= 0.1
        return is_sure and option.share.value >= 0.15 and option.by_ability[-1] > key.by_ability[-1]

    rivals = [option for option in item.options if option is not key and behaves_as_a_key(option)]
    return max(rivals, key=lambda option: option.by_ability[-1], default=None)


def diagnose(item: ItemResult, rival: OptionResult | None, students: int) -> Iterator[Flaw]:
    if rival:
        yield Flaw(
            "wrong-key",
            Priority.HIGH,
            f"The key may be {rival.label}, not {item.key}. Of the strongest students, "
            f"{rival.by_ability[-1]:.0%} chose {rival.label} and "
            f"{item.right_by_ability[-1]:.0%} chose {item.key}.",
            f"Check the key. If {rival.label} is right, correct it and mark again; if both can be "
            f"defended, accept both. If only {item.key} is right, teach this again.",
        )
    elif students >= MIN_STUDENTS:
        yield from _discrimination(item)
        yield from _difficulty(item, students)


def _discrimination(item: ItemResult) -> Iterator[Flaw]:
    if (r := item.item_rest_r) is None:
        return
    weakest, *_, strongest = item.right_by_ability
    groups = f"{strongest:.0%} of the strongest got it right, and {weakest:.0%} of the weakest."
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


def _difficulty(item: ItemResult, students: int) -> Iterator[Flaw]:
    p = item.p_correct
    if p.high < 0.35:
        wrong = [option for option in item.options if option.label != item.key]
        top = max(wrong, key=lambda option: option.count, default=None)
        lure = f"; {top.share.value:.0%} chose option {top.label}" if top and top.count else ""
        yield Flaw(
            "very-hard",
            Priority.MEDIUM,
            f"Only {p.value:.0%} got it right{lure}.",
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
    idle = [o for o in item.options if o.label != item.key and (not o.count or o.share.high < 0.02)]
    if p.value >= 0.95:
        yield Flaw(
            "very-easy",
            Priority.LOW,
            f"{p.value:.0%} got it right, so it says little about who knows more.",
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
