"""A seeded text that a schema's `pattern` accepts."""

import random
import re
from collections.abc import Sequence
from typing import Any

_TRIES = 60
#: Bounds the work on a pattern such as (a{999}){999}, which any client can send.
_MAX_PARTS = 10_000
#: Matching a text against a stranger's pattern can take time that doubles with each character.
_LONGEST_CHECKED = 16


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
        looks_around = "(?=" in pattern or "(?!" in pattern
        for attempt in range(_TRIES):
            text = Xeger(chance, star_plus_limit=max(shortest, 8) >> attempt % 3).xeger(pattern)
            is_checked = looks_around and len(text) <= _LONGEST_CHECKED
            fits = shortest <= len(text) and (longest is None or len(text) <= longest)
            if fits and (not is_checked or re.search(pattern, text)):
                return text
    except (re.error, _TooLong, LookupError, RecursionError, OverflowError):
        pass
    return usual
