"""Files that nobody meant to leave in a folder."""

import re
from collections.abc import Iterable
from fnmatch import translate

_LITTER = ["*.py[co]", ".ds_store", "._*", "thumbs.db", "desktop.ini"]
_LITTER += [".*.sw?", "*.sw[op]", "*~", "#*#", ".#*", "~$*", ".~lock.*"]


def any_name_of(patterns: Iterable[str]) -> re.Pattern[str]:
    """Shell patterns as one expression that ignores letter case."""
    return re.compile("|".join(map(translate, patterns)), re.IGNORECASE)


_LITTER_NAME = any_name_of(_LITTER)


def is_litter(name: str) -> bool:
    """What operating systems and editors leave about."""
    return bool(_LITTER_NAME.match(name))
