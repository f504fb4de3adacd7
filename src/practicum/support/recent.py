from collections import OrderedDict
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Recent(Generic[K, V]):
    """A mapping that forgets its least recently used entries once their weights pass a limit."""

    def __init__(self, capacity: int) -> None:
        self._entries: OrderedDict[K, tuple[V, int]] = OrderedDict()
        self._room = capacity

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, key: K) -> V | None:
        if (entry := self._entries.get(key)) is None:
            return None
        self._entries.move_to_end(key)
        return entry[0]

    def pop(self, key: K) -> V | None:
        if (entry := self._entries.pop(key, None)) is None:
            return None
        self._room += entry[1]
        return entry[0]

    def put(self, key: K, value: V, weight: int = 1) -> None:
        self.pop(key)
        self._entries[key] = (value, weight)
        self._room -= weight
        while self._room < 0:
            self._room += self._entries.popitem(last=False)[1][1]
