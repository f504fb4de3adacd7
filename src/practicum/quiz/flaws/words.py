"""The words that carry a question's meaning."""

import re
from functools import lru_cache

from practicum.quiz.questions.text import without_images

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[+*/^=<>×÷−]|(?<![^\W\d])-")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ings?|ions?|ers?|ies|ed|es|ly|e|y|(?<!s)s)$")
_SENTENCE_END = re.compile(r"(?<=[a-z\d)][.?!])[\"”’]?\s+(?=[A-Z])|\n")
_COMMON = frozenset(
    """a about above after all also an and answer any are as at be because been before being below
    best between both but by called can could describe describes did do does during each first
    following for from had has have he her his how i if in into is it its likely made main make
    many may more most much of on one or other our over people s she should so some statement
    such than that the their them then there these they this those through to under up use
    used was way we were what when where which while who whom whose why will with would
    you your""".split()  # noqa: SIM905
)


def meaningful(text: str) -> dict[str, str]:
    """Each word, number or operator that is not a filler, by its root."""
    return {_root(word): word for word in _TOKEN.findall(text.casefold()) if word not in _COMMON}


def asking_sentence(stem: str) -> str:
    """The last sentence that is a question, or else the last. What precedes it sets the scene."""
    sentences = [sentence for sentence in _SENTENCE_END.split(without_images(stem)) if sentence]
    questions = [sentence for sentence in sentences if sentence.endswith("?")]
    return (questions or sentences or [""])[-1]


@lru_cache(maxsize=65536)
def _root(word: str) -> str:
    return _ENDING.sub("", word)
