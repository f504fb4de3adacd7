"""Telling English prose from other languages and from formulas."""
# ruff: noqa: SIM905

import re
from itertools import islice

from practicum.quiz.readability.text import FUNCTION_WORDS, WORD, Sentence
from practicum.quiz.readability.words import is_english

_FOREIGN = frozenset(
    """el la los las del de que qué cuál es un una y en por para con se le les des du est et une
    quel quelle dans der das und ist ein eine nicht wie von zu il di che è della qual da não uma
    het een wat ang ng yang dan của là""".split()
)
_MATHS = frozenset("sin cos tan sec cot log exp lim max min sqrt mod abs frac int sum".split())
_SHORT_WORDS = frozenset(["go", "hi", "oh", "ox"]) | {w for w in FUNCTION_WORDS if len(w) == 2}


def why_unmeasurable(sentences: list[Sentence]) -> str:
    """An empty string if the text is English prose, and otherwise the reason."""
    words = [word for sentence in sentences for word in sentence.words]
    if not words:
        return "There is no text."
    text = " ".join(sentence.text for sentence in sentences)
    if _is_in_another_script(text) or _is_foreign(words):
        return "The text is not in English."
    tokens = (found[0] for found in WORD.finditer(re.sub(r"\\[a-z]+", " ", text)))
    prose = len(list(islice(filter(_is_prose, tokens), 2)))
    if prose < (2 if re.search(r"[=+^\\<>×÷→∫√]", text) else 1):
        return "The text is numbers or a formula, not prose."
    return ""


def _is_in_another_script(text: str) -> bool:
    if text.isascii():
        return False
    letters = list(filter(str.isalpha, text))
    return sum(c > "\u024f" and not "\u1e00" <= c <= "\u1eff" for c in letters) > 0.4 * len(letters)


def _is_foreign(words: list[str]) -> bool:
    """Capitalised words are no evidence: "Los Angeles" is at home in an English question."""
    english = sum(word.lower() in FUNCTION_WORDS and len(word) > 1 for word in words)
    if sum(word in _FOREIGN for word in words) > max(english, 1):
        return True
    if english > 0.15 * len(words):
        return False
    plain = [word for word in words if word.islower() and word.isalpha() and len(word) > 3]
    return len(plain) > 1 and sum(map(is_english, plain)) < len(plain) / 2


def _is_prose(token: str) -> bool:
    word = token.lower()
    if len(word) < 3:
        return word in _SHORT_WORDS
    is_symbol = token[1:] != word[1:] and not token.isupper()  # NaCl, nRT
    spelt = re.search("[aeiouy]", word) and not re.search(r"\d", word)
    return bool(spelt) and not is_symbol and word not in _MATHS
