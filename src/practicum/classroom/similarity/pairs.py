"""Which submissions share more code than the task itself explains."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import median_low
from typing import NamedTuple

from practicum.classroom.similarity.tokens import RUN

#: Of the smaller submission's own code, with rare runs counting for more.
_LEAST_SHARE, _SURE_SHARE = 0.6, 0.85
#: Between those two, a pair must be this far above the usual student's closest match. In a large
#: class or a narrow task, everyone has a fairly close one.
_ABOVE_USUAL = 0.25
#: About six lines. Short answers to one task are alike anyway.
_LEAST_RUNS = 60
#: Rarity cannot be told from a few submissions, so a small class is weighed as one of this size.
_SMALLEST_CLASS = 30
#: For each submission: how many holders of its rarest passages are counted, and how many of those
#: who turn up most are then compared in full. So time grows in step with the class.
_HOLDERS_COUNTED, _COMPARED = 3000, 12
#: Chance must be this much less likely than one pair in the whole class, as a natural logarithm.
_MARGIN = 12.0


class Pair(NamedTuple):
    #: Places in the list of submissions.
    first: int
    second: int
    share: float
    #: How unlikely it is that two people would both write the shared runs. It orders the pairs.
    rarity: float


class PairFinder:
    """`own` holds each submission's distinct runs, without those of the starter."""

    def __init__(self, own: Sequence["array[int]"], *, starter_is_known: bool) -> None:
        self._own = own
        self._holders: Counter[int] = Counter()
        for runs in own:
            self._holders.update(runs)
        # What many share is the usual way to do the task, or a starter that we were not shown.
        self._most = max(6 if starter_is_known else 2, len(own) // 5)
        size = max(len(own), _SMALLEST_CLASS)
        self._weights = [0.0, *(math.log(size / n) / RUN for n in range(1, len(own) + 1))]

    def pairs(self) -> list[Pair]:
        """The strongest first."""
        least_rarity = _MARGIN + math.log(max(1, math.comb(len(self._own), 2)))
        totals = [self._rarity(self._by_holders(runs)) for runs in self._own]
        found, closest = [], [0.0] * len(self._own)
        for first, second in sorted(self._candidates()):
            shared = set(self._own[first]).intersection(self._own[second])
            counts = self._by_holders(shared)
            rarity = self._rarity(counts)
            share = rarity / (min(totals[first], totals[second]) or 1)
            uncommon = sum(count for holders, count in counts.items() if holders <= self._most)
            for place in (first, second):
                closest[place] = max(closest[place], share)
            if share >= _LEAST_SHARE and rarity >= least_rarity and uncommon >= _LEAST_RUNS:
                found.append(Pair(first, second, share, rarity))
        least_share = min(_SURE_SHARE, median_low(closest or [0.0]) + _ABOVE_USUAL)
        found = [pair for pair in found if pair.share >= least_share]
        return sorted(found, key=lambda pair: (-round(pair.share * pair.rarity, 6), pair[:2]))

    def _by_holders(self, runs: Iterable[int]) -> Counter[int]:
        """How many of these runs are in one submission, how many in two, and so on."""
        return Counter(map(self._holders.__getitem__, runs))

    def _rarity(self, counts: Counter[int]) -> float:
        return math.fsum(self._weights[holders] * count for holders, count in counts.items())

    def _candidates(self) -> set[tuple[int, int]]:
        """Pairs in which one holds many of the other's rarest passages."""
        uncommon = {run for run, count in self._holders.items() if 1 < count <= self._most}
        holders: dict[int, list[int]] = defaultdict(list)
        for place, runs in enumerate(self._own):
            for run in uncommon.intersection(runs):
                holders[run].append(place)
        # The runs of one passage have the same holders, so each set of them is gone through once.
        passages: list[list[tuple[tuple[int, ...], int]]] = [[] for _ in self._own]
        sizes = Counter(map(tuple, holders.values()))
        for places in sorted(sizes, key=lambda places: (len(places), places)):
            for place in places:
                passages[place].append((places, sizes[places]))
        return {
            (min(place, other), max(place, other))
            for place, own in enumerate(passages)
            for other in _most_often_among(own)
            if other != place
        }


def _most_often_among(passages: list[tuple[tuple[int, ...], int]]) -> list[int]:
    """Each passage is its holders and its number of runs. The rarest come first."""
    shared: dict[int, int] = defaultdict(int)
    counted = runs = 0
    for places, size in passages:
        for place in places:
            shared[place] += size
        counted, runs = counted + len(places), runs + size
        if counted > _HOLDERS_COUNTED:
            break
    enough = min(runs / 3, _LEAST_RUNS)
    return [place for place, size in Counter(shared).most_common(_COMPARED + 1) if size >= enough]
