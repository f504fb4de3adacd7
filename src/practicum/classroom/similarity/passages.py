"""The lines that two programs share, for showing side by side."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from practicum.classroom.similarity.tokens import RUN, fingerprints, token_lines

#: How many of a run's places in the other program are tried.
_PLACES_TRIED = 8


class Lines(NamedTuple):
    file: str
    #: Counted from 0, and both included.
    first: int
    last: int


def shared_passages(
    left: Mapping[str, str], right: Mapping[str, str], ignored: set[int]
) -> list[tuple[Lines, Lines]]:
    """In the order of `left`. `ignored` are the runs of the starter."""
    their_runs = fingerprints(right).runs
    their_lines = {name: token_lines(name, text) for name, text in right.items()}
    places: dict[int, list[tuple[str, int]]] = {}
    for name, runs in their_runs.items():
        for at, run in enumerate(runs):
            if run not in ignored:
                places.setdefault(run, []).append((name, at))
    passages: list[tuple[Lines, Lines]] = []
    for name, runs in fingerprints(left).runs.items():
        lines = token_lines(name, left[name])
        for at, other, other_at, length in _matches(runs, their_runs, places):
            end = length + RUN - 2
            mine = Lines(name, lines[at], lines[at + end])
            theirs = Lines(other, their_lines[other][other_at], their_lines[other][other_at + end])
            if passages and _follows(passages[-1][0], mine) and _follows(passages[-1][1], theirs):
                before, beside = passages.pop()
                mine, theirs = _joined(before, mine), _joined(beside, theirs)
            passages.append((mine, theirs))
    return passages


def _matches(
    runs: list[int], theirs: Mapping[str, list[int]], places: Mapping[int, list[tuple[str, int]]]
) -> Iterator[tuple[int, str, int, int]]:
    """Where each longest match starts, here and there, and how many runs it has."""

    def length(at: int, other: list[int], other_at: int) -> int:
        count, most = 0, min(len(runs) - at, len(other) - other_at)
        while count < most and runs[at + count] == other[other_at + count]:
            if runs[at + count] not in places:
                break
            count += 1
        return count

    at = 0
    while at < len(runs):
        tried = places.get(runs[at], [])[:_PLACES_TRIED]
        if tried:
            count, name, start = max((length(at, theirs[n], s), n, s) for n, s in tried)
            yield at, name, start, count
            at += count
        else:
            at += 1


def _follows(earlier: Lines, later: Lines) -> bool:
    return earlier.file == later.file and earlier.first <= later.first <= earlier.last + 2


def _joined(earlier: Lines, later: Lines) -> Lines:
    return earlier._replace(last=max(earlier.last, later.last))
