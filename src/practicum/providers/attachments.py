"""Images, sound and files in a message are kept only as digests, which tell requests apart."""

import base64
import hashlib
from collections.abc import Iterator

from practicum.chat.text import canonical_json

_DATA_KEYS = ("data", "file_data")
_ADDRESS_KEYS = ("url", "image_url", "file_url", "fileUri", "file_id")


def attachment(sent: object) -> str:
    """For base64, a URL, or an object that holds either. The same bytes give the same digest in
    every provider's format."""
    return hashlib.sha256(next(_contents(sent))).hexdigest()


def _contents(sent: object) -> Iterator[bytes]:
    if isinstance(sent, dict):
        for key in (*_DATA_KEYS, *_ADDRESS_KEYS):
            if isinstance(text := sent.get(key), str):
                yield _decoded(text) if key in _DATA_KEYS else _addressed(text)
    yield _addressed(sent) if isinstance(sent, str) else canonical_json(sent)


def _addressed(url: str) -> bytes:
    return _decoded(url) if url.startswith("data:") else url.encode()


def _decoded(text: str) -> bytes:
    try:
        return base64.urlsafe_b64decode(text.rpartition(";base64,")[2] + "==")
    except ValueError:
        return text.encode()
