"""Room for what a service keeps between requests."""

from typing import Generic, TypeVar

from practicum.providers.api import to_json
from practicum.support.files import MIB
from practicum.support.recent import Recent

T = TypeVar("T")

MAX_STORED_BYTES = 32 * MIB
# Stands for the memory that even an empty entry takes.
_ENTRY_BYTES = 4096


class Storage(Generic[T]):
    """Forgets what was used longest ago."""

    def __init__(self) -> None:
        self._entries: Recent[str, T] = Recent(MAX_STORED_BYTES)
        self.get, self.pop = self._entries.get, self._entries.pop

    def put(self, key: str, value: T, contents: object) -> None:
        """It is weighed by the JSON of `contents`. The newest entry is kept whatever its size."""
        self._entries.put(key, value, min(_ENTRY_BYTES + len(to_json(contents)), MAX_STORED_BYTES))
