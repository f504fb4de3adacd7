"""Keeps keys and passwords out of evidence, reports and state files."""

import re
from typing import Any

REDACTED = "[REDACTED]"
_SECRET_KEYS = frozenset({"api_key", "apikey", "authorization", "password", "secret", "token"})
_SECRET_TEXT = re.compile(
    r"""(?<![A-Za-z0-9])(?:sk|pypi)-[A-Za-z0-9_-]{12,}
      | (?P<scheme>\b(?i:bearer)[ \t]{1,8})[A-Za-z0-9._~+/=-]{12,}
      | (?P<label>(?i:api[ _-]?key|password|token)[ \t]{0,8}[:=][ \t]{0,8}["']?)
        (?P<value>[^\s"',;]+)""",
    re.VERBOSE,
)
_CREDENTIAL = re.compile(r"auth|key|token|secret|cookie|sig", re.IGNORECASE)
_WORD = re.compile(r"\W{0,4}[^\W\d_][a-z]{0,15}\W{0,4}")
_SHORTEST_TOKEN = 8


def is_credential(name: str) -> bool:
    """Whether a header, or a name in an address's query, may carry a key."""
    return bool(_CREDENTIAL.search(name))


def redact_text(text: str, sparingly: bool = False) -> str:
    def hidden(found: re.Match[str]) -> str:
        if sparingly and found["label"] and _is_harmless(found["label"], found["value"]):
            return found[0]
        return (found["scheme"] or found["label"] or "") + REDACTED

    return _SECRET_TEXT.sub(hidden, text)


def redact(value: Any, sparingly: bool = False) -> Any:
    """A copy of JSON-like data without its secrets."""
    if isinstance(value, str):
        return redact_text(value, sparingly)
    if isinstance(value, dict):
        return {
            key: REDACTED
            if str(key).casefold() in _SECRET_KEYS and not (sparingly and _is_harmless(key, item))
            else redact(item, sparingly)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [redact(item, sparingly) for item in value]
    return value


def redact_sparingly(value: Any) -> Any:
    """For text that a program will be given again, in which "the next token: apple" must stay."""
    return redact(value, sparingly=True)


def _is_harmless(label: str, value: object) -> bool:
    if isinstance(value, bool) or value in (None, ""):
        return True
    if not label.casefold().startswith(("token", "secret", "authorization")):
        return False
    words = str(value).split()
    return all(len(word) < _SHORTEST_TOKEN or _WORD.fullmatch(word) for word in words)
