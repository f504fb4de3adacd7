"""Keeps keys and passwords out of evidence, reports and state files."""

import re
from typing import Any

REDACTED = "[REDACTED]"
_SECRET_KEYS = frozenset({"api_key", "apikey", "authorization", "password", "secret", "token"})
_SECRET_TEXT = re.compile(
    r"""(?<![A-Za-z0-9])(?:sk|pypi)-[A-Za-z0-9_-]{12,}
      | (?P<scheme>\b(?i:bearer)[ \t]{1,8})[A-Za-z0-9._~+/=-]{12,}
      | (?P<label>(?i:api[ _-]?key|password|token)[ \t]{0,8}[:=][ \t]{0,8}["']?)[^\s"',;]+""",
    re.VERBOSE,
)


def redact_text(text: str) -> str:
    return _SECRET_TEXT.sub(
        lambda found: (found["scheme"] or found["label"] or "") + REDACTED, text
    )


def redact(value: Any) -> Any:
    """A copy of JSON-like data without its secrets."""
    if isinstance(value, str):
        return redact_text(value)
    if isinstance(value, dict):
        return {
            key: REDACTED if str(key).casefold() in _SECRET_KEYS else redact(item)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [redact(item) for item in value]
    return value
