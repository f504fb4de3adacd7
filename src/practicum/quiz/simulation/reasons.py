"""Why a simulated student chose as they did, in words."""

from enum import IntEnum

MISLED_BY = "Followed a misconception: "


class Mind(IntEnum):
    """What a student makes of a question before choosing."""

    SURE = 0
    UNSURE = 1
    MISLED = 2
    GUESSING = 3


def reason(mind: Mind, is_correct: bool, misconception: str | None) -> str:
    match mind:
        case Mind.SURE:
            return "Knew the answer." if is_correct else "Knew the answer, but was careless."
        case Mind.UNSURE if is_correct:
            return "Worked out the answer, without being sure of it."
        case Mind.UNSURE:
            return "Leaned to the right answer, then doubted it and changed."
        case Mind.MISLED if misconception:
            return MISLED_BY + misconception
        case Mind.MISLED:
            return "Did not know, and was drawn to this option."
        case Mind.GUESSING:
            return f"Did not know, and guessed {'right' if is_correct else 'wrong'}."
