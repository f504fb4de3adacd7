"""Comparing people's names and logins, and listing them in a message."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import permutations

#: Moodle and Brightspace take these out of a name that they put into a file's name.
_NOT_IN_FILE_NAMES = str.maketrans("_", " ", "&<>\"`|':\\/*?’")


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip()).casefold()


def name_key(name: str) -> tuple[str, ...]:
    """Every word, accents included, in any order: "Lee, Ann" is "ann-lee"."""
    return tuple(sorted(filter(None, re.split(r"[\s,._'’-]+", folded(name)))))


def name_keys(name: str) -> set[tuple[str, ...]]:
    """The name as it is written, and as a file's name spells it."""
    return {name_key(name), name_key(in_file_name(name))} - {()}


def joined_spellings(name: str) -> set[str]:
    """Canvas runs the words together, as "leeann", so they are joined in every order."""
    orders = (permutations(words) if len(words) <= 4 else [words] for words in name_keys(name))
    return {"".join(words) for order in orders for words in order}


def in_file_name(name: str) -> str:
    return " ".join(folded(name).translate(_NOT_IN_FILE_NAMES).split())


def in_order(text: str) -> str:
    """What to sort by, so that Åsa comes beside Asa."""
    return unicodedata.normalize("NFKD", text).casefold()


def few(names: Iterable[str], most: int = 30) -> str:
    names = list(names)
    more = f"; and {len(names) - most} more" if len(names) > most else ""
    return "; ".join(names[:most]) + more
