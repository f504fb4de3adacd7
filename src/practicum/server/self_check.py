"""`sim test`: plays every reply of a scenario, and checks the simulator against itself."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from practicum.chat.reply import ApiError
from practicum.chat.request import ChatRequest, Message
from practicum.engine.turns import Position, advance
from practicum.scenario.graph import Expect, Option, Scenario, Transition
from practicum.server.gateway import chat_api
from practicum.server.sessions import Exchange
from practicum.server.simulation import NO_DELAY, Settings, Simulation
from practicum.support.errors import PracticumError

_ASK = Option("probe", "Probe", "Hello")


def self_check(scenario: Scenario) -> int:
    """The number of replies that were played. Raises PracticumError at the first that fails."""
    simulation = Simulation(scenario, Settings(NO_DELAY))
    api = chat_api(simulation)
    request = ChatRequest("chat", scenario.model, [Message("user", _ASK.prompt)], stream=True)
    played = 0
    try:
        for state, transition in _probes(scenario):
            position = Position(state, scenario.seed, pending=transition)
            first, second = (advance(scenario, position, request).answer for _ in range(2))
            stream = api.whole_stream(first)
            _require(
                stream == api.whole_stream(second), f"'{transition.id}' gave two different replies"
            )
            said = api.plain(first, b"")
            whole = msgspec.json.decode(said)["choices"][0]["message"]["content"] or ""
            _require(
                _reassembled(stream) == whole, f"the chunks of '{transition.id}' do not add up"
            )
            played += 1
        session = simulation.open_session()
        start = session.position
        session.position = replace(start, pending=next(_probes(scenario), (None, None))[1])
        if session.position.pending:
            simulation.answer(Exchange(session, b"", 0.0), request, api, True)
    except ApiError as refusal:
        raise PracticumError(
            f"The self-check failed: a short request is refused. {refusal}"
        ) from None
    simulation.reset(session)
    _require(replace(session.position, identity=start.identity) == start, "reset left state behind")
    return played


def _probes(scenario: Scenario) -> Iterator[tuple[str, Transition]]:
    """Each transition, made to accept the probe's one message."""
    for name, state in scenario.states.items():
        for transition in state.transitions:
            yield name, replace(transition, option=_ASK, expect=Expect(), guard=None)


def _reassembled(stream: bytes) -> str:
    chunks = (
        msgspec.json.decode(line[6:]) for line in stream.split(b"\n") if line.startswith(b"data: {")
    )
    return "".join(chunk["choices"][0]["delta"].get("content") or "" for chunk in chunks)


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise PracticumError(f"The self-check failed: {otherwise}.")
