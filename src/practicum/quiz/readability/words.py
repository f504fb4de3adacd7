"""The grade at which a word is likely to be known, from its frequency and its length."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from practicum.quiz.readability.syllables import count_syllables
from practicum.quiz.readability.text import FUNCTION_WORDS, Sentence
from practicum.support.errors import needs_extra

# Zipf is log10 of uses per billion words: "people" is 6.2, "analyze" 3.9, "ubiquitous" 3.4.
EVERYDAY_ZIPF = 5.5
RAREST_ZIPF = 2.0
GRADES_PER_ZIPF = 2.7
GRADES_PER_SYLLABLE = 0.9
HARDEST_GRADE = 14.0

_LEARNED = re.compile(
    r"..(?:[st]ion|ity|ism|ous|ive|ical?|[ae]nc[ey]|ment|i[sz]e|ify|ate|ial|ual|[ae]nt|ic|ology)$"
)
_INFLECTIONS = (
    *((ending, "y") for ending in ("ies", "ied", "ier", "iest", "ily")),
    *((ending, "") for ending in ("s", "es", "ed", "ing", "est", "ly")),
    *((ending, "e") for ending in ("ed", "ing", "est")),
)
_SHORTEST_STEM = 3


def content_words(sentence: Sentence) -> list[str]:
    """The words that carry meaning, in lower case, without names, figures or symbols."""
    first, *rest = sentence.words
    is_headline = not any(len(word) > 3 and not word[0].isupper() for word in sentence.words)
    later = [word for token in rest for word in _content_of(token, is_headline)]
    return [*_content_of(first, True), *later]


@lru_cache(maxsize=100_000)
def _content_of(token: str, capital_is_expected: bool) -> tuple[str, ...]:
    words = []
    for part in token.replace("’", "'").split("-"):
        word = part.lower().partition("'")[0]
        if len(word) < 3 or not word.isalpha() or word in FUNCTION_WORDS or "n't" in part:
            continue
        if part[0].islower() or (capital_is_expected and not _may_be_name(word)):
            words.append(word)
    return tuple(words)


@lru_cache(maxsize=100_000)
def word_grade(word: str) -> float:
    """An inflected word is as easy as its stem: `plates` is known once `plate` is."""
    forms = _forms(word)
    zipfs = _zipfs()
    stem = min((form for form in forms if zipfs.get(form, 0) >= zipfs.get(word, 0)), key=len)
    rarity = EVERYDAY_ZIPF - max(zipfs.get(form, RAREST_ZIPF) for form in forms)
    grade = GRADES_PER_ZIPF * rarity + GRADES_PER_SYLLABLE * (count_syllables(stem) - 1)
    grade += len(stem) > 5 and bool(_LEARNED.search(stem))
    taught = _known_words()
    return max(min(grade, HARDEST_GRADE, *(taught[f] for f in forms if f in taught)), 0.0)


def is_english(word: str) -> bool:
    return word in _zipfs()


def plainer_words(word: str) -> list[str]:
    table = _table("plainer_words.txt")
    return next((table[form].split(", ") for form in _forms(word) if form in table), [])


def _may_be_name(word: str) -> bool:
    """At the start of a sentence a capital says nothing, so go by how rare and how long it is."""
    rare = max(_zipfs().get(form, 0) for form in _forms(word)) < 3.5
    return rare and len(word) < 9 and word_grade(word) > 3 and not plainer_words(word)


def _forms(word: str) -> list[str]:
    forms = [word]
    for ending, replacement in _INFLECTIONS:
        stem = word.removesuffix(ending)
        if stem != word and len(stem + replacement) >= _SHORTEST_STEM:
            forms.append(stem + replacement)
            if ending in ("ed", "ing") and stem[-1] == stem[-2]:  # hopped
                forms.append(stem[:-1])
    return forms


@cache
def _zipfs() -> dict[str, float]:
    with needs_extra("quiz"):
        from wordfreq import get_frequency_list

    # The list at index n holds the words whose frequency is 10 ** (-n / 100).
    bands = get_frequency_list("en")[: round((9 - RAREST_ZIPF) * 100)]
    return {word: 9 - index / 100 for index, band in enumerate(bands) for word in band}


@cache
def _known_words() -> dict[str, float]:
    lines = _table("known_words.txt").items()
    return {word: float(grade) for grade, words in lines for word in words.split()}


@cache
def _table(name: str) -> dict[str, str]:
    lines = files(__package__).joinpath(name).read_text("utf-8").splitlines()
    return dict(line.split(": ", 1) for line in lines if not line.startswith("#"))
