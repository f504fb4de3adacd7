"""All that is known of one step once its process has ended. Judging needs nothing else."""

from typing import Any

from msgspec import Struct, field

from practicum.runner.results import Ending, FileChange
from practicum.server.sessions import Exchange

FINISHED = Ending("completed")


class Evidence(Struct):
    exchanges: list[Exchange] = field(default_factory=list)
    ending: Ending = FINISHED
    #: From `context.record`.
    events: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, FileChange] = field(default_factory=dict)
    #: False for the built-in client, which sends each prompt alone.
    by_harness: bool = True
    #: The harness asked for the step's prompt.
    reached: bool = True

    @property
    def sent_a_request(self) -> bool:
        return any(exchange.body or exchange.request for exchange in self.exchanges)
