"""Reads request bodies without reading a conversation's earlier turns again.

A client sends its whole history with each request, byte for byte as it did the last time. Those
bytes are cut out before the body is parsed, and what was made of them is put back in.
"""

import os
from collections import deque

import msgspec

from practicum.chat.reply import ApiError
from practicum.chat.text import canonical_json
from practicum.providers.body import Body, EarlierTurns, digest_of, parse_body, parse_object
from practicum.support.files import MIB

#: A shorter body is quicker to read afresh.
MIN_BYTES = 4096
MAX_KEPT_BYTES = 4 * MIB
MAX_CONVERSATIONS = 32
#: Stands in the list for the turns that were cut out. No client can know it.
_MARK = os.urandom(12).hex()
_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_ITEMS = msgspec.json.Decoder(list[msgspec.Raw]).decode
_CONVERSATION_FIELDS = ("messages", "input", "contents")


class _Known(msgspec.Struct, eq=False):
    #: A body's bytes, up to the start of its last turn.
    head: bytes
    #: The same, with the mark in place of the turns.
    stand_in: bytes
    field: str
    #: The turns as canonical JSON, with the list left open.
    canonical: bytes
    turns: EarlierTurns


class BodyReader:
    def __init__(self) -> None:
        self._known: deque[_Known] = deque(maxlen=MAX_CONVERSATIONS)

    def read(self, data: bytes, from_url: dict[str, str]) -> Body:
        """Gives what `parse_body` gives."""
        if not MIN_BYTES <= len(data) <= MAX_KEPT_BYTES:
            return parse_body(data, from_url)
        for known in self._known:
            if data.startswith(known.head) and (body := self._go_on(known, data, from_url)):
                return body
        body = parse_body(data, from_url)
        field = next(filter(body.fields.get, _CONVERSATION_FIELDS), "")
        turns = body.fields.get(field)
        if isinstance(turns, list) and len(turns) > 1 and data.startswith(b"{"):
            self._remember(data, data, field, b"[" + _open(turns[:-1]), body)
        return body

    def _go_on(self, known: _Known, data: bytes, from_url: dict[str, str]) -> Body | None:
        shortened = known.stand_in + data[len(known.head) :]
        try:
            fields = parse_object(shortened)
            listed = fields.get(known.field)
            if not isinstance(listed, list) or listed[:1] != [_MARK]:
                return None
            new = listed[1:]
            fields[known.field] = msgspec.Raw(known.canonical + canonical_json(new)[1:])
            digest = digest_of(fields)
        except ApiError:
            return None  # the whole body then gives the error, with its true place
        fields[known.field] = known.turns.sent + new
        body = Body(fields, digest, from_url, known.turns)
        if len(new) > 1:
            self._known.remove(known)
            self._remember(data, shortened, known.field, known.canonical + _open(new[:-1]), body)
        return body

    def _remember(
        self, data: bytes, parsed: bytes, field: str, canonical: bytes, body: Body
    ) -> None:
        """`parsed` is `data`, or its shortened form, which ends alike."""
        listed = bytes(_FIELDS(parsed)[field])
        start = parsed.find(listed)
        last = start + listed.rfind(bytes(_ITEMS(listed)[-1]))
        head = data[: len(data) - len(parsed) + last]
        stand_in = b'%b["%b",' % (parsed[:start], _MARK.encode())
        read = body.earlier.messages if body.earlier else []
        body.earlier = EarlierTurns(body.fields[field][:-1], read)
        self._known.appendleft(_Known(head, stand_in, field, canonical, body.earlier))
        while sum([len(known.head) for known in self._known]) > MAX_KEPT_BYTES:
            self._known.pop()


def _open(turns: list[object]) -> bytes:
    return canonical_json(turns)[1:-1] + b","
