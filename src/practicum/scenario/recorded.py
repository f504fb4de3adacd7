"""The requests of a recording, and which of them a new request is."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from practicum.chat.fingerprint import PARTS, Fingerprint, called, said, steady
from practicum.chat.reply import ApiError

if TYPE_CHECKING:
    from practicum.scenario.graph import Transition

NOT_RECORDED = "not_recorded"
_COMPARED_WORDS = 200
_SHOWN_CHARACTERS = 300


class AsSent(NamedTuple):
    body: bytes
    content_type: bytes
    form: str


class Entry(NamedTuple):
    #: Its place in the file, from 1.
    number: int
    asked: Fingerprint
    transition: "Transition"
    #: The digest of the reply's text as the service gave it.
    said: str
    as_sent: AsSent | None


class Recorded:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(entries)
        self.calls = {called(one) for e in self.entries for one in e.transition.reply.calls}
        self.routes = {entry.asked.route for entry in self.entries}
        #: By the id of the reply that each is sent in place of.
        self.as_sent = {entry.transition.id: entry.as_sent for entry in self.entries}
        self._by_digest: dict[str, list[Entry]] = defaultdict(list)
        self._by_prompt: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        #: Replies that were edited or redacted come back changed in later requests' histories.
        self.edited: dict[str, str] = {}
        for entry in self.entries:
            self._by_digest[entry.asked.exact].append(entry)
            self._by_prompt[_key(entry.asked)].append(entry)
            if entry.said and entry.said != (now := said(entry.transition.reply.text)):
                self.edited[now] = entry.said
                self.as_sent[entry.transition.id] = None
        for entry in self.entries:
            self.edited.pop(entry.said, None)

    def take(self, sent: Fingerprint, used: int) -> tuple[Entry, int] | None:
        """The entry for a request, and `used`, which has a bit for each entry, once it has it.

        A request that was recorded several times gets its replies in order, and then again.
        """
        alike = self._by_digest.get(sent.exact)
        if not alike:
            alike = [
                e for e in self._by_prompt.get(_key(sent), ()) if not e.asked.differences(sent)
            ]
            alike = [entry for entry in alike if entry.asked.model == sent.model] or alike
        if not alike:
            return None
        entry = next((entry for entry in alike if not used >> entry.number & 1), None)
        if entry is None:
            entry, used = alike[0], used & ~sum(1 << entry.number for entry in alike)
        return entry, used | 1 << entry.number

    def refusal(self, sent: Fingerprint, used: int) -> ApiError:
        """Names the nearest recorded request, and how this one differs from it."""
        words = set(sent.prompt.split()[:_COMPARED_WORDS])

        def nearness(entry: Entry) -> tuple[float, int]:
            own = set(entry.asked.prompt.split()[:_COMPARED_WORDS])
            overlap = len(own & words) / len(own | words) if own or words else 1
            is_waiting = not used >> entry.number & 1
            return 2 * overlap - len(entry.asked.differences(sent)), is_waiting

        same_kind = (entry for entry in self.entries if entry.asked.route == sent.route)
        if nearest := max(same_kind, key=nearness, default=None):
            differences = [PARTS[name] for name in nearest.asked.differences(sent)]
            differences[:0] = ["the prompt"] * (
                _key(nearest.asked) != _key(sent) and not sent.route
            )
            detail = (
                f"The nearest is number {nearest.number}, which differs in "
                f"{' and '.join(differences)}.\n"
                f"  recorded: {_shown(nearest.asked, sent)}\n"
                f"  sent:     {_shown(sent, nearest.asked)}\n"
            )
        else:
            detail = f"The recording has no {sent.route or 'chat'} request. "
        message = f"This request was not recorded. {detail}If you meant to change it, record again."
        return ApiError(400, NOT_RECORDED, message)


def _key(asked: Fingerprint) -> tuple[str, str]:
    return asked.route, "" if asked.route else steady(asked.prompt)


def _shown(asked: Fingerprint, other: Fingerprint) -> str:
    """Its prompt, from a little before the place where the two part."""
    if not asked.prompt:
        return asked.route or ("(tool results)" if "results" in asked.parts else "(no prompt)")
    pairs = enumerate(zip(asked.prompt, other.prompt, strict=False))
    same = next((at for at, (one, two) in pairs if one != two), len(other.prompt))
    start = 0 if asked.prompt == other.prompt else max(0, min(same, len(asked.prompt)) - 60)
    end = start + _SHOWN_CHARACTERS
    return "..." * (start > 0) + repr(asked.prompt[start:end]) + "..." * (end < len(asked.prompt))
