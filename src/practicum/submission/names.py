"""A student's name, as the manifest keeps it and as the ZIP's file name spells it."""

import re
import unicodedata

from practicum.support.errors import PracticumError

MAX_NAME = 120
_MAX_SLUG = 60
# File systems count bytes, and allow 255 for the whole name.
_MAX_SLUG_BYTES = 180
# Persian and the Indic scripts need these two to be spelt correctly.
_JOINERS = "\u200c\u200d"
# Invisible, and picked up when a name is copied from a web page.
_PASTED_MARKS = re.compile("[\u00ad\u061c\u200b\u200e\u200f\ufeff]")


def check_student_name(typed: str) -> str:
    """The name in its tidy form. Raises PracticumError if it cannot be used."""
    name = unicodedata.normalize("NFC", " ".join(_PASTED_MARKS.sub("", typed).split()))
    if any(unicodedata.category(c) in ("Cc", "Cf", "Cs") and c not in _JOINERS for c in name):
        raise PracticumError(
            "The name holds a character that cannot be seen.", "Type it again by hand."
        )
    if not any(character.isalnum() for character in name):
        raise PracticumError("The name needs a letter or a digit.", "Type your full name.")
    if name.casefold() == "your name":
        raise PracticumError('"Your Name" is only the example.', "Put your own name in its place.")
    if len(name) > MAX_NAME:
        raise PracticumError(f"The name is longer than {MAX_NAME} characters.", "Shorten it.")
    return name


def slug(name: str) -> str:
    spaced = "".join(character if _is_kept(character) else " " for character in name.lower())
    whole = "-".join(spaced.split()).strip("-_")
    return whole[:_MAX_SLUG].encode()[:_MAX_SLUG_BYTES].decode(errors="ignore").strip("-_")


def archive_name(lab_id: str, student_name: str) -> str:
    return f"{lab_id}-{slug(student_name)}-submission.zip"


def _is_kept(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" or character in "_-" + _JOINERS
