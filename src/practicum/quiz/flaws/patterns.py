"""Flaws that show only across questions: repeats, and keys that follow a habit."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from practicum.quiz.flaws.findings import Flaw, Priority
from practicum.quiz.flaws.words import meaningful
from practicum.quiz.questions.model import LETTERS, Question

_ALIKE = 0.7
_COMPARED_PER_WORD = 20
_CHANCE = 0.05
_WORTH_EXPLOITING = 0.1


def near_duplicates(questions: Sequence[Question], numbers: Sequence[int]) -> dict[int, Flaw]:
    """For each question that repeats an earlier one, by its number.

    Two stems that are alike must share one of their rarest words, so only those are indexed, with
    the key. The work for one question is bounded, even in a bank made from one template.
    """
    stems = [frozenset(meaningful(question.text)) for question in questions]
    uses = Counter(word for stem in stems for word in stem)
    index: dict[tuple[str, str], list[int]] = defaultdict(list)
    copies: dict[tuple[str, ...], int] = {}
    found = {}
    for at, (question, stem) in enumerate(zip(questions, stems, strict=True)):
        key = _key_wording(question)
        rarest = sorted(stem, key=lambda word: (uses[word], word))
        enough = len(stem) - math.ceil(_ALIKE * len(stem)) + 1
        shelves = [index[key, word] for word in rarest[: min(enough, 8)]]
        candidates = sorted({other for shelf in shelves for other in shelf[-_COMPARED_PER_WORD:]})
        twin = copies.setdefault((" ".join(question.text.split()), *sorted(question.options)), at)
        if twin == at:
            twin = next((other for other in candidates if _alike(stem, stems[other])), at)
        if twin == at:
            for shelf in shelves:
                shelf.append(at)
        else:
            found[numbers[at]] = _repeat(numbers[twin], _key_wording(questions[twin]) == key)
    return found


def _key_wording(question: Question) -> str:
    key = question.options[question.key_index]
    return " ".join(meaningful(key)) or key


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    differences = one ^ other
    if len(differences) > (1 - _ALIKE) * len(one | other):
        return False
    return all(word.isalpha() for word in differences)  # other numbers make another exercise


def _repeat(number: int, same_key: bool) -> Flaw:
    if same_key:
        message = f"It asks nearly the same as question {number}, with the same answer."
        fix = "Keep one, or ask about something else."
        return Flaw("near-duplicate", Priority.MEDIUM, message, fix)
    message = f"It is the same as question {number}, but has another key."
    fix = "Check both keys, and keep one question."
    return Flaw("near-duplicate", Priority.HIGH, message, fix)


def key_habits(questions: Sequence[Question]) -> Iterator[Flaw]:
    by_size: dict[int, list[Question]] = defaultdict(list)
    for question in questions:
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
