"""Flaws that show only across questions: keys that follow a habit."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from practicum.quiz.flaws.findings import Flaw, Priority
from practicum.quiz.questions.model import LETTERS, Question

_CHANCE = 0.05
_WORTH_EXPLOITING = 0.1


def key_habits(questions: Sequence[Question]) -> Iterator[Flaw]:
    by_size: dict[int, list[Question]] = defaultdict(list)
    questions = [question for question in questions if question.has_one_key]
    for question in questions:
        if question.has_order and not question.is_shuffled:
            by_size[len(question.options)].append(question)
    for size, group in sorted(by_size.items()):
        keys = Counter(question.key for question in group)
        ranked = sorted(LETTERS[:size], key=lambda letter: -keys[letter])
        most, least, total = ranked[0], ranked[-1], len(group)
        overused = _beyond_chance(keys[most], total, 1 / size, _CHANCE / size)
        if overused or _beyond_chance(total - keys[least], total, 1 - 1 / size, _CHANCE / size / 5):
            letter = most if overused else least
            yield Flaw(
                "key-position",
                Priority.MEDIUM,
                f"{letter} is the key in {keys[letter]} of {total} questions with {size} options.",
                "Spread the keys evenly, or have your LMS shuffle the options."
                if size > 2
                else "Reword some, so that each answer is right about half the time.",
            )
    yield from _longest_habit([question for question in questions if len(question.options) > 2])


def _longest_habit(questions: Sequence[Question]) -> Iterator[Flaw]:
    lengths = [(q, sorted(map(len, q.options))) for q in questions]
    clear = [(q, sizes[-1]) for q, sizes in lengths if sizes[-1] > sizes[-2]]
    wins = sum(len(q.options[q.key_index]) == longest for q, longest in clear)
    chance = sum(1 / len(q.options) for q, _ in clear) / max(1, len(clear))
    if clear and _beyond_chance(wins, len(clear), chance, _CHANCE / 5):
        yield Flaw(
            "longest-key-habit",
            Priority.MEDIUM,
            f"Picking the longest option wins {wins} of the {len(clear)} questions that have one.",
            "Make a wrong option the longest in more of them.",
        )


def _beyond_chance(hits: int, tries: int, chance: float, level: float) -> bool:
    """A one-sided binomial test, for an excess that is large enough to matter."""
    if hits / tries < chance + _WORTH_EXPLOITING:
        return False

    def probability(count: int) -> float:
        ways = math.lgamma(tries + 1) - math.lgamma(count + 1) - math.lgamma(tries - count + 1)
        return math.exp(ways + count * math.log(chance) + (tries - count) * math.log1p(-chance))

    return sum(map(probability, range(hits, tries + 1))) < level
