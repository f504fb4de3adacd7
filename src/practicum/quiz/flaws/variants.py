"""Questions that repeat one another, and variants whose flaws are reported once."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from practicum.quiz.flaws.findings import Flaw, Priority, some
from practicum.quiz.flaws.words import meaningful
from practicum.quiz.questions.kinds import right_answer
from practicum.quiz.questions.model import Kind, Question
from practicum.quiz.questions.text import appearance, has_figure, has_unknown_picture

_ALIKE = 0.7
_COMPARED_PER_WORD = 20
_FEWEST_WORDS_OF_A_VARIANT = 3
_WITH_A_DIGIT = re.compile(r"\S*\d\S*")
_POINTS_ELSEWHERE = re.compile(
    r"\b(above|below|previous|passage|text|figure|diagram|picture|image|audio|video|listen|hear"
    r"|table|graph|chart|shown|this|these)\b",
    re.IGNORECASE,
)


def near_duplicates(questions: Sequence[Question]) -> dict[int, Flaw]:
    """For each question that repeats an earlier one, by its number."""
    stems = [frozenset(meaningful(question.text)) for question in questions]
    labels = [(_key_wording(q), _figures(q)) for q in questions]
    copies: dict[Hashable, Question] = {}
    found = {}
    for question, first in zip(questions, _first_alike(stems, labels), strict=True):
        twin = copies.setdefault(_whole(question), question)
        if twin is not question and _keys(twin) != _keys(question):
            found[question.number] = _other_key(question, twin)
        elif (twin := questions[first] if twin is question else twin) is not question:
            message = f"It asks nearly the same as question {twin.number}, with the same answer."
            fix = "If they are not meant as variants, keep one, or ask about something else."
            found[question.number] = Flaw("near-duplicate", Priority.MEDIUM, message, fix)
    return found


def fold_variants(
    questions: Sequence[Question], flaws: Mapping[int, Sequence[Flaw]]
) -> dict[int, list[Flaw]]:
    """Of the variants that break one rule, only the first keeps the flaw. It names the rest."""
    flagged = [q for q in questions if flaws[q.number]]
    words = {q.number: frozenset(meaningful(_WITH_A_DIGIT.sub("", q.text))) for q in flagged}
    pairs = [(q.number, flaw) for q in flagged for flaw in flaws[q.number]]
    labels = [
        (flaw.rule, flaw.priority, len(words[number]) >= _FEWEST_WORDS_OF_A_VARIANT or number)
        for number, flaw in pairs
    ]
    groups: dict[int, list[int]] = defaultdict(list)
    for at, first in enumerate(_first_alike([words[number] for number, _ in pairs], labels)):
        groups[first].append(pairs[at][0])
    folded: dict[int, list[Flaw]] = {question.number: [] for question in questions}
    for first, (number, *others) in groups.items():
        flaw = pairs[first][1]
        if others:
            which = f"its variant{'s' * (len(others) > 1)}: Q{some(list(map(str, others)), ', Q')}"
            flaw = flaw._replace(message=f"{flaw.message} Likewise {which}.", also=tuple(others))
        folded[number].append(flaw)
    return folded


def _first_alike(stems: Sequence[frozenset[str]], labels: Sequence[Hashable]) -> list[int]:
    """For each stem, the position of the first with the same label and nearly the same words.

    Two stems that are alike must share one of their rarest words, so only those are indexed. The
    work for one question is bounded, even in a bank made from one template.
    """
    uses = Counter(word for stem in stems for word in stem)
    index: dict[tuple[Hashable, str], list[int]] = defaultdict(list)
    firsts = []
    for at, (stem, label) in enumerate(zip(stems, labels, strict=True)):
        rarest = sorted(stem, key=lambda word: (uses[word], word))
        enough = len(stem) - math.ceil(_ALIKE * len(stem)) + 1
        shelves = [index[label, word] for word in rarest[: min(enough, 8)]]
        candidates = sorted({other for shelf in shelves for other in shelf[-_COMPARED_PER_WORD:]})
        firsts.append(next((other for other in candidates if _alike(stem, stems[other])), at))
        for shelf in shelves if firsts[-1] == at else ():
            shelf.append(at)
    return firsts


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    differences = one ^ other
    if len(differences) > (1 - _ALIKE) * len(one | other):
        return False
    return all(word.isalpha() for word in differences)  # other numbers make another exercise


def _key_wording(question: Question) -> str:
    key = right_answer(question)
    return " ".join(meaningful(key)) or key


def _figures(question: Question) -> str:
    """Other code, another table or another picture makes another exercise too."""
    return appearance(question.text) if has_figure(question.text) else ""


def _whole(question: Question) -> Hashable:
    """All that a student sees."""
    options = () if question.is_typed else sorted(map(appearance, question.options))
    return appearance(question.text), *options, frozenset(map(_whole, question.parts))


def _keys(question: Question) -> Hashable:
    right = frozenset(appearance(question.options[at]) for at in question.right_options)
    return right, frozenset((appearance(part.text), _keys(part)) for part in question.parts)


def _other_key(question: Question, twin: Question) -> Flaw:
    """It is sure to be a fault only if nothing outside the file could tell the two apart."""
    is_sure = (
        question.kind in (Kind.CHOICE, Kind.MULTI_SELECT)
        and question.passage == twin.passage
        and not any(map(has_unknown_picture, (question.text, *question.options)))
        and not _POINTS_ELSEWHERE.search(question.text)
        and len(meaningful(question.text)) > 1
    )
    return Flaw(
        "near-duplicate",
        Priority.HIGH if is_sure else Priority.MEDIUM,
        f"It is the same as question {twin.number}, but has another key.",
        "Check both keys, and keep one question.",
    )
