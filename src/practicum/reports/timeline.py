"""A step's requests and calls in the order in which they came, with a lane for each thread."""

from typing import NamedTuple

from practicum.grading.results import SeenCall, SeenExchange, StepResult

SERVICE_WORDS = {
    "tool": "ran",
    "question": "asked you",
    "embeddings": "embedded",
    "search": "searched",
    "moderation": "moderated",
    "other": "called",
}


class Moment(NamedTuple):
    """Either requests that were under way at once, by lane, or one call to another service."""

    at: float
    requests: dict[int, SeenExchange]
    call: SeenCall | None = None
    #: Requests just before it that were not kept.
    skipped: int = 0

    @property
    def verb(self) -> str:
        return SERVICE_WORDS.get(self.call.service, "called") if self.call else ""


class Timeline(NamedTuple):
    #: The threads' names. The step's plain reply has none.
    lanes: list[str]
    moments: list[Moment]
    summary: str
    skipped_calls: int


def timeline(step: StepResult) -> Timeline:
    lanes = list(dict.fromkeys(item.thread for item in step.conversation))
    events: list[SeenExchange | SeenCall] = [*step.conversation, *step.calls]
    moments: list[Moment] = []
    number = 0
    for event in sorted(events, key=lambda item: item.at):
        if isinstance(event, SeenCall):
            moments.append(Moment(event.at, {}, event))
            continue
        lane, skipped = lanes.index(event.thread), max(0, event.number - number - 1)
        number = max(number, event.number)
        row = moments[-1].requests if moments else {}
        if row and lane not in row and all(event.at < other.until for other in row.values()):
            row[lane] = event
        else:
            moments.append(Moment(event.at, {lane: event}, skipped=skipped))
    return Timeline(lanes, moments, _summary(step), max(0, step.totals.calls - len(step.calls)))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _summary(step: StepResult) -> str:
    totals = step.totals
    parts = [counted(totals.requests or len(step.conversation), "request")]
    parts += [counted(totals.calls, "other call")] * bool(totals.calls)
    parts += ["{:,} tokens in, {:,} out".format(*totals.tokens)] * any(totals.tokens)
    return " · ".join(parts)
