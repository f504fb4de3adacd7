"""Random numbers that depend only on the seed, the student and what is being decided.

Adding a student or a question therefore changes nobody else's answers.
"""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def digest(*parts: object) -> int:
    """Unlike `hash`, the same in every process."""
    return int.from_bytes(blake2b(ascii(parts).encode(), digest_size=8).digest(), "little")


class Dice:
    """Each roll gives one number per student, and the same label gives the same numbers."""

    def __init__(self, seed: int, student_ids: Iterable[str]) -> None:
        self._keys = np.array([digest(seed, name) for name in student_ids], dtype=np.uint64)

    def uniform(self, *label: object) -> Floats:
        """Strictly between 0 and 1, by SplitMix64's mixing function."""
        bits = self._keys + np.uint64(digest(*label))
        bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
        return (((bits ^ (bits >> 31)) >> 12).astype(np.float64) + 0.5) / 2**52

    def normal(self, *label: object) -> Floats:
        radius = np.sqrt(-2 * np.log(self.uniform(*label, "radius")))
        values: Floats = radius * np.cos(2 * np.pi * self.uniform(*label, "angle"))
        return values

    def gumbel(self, *label: object) -> Floats:
        """Added to log-probabilities, the largest wins with exactly its probability."""
        return -np.log(-np.log(self.uniform(*label)))
