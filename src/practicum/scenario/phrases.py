"""Finding an author's phrase in what a program sent or printed."""

import json
import re
from collections.abc import Iterator

from msgspec import Struct

from practicum.chat.text import normalise

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
# After a word, "-" is a hyphen. Commas may group digits or separate numbers, so both are read.
_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)?")
_GROUPED_NUMBER = re.compile(r"(?<![\w.])-?\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)")
#: So many numbers in a row, each one from the last, are a list of guesses and no answer.
_GUESSES = 20


class Phrase(Struct, frozen=True):
    """Letter case, spacing and Unicode form do not count. Any one alternative is enough."""

    alternatives: tuple[str, ...]
    #: Its normalised spellings. One with a digit at either end has a pattern that guards that end.
    spellings: tuple[tuple[str, re.Pattern[str] | None], ...]
    numbers: tuple[float, ...] = ()

    @classmethod
    def of(cls, *alternatives: str) -> "Phrase":
        """A number counts in any spelling, but never inside a longer one: 117 is not in 1170."""
        numbers = [text for text in alternatives if _PLAIN_NUMBER.fullmatch(text)]
        words = [text for text in alternatives if text not in numbers]
        # json.dumps writes "é" as an escape.
        forms = (normalise(form) for text in words for form in (text, json.dumps(text)[1:-1]))
        spellings = tuple((form, _guarded(form)) for form in dict.fromkeys(forms))
        return cls(alternatives, spellings, tuple(map(float, numbers)))

    @classmethod
    def literal(cls, text: str) -> "Phrase":
        return cls((text,), ((normalise(text), None),))

    def found_in(self, normalised: str) -> bool:
        for form, pattern in self.spellings:
            if form in normalised and (pattern is None or pattern.search(normalised)):
                return True
        return bool(self.numbers) and any(map(self._is_wanted, _numbers_in(normalised)))

    def stated_in(self, normalised: str) -> bool:
        """Found, and not merely as one of a run of numbers."""
        if not self.numbers:
            return self.found_in(normalised)
        in_words = Phrase(self.alternatives, self.spellings).found_in(normalised)
        return in_words or any(map(self._is_wanted, _outside_runs([*_numbers_in(normalised)])))

    def _is_wanted(self, number: float) -> bool:
        return any(abs(number - own) <= min(1e-9 * abs(own), 1e-3) for own in self.numbers)

    def __str__(self) -> str:
        return " or ".join(self.alternatives)

    @property
    def quoted(self) -> str:
        return " or ".join(map(repr, self.alternatives))


def _guarded(form: str) -> re.Pattern[str] | None:
    before = r"(?<!\d)(?<!\d\.)" if form[:1].isdigit() else ""
    after = r"(?!\.?\d)" if form[-1:].isdigit() else ""
    return re.compile(before + re.escape(form) + after) if before or after else None


def _numbers_in(text: str) -> Iterator[float]:
    for pattern in (_NUMBER, _GROUPED_NUMBER):
        yield from (float(found[0].replace(",", "")) for found in pattern.finditer(text))


def _outside_runs(numbers: list[float]) -> Iterator[float]:
    start = 0
    for end in range(1, len(numbers) + 1):
        if end == len(numbers) or abs(numbers[end] - numbers[end - 1]) != 1:
            if end - start < _GUESSES:
                yield from numbers[start:end]
            start = end
