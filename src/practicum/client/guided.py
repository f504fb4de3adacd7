"""A guided conversation: the person picks from the scenario's menu, in any front end."""

import time
from collections.abc import Iterator

from practicum.client.simulator import Choice, Event, SimulatorClient
from practicum.support.errors import PracticumError

_POLL_SECONDS = 0.05


def serves(url: str, digest: str) -> bool:
    """Whether a simulator with this scenario answers at `url`."""
    try:
        with SimulatorClient(url, timeout=2.0) as client:
            return client.info().scenario_digest == digest
    except PracticumError:
        return False


class GuidedSession:
    def __init__(self, client: SimulatorClient) -> None:
        self.client = client
        while not (info := client.info()).ready:
            time.sleep(_POLL_SECONDS)
        self.info = info
        self.id = client.create_session()
        self._events_seen = 0

    def choices(self) -> list[Choice]:
        """Empty at the end of the conversation."""
        return self.client.menu(self.id).options

    def select(self, choice: Choice) -> str:
        return self.client.select(self.id, choice.id)

    def say_alone(self, prompt: str) -> Iterator[str]:
        return self.client.say_alone(self.id, self.info.model_alias, prompt)

    def new_events(self) -> list[Event]:
        if self.client.summary(self.id).event_count == self._events_seen:
            return []
        so_far = self.client.events(self.id)
        events = [event for event in so_far if event.sequence > self._events_seen]
        self._events_seen = events[-1].sequence if events else self._events_seen
        return events

    def watch_harness(self) -> Iterator[Event]:
        """What happens until a harness has carried the selected prompt through to its reply."""
        while True:
            menu = self.client.menu(self.id)
            yield from self.new_events()
            if menu.pending_option_id is None and not menu.awaiting_harness:
                return
            time.sleep(_POLL_SECONDS)

    def last_reply(self) -> str:
        return self.client.summary(self.id).interaction.last_response_content or ""


def describe_event(event: Event) -> str | None:
    """One line of model activity, or None for an event that is not worth a line."""
    return {
        "request_received": f"request: {event.message_count} message(s), "
        f"{event.prompt_tokens} simulated tokens",
        "response_planned": f"reply: {event.transition_id} ({event.state_before} -> "
        f"{event.state_after}), {event.completion_tokens} simulated tokens, {event.finish_reason}",
        "request_validation_failed": f"refused (422): {', '.join(event.difference_paths)}",
        "request_refused": f"refused ({event.status}): {event.code or 'invalid request'}",
        "fault_injected": f"scripted fault: {event.status or event.fault}",
        "client_disconnected": "the client left before the reply was complete",
    }.get(event.event_type)
