"""Simulated embeddings: unit vectors that are closer the more words two texts share."""

import hashlib
import math
import re
import struct
from array import array
from collections import Counter
from collections.abc import Mapping

from practicum.chat.text import normalise

# Chinese and Japanese are written without spaces, so each of their characters is a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
_SLOTS_PER_WORD = struct.Struct("<16I")


def words_in(text: str) -> list[str]:
    return _WORD.findall(normalise(text))


def embed(text: str, dimensions: int, meanings: Mapping[str, str]) -> "array[float]":
    """A word that is in `meanings` counts as the word that it has there."""
    words = [meanings.get(word, word) for word in words_in(text)]
    weights: dict[int, float] = {}
    for word, count in Counter(words or [text]).items():
        strength = 1 + math.log(count)
        for bits in _SLOTS_PER_WORD.unpack(hashlib.blake2b(word.encode()).digest()):
            slot = (bits >> 1) % dimensions
            weights[slot] = weights.get(slot, 0.0) + (strength if bits & 1 else -strength)
    if not (length := math.hypot(*weights.values())):
        weights, length = {0: 1.0}, 1.0
    vector = array("f", bytes(4 * dimensions))
    for slot, weight in weights.items():
        vector[slot] = weight / length
    return vector
