"""`sim test`: plays every reply of a scenario, and checks the simulator against itself."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from practicum.chat.request import ChatRequest, Message
from practicum.scenario.expect import NO_EXPECTATIONS
from practicum.scenario.graph import Option, Scenario, Transition
from practicum.server.gateway import chat_api
from practicum.simulator.cursors import Cursors
from practicum.simulator.exchange import Position
from practicum.simulator.route import route
from practicum.simulator.simulation import NO_DELAY, Settings, Simulation
from practicum.support.errors import PracticumError

_ASK = Option("probe", "Probe", "Hello")


def self_check(scenario: Scenario) -> int:
    """The number of replies that were played. Raises PracticumError at the first that fails."""
    api, played = chat_api(scenario), 0
    request = ChatRequest("chat", scenario.model, [Message("user", _ASK.prompt)], stream=True)
    for state, transition in _probes(scenario):
        cursors = Cursors(Position(state, scenario.seed), transition)
        first, second = (route(scenario, cursors, request)[1] for _ in range(2))
        if not (first.answer and second.answer):
            reason = first.rejection and first.rejection.message
            raise PracticumError(f"The self-check failed: a short request is refused. {reason}")
        stream = api.whole_stream(first.answer)
        is_same = stream == api.whole_stream(second.answer)
        _require(is_same, f"'{transition.id}' gave two different replies")
        said = msgspec.json.decode(api.plain(first.answer, b""))["choices"][0]["message"]
        adds_up = _reassembled(stream) == (said["content"] or "")
        _require(adds_up, f"the chunks of '{transition.id}' do not add up")
        played += 1
    simulation = Simulation(scenario, Settings(NO_DELAY))
    session = simulation.open_session()
    start = session.cursors.position
    session.cursors = Cursors(start, next(_probes(scenario), (None, None))[1])
    simulation.answer(session, request)
    simulation.reset(session)
    again = replace(session.cursors.position, identity=start.identity)
    _require(again == start, "reset left state behind")
    return played


def _probes(scenario: Scenario) -> Iterator[tuple[str, Transition]]:
    """Each transition, made to accept the probe's one message."""
    for name, state in scenario.states.items():
        for transition in state.transitions:
            yield name, replace(transition, option=_ASK, expect=NO_EXPECTATIONS, guard=None)


def _reassembled(stream: bytes) -> str:
    chunks = (
        msgspec.json.decode(line[6:]) for line in stream.split(b"\n") if line.startswith(b"data: {")
    )
    return "".join(chunk["choices"][0]["delta"].get("content") or "" for chunk in chunks)


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise PracticumError(f"The self-check failed: {otherwise}.")
