"""Simulated tokens, stream pieces, and the forms in which text is compared and hashed."""

import json
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

import msgspec

from practicum.chat.reply import Reply

BYTES_PER_TOKEN = 4
_WORD = re.compile(r"\S+\s*|\s+")

canonical_json = msgspec.json.Encoder(order="sorted").encode


def count_tokens(text: str | bytes) -> int:
    size = len(text) if text.isascii() or isinstance(text, bytes) else len(text.encode())
    return (size + BYTES_PER_TOKEN - 1) // BYTES_PER_TOKEN


def first_tokens(text: str, count: int) -> str:
    return text.encode()[: max(0, count) * BYTES_PER_TOKEN].decode(errors="ignore")


def normalise(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    return " ".join(text.casefold().split())


def chunk_words(text: str, size: int) -> list[str]:
    words = _WORD.findall(text)
    return ["".join(words[start : start + size]) for start in range(0, len(words), size)]


def chunk_arguments(arguments: str, size: int) -> list[str]:
    """At least two fragments wherever there are two characters, and none of them whole JSON."""
    step = max(1, min(size * BYTES_PER_TOKEN, len(arguments) // 2))
    return [arguments[start : start + step] for start in range(0, len(arguments), step)]


PartKind = Literal["reasoning", "text", "refusal", "call"]


class Piece(NamedTuple):
    text: str
    #: Tokens generated since the first piece, which sets when this one is due.
    tokens: int


class Part(NamedTuple):
    kind: PartKind
    #: Position among the reply's calls.
    call: int
    text: str
    pieces: tuple[Piece, ...]
    starts: int
    ends: int


@lru_cache(maxsize=256)
def parts_of(reply: Reply, size: int) -> tuple[Part, ...]:
    """A reply in the order and the pieces in which it is streamed."""
    parts = []
    tokens: int | None = None
    for kind, call, text in _contents(reply):
        starts, pieces = tokens or 0, []
        for chunk in (chunk_arguments if kind == "call" else chunk_words)(text, size):
            tokens = 0 if tokens is None else tokens + count_tokens(chunk)
            pieces.append(Piece(chunk, tokens))
        parts.append(Part(kind, call, text, tuple(pieces), starts, tokens or 0))
    return tuple(parts)


def _contents(reply: Reply) -> Iterator[tuple[PartKind, int, str]]:
    if reply.reasoning:
        yield "reasoning", 0, reply.reasoning
    if reply.text or not (reply.calls or reply.refusal or reply.reasoning):
        yield "text", 0, reply.text
    if reply.refusal:
        yield "refusal", 0, reply.refusal
    for position, call in enumerate(reply.calls):
        yield "call", position, call.arguments


@lru_cache(maxsize=256)
def spellings(text: str) -> tuple[str, ...]:
    """As it is, and as it stands inside a JSON string."""
    escaped = (json.dumps(text, ensure_ascii=only)[1:-1] for only in (True, False))
    return tuple(dict.fromkeys((text, *escaped)))


def is_written_in(text: str, whole: str) -> bool:
    """A template may indent its lines further."""
    for form in spellings(text):
        if form in whole:
            return True
    if "\n" not in text:
        return False
    lines = (re.escape(line) if line.strip() else "" for line in text.splitlines())
    return re.search(r"\r?\n[ \t]*".join(lines), whole) is not None
