"""The keys at the end of a written quiz, as a list or a table under a heading."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile, zip_longest

from practicum.quiz.formats.languages import translations
from practicum.quiz.formats.written.lines import Role, Token

_HEADING = re.compile(
    rf"\W*(answer keys?|(correct )?answers|keys?|solutions|mark scheme|{translations('key')})\W*",
    re.IGNORECASE,
)
_LONGER_HEADING = re.compile(
    r"[^.?!]{0,50}\b(answer (key|section)|teacher['’]?s? key|mark scheme)\b[^.?!]{0,50}",
    re.IGNORECASE,
)
_OPTIONS = (Role.OPTION, Role.BOX)
_PAIR = re.compile(r"(\d{1,5})[\s.):|*–-]*([A-J](?:, ?[A-J])*|true|false|T)\b(?![\w'’])", re.I)
_NUMBER = re.compile(r"(?:q|question)? ?(\d{1,5})[.)]?", re.IGNORECASE)
_KEY_TITLE = re.compile(r"(correct )?(answers?|key|option)", re.IGNORECASE)
_EXAMVIEW = re.compile(r"^ANS:\s*|\s+PTS:.*")

Rows = Sequence[Sequence[str]]


def without_key_list(tokens: list[Token]) -> tuple[list[Token], dict[int, list[str]]]:
    """The questions' lines, and the keys by number. Sections may use a number again."""
    keys: dict[int, list[str]] = defaultdict(list)
    ending = takewhile(lambda at: tokens[at].role not in _OPTIONS, reversed(range(len(tokens))))
    at = next((at for at in ending if _is_heading(tokens[at])), 0)
    pairs = list(_pairs(tokens[at + 1 :])) if at else []
    # A title or an instruction may speak of the key too, but new questions follow those.
    asked = {token.label for token in tokens[:at] if token.role is Role.NUMBER}
    if not pairs or not (pairs[0][0] in asked or _HEADING.fullmatch(tokens[at].line.text)):
        return tokens, keys
    for number, key in pairs:
        keys[int(number)].append(key)
    return tokens[:at], keys


def _is_heading(token: Token) -> bool:
    if token.role is Role.NUMBER or token.line.cells:
        return False
    return any(form.fullmatch(token.line.text) for form in (_HEADING, _LONGER_HEADING))


def _pairs(tokens: list[Token]) -> Iterator[tuple[str, str]]:
    for _, group in groupby(tokens, lambda token: bool(token.line.cells)):
        lines = list(group)
        rows = [row for token in lines for row in token.line.cells if any(map(_is_filled, row))]
        columns = list(zip_longest(*rows, fillvalue=""))
        if found := max(_beside_numbers(rows), _beside_numbers(columns), key=len):
            yield from found
        elif rows:
            yield from (pair for row in rows for pair in _PAIR.findall(" | ".join(row)))
        else:
            yield from (pair for token in lines for pair in _listed(token))


def _is_filled(cell: str) -> bool:
    """Markdown rules off a table's first row with dashes."""
    return bool(cell.strip(":-"))


def _listed(token: Token) -> list[tuple[str, str]]:
    pairs = _PAIR.findall(token.line.text)
    if token.role is Role.NUMBER and len(pairs) < 2:
        return [(token.label, _EXAMVIEW.sub("", token.rest.text.strip()))]
    return pairs


def _beside_numbers(rows: Rows) -> list[tuple[str, str]]:
    """A column that counts up holds the questions' numbers. Another after it holds their keys."""
    columns = list(zip_longest(*rows, fillvalue=""))
    titled = [at for at, column in enumerate(columns) if _KEY_TITLE.fullmatch(column[0])]
    pairs, at = [], 0
    while at < len(columns) - 1:
        found = [_NUMBER.fullmatch(cell) for cell in columns[at]]
        numbers = [int(number[1]) for number in found if number]
        if len(numbers) > 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
            at = next((later for later in titled if later > at), at + 1)
            pairs += [(n[1], key) for n, key in zip(found, columns[at], strict=True) if n and key]
        at += 1
    return pairs
