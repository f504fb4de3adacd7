"""A session: one run through a scenario, with its own evidence."""

from typing import Any

from msgspec import Struct

from practicum.scenario.graph import Scenario
from practicum.simulator.cursors import Cursors


class Session(Struct, eq=False):
    id: str
    #: The journal log that its evidence goes to.
    log: str
    scenario: Scenario
    cursors: Cursors
    attempt: int = 1
    run_boundary: int = 1
    events: int = 0
    #: Requests checked against a pending option, accepted or not.
    assessments: int = 0
    #: Requests to embed so far.
    embeddings: int = 0
    last_reply: str | None = None
    #: The last reply asked for tools.
    awaits_results: bool = False

    @property
    def mid_step(self) -> bool:
        """The model has more to say before the user speaks again."""
        cursors = self.cursors
        state = self.scenario.states[cursors.position.state]
        if cursors.step and len(cursors.step.threads) > 1 and cursors.turns:
            return not cursors.step_is_over
        return state.within is not None or (self.awaits_results and bool(state.transitions))

    def user_input(self) -> dict[str, Any]:
        """What the User Simulator has to say, as its `user-input` route gives it."""
        position, entry = self.cursors.position, self.cursors.pending
        common = {"backend": "simulator", "session_id": self.id, "state": position.state}
        if not (entry and (option := entry.option)):
            return common | {"status": "waiting_for_selection"}
        message = {"role": "user", "content": option.prompt}
        return common | {"status": "ready", "option_id": option.id, "message": message}
