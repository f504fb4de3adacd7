"""A step's requests and calls in order, with threads that overlap side by side."""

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
    """Either requests that were under way at once, by column, or one call to another service."""

    at: float
    requests: dict[int, SeenExchange]
    call: SeenCall | None = None
    #: Requests just before it that were not kept.
    skipped: int = 0
    columns: int = 1

    @property
    def verb(self) -> str:
        return SERVICE_WORDS.get(self.call.service, "called") if self.call else ""


class Timeline(NamedTuple):
    #: The step's plain reply has no name.
    threads: list[str]
    moments: list[Moment]
    summary: str
    skipped_calls: int


def timeline(step: StepResult) -> Timeline:
    places = _places(step.conversation)
    events: list[SeenExchange | SeenCall] = [*step.conversation, *step.calls]
    moments: list[Moment] = []
    number = 0
    for event in sorted(events, key=lambda item: item.at):
        if isinstance(event, SeenCall):
            moments.append(Moment(event.at, {}, event))
            continue
        (column, columns), skipped = places[event.thread], max(0, event.number - number - 1)
        number = max(number, event.number)
        row = moments[-1].requests if moments else {}
        if row and column not in row and all(event.at < other.until for other in row.values()):
            row[column] = event
        else:
            moments.append(Moment(event.at, {column: event}, None, skipped, columns))
    return Timeline([*places], moments, _summary(step), max(0, step.totals.calls - len(step.calls)))


def _places(exchanges: list[SeenExchange]) -> dict[str, tuple[int, int]]:
    """Each thread's column, and how many there are then. One that is alone has the whole width."""
    starts: dict[str, float] = {}
    ends: dict[str, float] = {}
    for item in exchanges:
        starts.setdefault(item.thread, item.at)
        ends[item.thread] = max(ends.get(item.thread, 0.0), item.until)
    groups: list[list[list[str]]] = []
    for thread, start in starts.items():
        columns = groups[-1] if groups else []
        free = [column for column in columns if ends[column[-1]] <= start]
        if len(free) == len(columns):
            groups.append([[thread]])
        elif free:
            free[0].append(thread)
        else:
            columns.append([thread])
    return {
        thread: (place, len(columns))
        for columns in groups
        for place, column in enumerate(columns)
        for thread in column
    }


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _summary(step: StepResult) -> str:
    totals = step.totals
    parts = [counted(totals.requests or len(step.conversation), "request")]
    parts += [counted(totals.calls, "other call")] * bool(totals.calls)
    parts += ["{:,} tokens in, {:,} out".format(*totals.tokens)] * any(totals.tokens)
    return " · ".join(parts)
