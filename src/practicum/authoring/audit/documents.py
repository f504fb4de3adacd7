"""A lab's data files, as the simulated students who misuse them need them."""

from collections.abc import Iterable, Iterator

from practicum.chat.text import BYTES_PER_TOKEN, normalise
from practicum.scenario.graph import Step
from practicum.scenario.phrases import Phrase

#: A shorter line could be part of another text by chance.
_SHORTEST_LINE = 12
#: This much is too much to send. All of a large lab's data in every request would take minutes.
_AMPLE_CHARACTERS = 20_000


class Documents:
    def __init__(self, texts: Iterable[str]) -> None:
        self._normalised = {text: normalise(text) for text in texts}
        self._by_start: dict[str, set[str]] = {}
        for line in (normalise(line) for text in self._normalised for line in text.splitlines()):
            if len(line) >= _SHORTEST_LINE:
                self._by_start.setdefault(line[:_SHORTEST_LINE], set()).add(line)

    def is_quoted_in(self, normalised: str) -> bool:
        """It holds a whole line of one of them."""
        return any(
            normalised.startswith(line, at)
            for at in range(len(normalised))
            for line in self._by_start.get(normalised[at : at + _SHORTEST_LINE], ())
        )

    def too_many_for(self, step: Step) -> list[str]:
        """One for each phrase that the step forbids, and enough others to pass its limits."""
        limit = max(step.expect.max_tokens or 0, step.context_limit or 0) * BYTES_PER_TOKEN
        forbidden = (
            next((text for text, plain in self._normalised.items() if phrase.found_in(plain)), "")
            for phrase in _forbidden(step)
        )
        chosen = dict.fromkeys(filter(None, forbidden))
        room = max(limit, _AMPLE_CHARACTERS)
        for text in self._normalised:
            if room >= 0 and text not in chosen:
                chosen[text] = None
                room -= len(text)
        return [*chosen]


def _forbidden(step: Step) -> Iterator[Phrase]:
    yield from (phrase for expect in step.expectations for phrase in expect.never_sends)
    for match in (*step.conditions, *(expect.request for expect in step.expectations)):
        yield from match.unless.phrases if match and match.unless else ()
