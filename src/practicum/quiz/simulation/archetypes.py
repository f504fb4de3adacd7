"""The seven kinds of simulated student. Their numbers are design choices, not measurements."""

from typing import NamedTuple

from practicum.quiz.questions.model import InvalidValue
from practicum.support.errors import did_you_mean


class Traits(NamedTuple):
    share: float
    """Of an ordinary class."""
    ability: float
    """The mean, in standard deviations from the grade's mean."""
    spread: float
    least_familiar: float
    most_familiar: float
    """A student's familiarity with each subject is drawn between these two."""
    word_cost: float
    """Ability lost on a question that is full of words above the grade."""
    guessing: float
    """The chance of guessing, rather than reasoning wrongly, when the answer is not known."""
    eliminates: bool
    second_guessing: float
    """The chance of leaving the right answer when unsure of it."""
    carelessness: float


ARCHETYPES = {
    "honors_overachiever": Traits(0.12, 1.3, 0.5, 0.8, 0.98, 0.2, 0.15, True, 0.1, 0.005),
    "average_student": Traits(0.42, -0.1, 0.8, 0.6, 0.7, 0.5, 0.35, True, 0.1, 0.02),
    "class_clown": Traits(0.1, -0.7, 0.6, 0.35, 0.45, 0.7, 0.7, False, 0.0, 0.06),
    "esl_student": Traits(0.1, -0.1, 0.8, 0.45, 0.65, 1.6, 0.45, False, 0.1, 0.02),
    "disengaged_but_smart": Traits(0.08, 0.6, 0.6, 0.15, 0.95, 0.3, 0.6, False, 0.0, 0.15),
    "quiet_thinker": Traits(0.12, 0.35, 0.7, 0.5, 0.7, 0.4, 0.2, True, 0.35, 0.01),
    "debate_club_kid": Traits(0.06, 0.55, 0.6, 0.5, 0.98, 0.2, 0.1, True, 0.0, 0.02),
}
DEFAULT_ARCHETYPE = "average_student"


def known_name(given: object, names: list[str]) -> str:
    name = "_".join(str(given).casefold().replace("-", " ").split())
    if name not in names:
        fix = f"{did_you_mean(name, names)} Choose from {', '.join(names)}.".strip()
        raise InvalidValue(f"There is no archetype {given!r}.", fix, "archetype")
    return name


def parse_archetype(given: object) -> str:
    is_exact = isinstance(given, str) and given in ARCHETYPES
    return str(given) if is_exact else known_name(given, list(ARCHETYPES))
