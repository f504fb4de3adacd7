"""A seeded text that a schema's `pattern` accepts."""

import random
import re
from collections.abc import Sequence
from typing import Any

_TRIES = 60
#: Bounds the work on a pattern such as (a{999}){999}, which any client can send.
_MAX_PARTS = 10_000
#: rstr writes out what a pattern looks ahead for, so that is left out, and checked afterwards.
_LOOKAHEAD = re.compile(r"\(\?[=!][^()]*\)")
#: Checking can take exponential time, so it is done only for a short text and a simple pattern.
_LONGEST_CHECKED = 16
_INTRICATE = re.compile(r"\)[*+{]|^(?:[^*+{|?]*[*+{|?]){11}")


class _TooLong(ValueError):
    pass


class _Chance(random.Random):
    left = _MAX_PARTS

    def choice(self, options: Sequence[Any]) -> Any:  # type: ignore[override]
        """rstr builds some options from a set, whose order changes from process to process."""
        self.left -= len(options) // 100
        if self.left < 0:
            raise _TooLong
        if all(isinstance(option, str) for option in options):
            options = sorted(options)
            options = [option for option in options if option.isalnum()] or options
        return super().choice(options)

    def randint(self, low: int, high: int) -> int:
        count = super().randint(low, max(low, min(high, low + 64)))
        self.left -= count + 1
        if self.left < 0:
            raise _TooLong
        return count


def matching(pattern: str, usual: str, shortest: int, longest: int | None, seed: str) -> str:
    """`usual` if nothing fits, as for a pattern that Python cannot read."""
    from rstr.xeger import Xeger

    chance = _Chance(seed)
    try:
        drawn_from = _LOOKAHEAD.sub("", pattern)
        needs_check = drawn_from != pattern and not _INTRICATE.search(pattern)
        for attempt in range(_TRIES):
            longest_repeat = max(shortest, 8) >> attempt % 3
            text = Xeger(chance, star_plus_limit=longest_repeat).xeger(drawn_from)
            is_checked = needs_check and len(text) <= _LONGEST_CHECKED
            fits = shortest <= len(text) and (longest is None or len(text) <= longest)
            if fits and (not is_checked or re.search(pattern, text)):
                return text
    except (re.error, _TooLong, LookupError, RecursionError, OverflowError):
        pass
    return usual
