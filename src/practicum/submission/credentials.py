"""Finds what looks like a real key, so that it is not handed in. A key is never repeated back."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_KNOWN_SHAPES = {
    "a private key": rb"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s|\\[rn]){1,8}[\w+/]",
    "an API key": rb"(?:sk-|sk_live_|gsk_|xai-|pplx-|tvly-)[\w-]{20,400}",
    "a Google API key": rb"AIza[\w-]{35}",
    "an AWS access key": rb"A[KS]IA[0-9A-Z]{16}\b",
    "a GitHub token": rb"(?:gh[opsur]_|github_pat_)\w{30,400}",
    "an access token": rb"(?:hf_[A-Za-z]{2}|glpat-|xox[abprs]-|pypi-AgE)[A-Za-z0-9-]{20,400}",
}
# A key starts a word, or follows an escaped line break in JSON.
_KNOWN = re.compile(
    rb"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))(?:(%b))" % b")|(".join(_KNOWN_SHAPES.values())
)
_ASSIGNED = re.compile(
    rb"""(?: (?:api[_-]?key|secret|secret_?(?:access_?)?key|token|password|passwd)
             ["']?\]? (?:[ \t]*:[ \t]*str)? [ \t]{0,40}[:=,][ \t]{0,40}
           | bearer[ \t] )
         (?: ["'`] (?P<quoted>[\w+/=.!@#$%^&*~-]{16,400}+) ["'`]
           | (?P<bare>[A-Za-z0-9+/=-]{24,400}+) (?=["'`\s]|\Z) )
       | ://[\w.-]{1,100}:(?P<in_url>[\w!%*+~.-]{8,200})@""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    rb"example|placeholder|your|dummy|fake|change.?me|redacted|simulated|not.?a.?real|(.)\1{5}",
    re.IGNORECASE,
)
_CHANGE_OF_KIND = re.compile(rb"[A-Za-z][0-9]|[0-9][A-Za-z]|[a-z][A-Z]{2}")


class Sighting(NamedTuple):
    line: int
    kind: str


def find_credentials(data: bytes, *, is_source: bool, public: bytes = b"") -> Iterator[Sighting]:
    """Keys of a known make, and in source also random text that is assigned to a key's name.

    Whatever also stands in `public`, the lab's own file, is a prop and no secret.
    """
    data = data.replace(b"\0", b"")  # so UTF-16, which PowerShell writes, is searched too
    data = data.replace(b'\\"', b'"')  # and so is a notebook, whose code is itself quoted
    kinds = list(_KNOWN_SHAPES)
    found = [(m.start(), m[0], kinds[(m.lastindex or 1) - 1]) for m in _KNOWN.finditer(data)]
    if is_source:
        for assigned in _ASSIGNED.finditer(data.lower()):  # which is faster than IGNORECASE
            start, end = assigned.span(assigned.lastindex or 0)
            found.append((assigned.start(), data[start:end], "a key or password"))
    line, counted_to, reported = 1, 0, 0
    for start, value, kind in sorted(found):
        line, counted_to = line + data.count(b"\n", counted_to, start), start
        if line != reported and _looks_real(value) and value not in public:
            reported = line
            yield Sighting(line, kind)


def _looks_real(value: bytes) -> bool:
    """Random text keeps switching between letters and digits; a name or a phrase does not."""
    if value.startswith(b"-----"):
        return True
    switches = len(_CHANGE_OF_KIND.findall(value))
    return not _PLACEHOLDER.search(value) and (switches >= 3 or value[:4] in (b"AKIA", b"ASIA"))
