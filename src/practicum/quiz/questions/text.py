"""A question's text, with the formatting that is part of its meaning."""

import re
from collections.abc import Mapping
from html import unescape
from typing import Literal

_IMAGE = re.compile(r"\[IMAGE[^\[\]]*\]|!\[[^\[\]]*\]\([^()]*\)|\[FIGURE\]")
_TAG = re.compile(r"</?[a-z][^<>]*>", re.IGNORECASE)
_UNSEEN = re.compile(r"[\s^_*`]+|\\[()\[\]]|\$\$")
AS_ASCII = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | str.maketrans(
    "‘’“”−", "''\"\"-"
)


class Formatted(str):
    """Reads as plain text, and carries the markup that it came from. Nothing in it is trusted."""

    source: str
    syntax: Literal["html", "markdown"]
    shape: str
    """Equal for two texts that look the same to a student."""
    has_figure: bool
    """Whether it holds more than emphasis: code, a table, a formula or a picture."""
    pictures: Mapping[str, str | None]
    """Each picture's data URI by its address, or None where the file does not hold it."""

    def strip(self, chars: str | None = None, /) -> str:
        return self if chars is None else super().strip(chars)


def formatted(
    plain: str,
    source: str,
    syntax: Literal["html", "markdown"],
    shape: str,
    *,
    has_figure: bool,
    pictures: Mapping[str, str | None] | None = None,
) -> Formatted:
    text = Formatted(plain.strip())
    text.source, text.syntax, text.shape = source, syntax, shape
    text.has_figure, text.pictures = has_figure, pictures or {}
    return text


def appearance(text: str) -> str:
    """What to compare to tell whether two texts are the same. Indentation counts."""
    if isinstance(text, Formatted):
        return text.shape
    return "\n".join(map(str.rstrip, text.split("\n"))) if "\n" in text else text


def has_figure(text: str) -> bool:
    return text.has_figure if isinstance(text, Formatted) else "[IMAGE" in text or "\n " in text


def has_picture(text: str) -> bool:
    return bool(_IMAGE.search(text))


def has_unknown_picture(text: str) -> bool:
    """Two such pictures may share a name or a description, and still differ."""
    return None in text.pictures.values() if isinstance(text, Formatted) else has_picture(text)


def without_images(text: str) -> str:
    return _IMAGE.sub("", text).strip() if "[" in text else text


def with_markup(text: str) -> str:
    """For a model, which reads HTML and would lose a table or an underline in plain text."""
    return text.source if isinstance(text, Formatted) else text


def as_exported(text: str) -> str:
    """Equal for a text and for what an LMS's export makes of it, once its tags are stripped."""
    bare = unescape(_TAG.sub("", without_images(text))).replace("\\,", ",")
    return _UNSEEN.sub("", bare.casefold().translate(AS_ASCII))
