"""One request in, one exchange out. This is the only place that gives a request its reply."""

import hashlib
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from practicum.chat.fingerprint import fingerprint
from practicum.chat.reply import EPOCH, Answer, ApiError, Fault
from practicum.chat.request import ChatRequest
from practicum.chat.tokens import Context, completion_tokens, fit
from practicum.scenario.graph import MAIN, Scenario, Transition
from practicum.scenario.match import RequestText
from practicum.simulator import shaping
from practicum.simulator.callers import asking_of
from practicum.simulator.choice import choose, follow_prompts
from practicum.simulator.cursors import Choice, Cursors, Turn
from practicum.simulator.exchange import Exchange, Position, Rejection
from practicum.simulator.expectations import refuse_mismatch
from practicum.simulator.states import next_transition, settle

#: A session that nobody grades forgets older turns than these.
_KEPT_TURNS = 256


class Client(Struct, frozen=True):
    """What the caller's side of the wire adds to a request."""

    #: False for the User Simulator alone, which runs no tools and does not retry.
    is_harness: bool = True
    call_id: Callable[[str], str] = lambda token: f"call_{token[:24]}"
    #: Its server stops writing when the context is full.
    fills_window: bool = False


HARNESS = Client()


def route(
    scenario: Scenario, cursors: Cursors, request: ChatRequest, client: Client = HARNESS
) -> tuple[Cursors, Exchange]:
    """Pure. A rejected request moves no conversation on."""
    text = RequestText(request)
    if cursors.step is not None:
        cursors = follow_prompts(scenario, cursors, text)
    position, pending = cursors.position, cursors.pending
    exchange = Exchange(request, position, position, number=cursors.count + 1)
    try:
        if pending and (cursors.step is None or not client.is_harness):
            choice = Choice(pending)
            exchange.step, exchange.thread = pending.id, MAIN
        elif scenario.recorded and cursors.step is None:
            cursors, choice = _recorded(scenario, cursors, text)
        else:
            choice = choose(scenario, cursors, text)
            if choice.step is not None:
                _attribute(exchange, choice)
        context = (
            replace(scenario.context, policy="shift") if request.truncate else scenario.context
        )
        tokens, exchange.dropped_messages = fit(request, context)
        if pending and scenario.policy.refuses_mismatches:
            refuse_mismatch(pending, position.state, request, client.is_harness)
        choice.transition = settle(choice.transition, text, client.is_harness)
        if choice.transition.context_limit:
            fit(request, Context(choice.transition.context_limit))
        if choice.transition.computed:
            choice.transition = choice.transition.computed(choice.transition, request)
        room = (
            context.limit - tokens if client.fills_window and context.policy == "reject" else None
        )
        _answer(scenario, cursors, choice, exchange, client, tokens, room)
    except ApiError as error:
        exchange.rejection = Rejection.of(error)
        return replace(cursors, count=exchange.number), exchange
    return _moved_on(scenario, cursors, choice, exchange), exchange


def _recorded(scenario: Scenario, cursors: Cursors, text: RequestText) -> tuple[Cursors, Choice]:
    """Rules or a fallback that were added to a recording answer what it does not hold."""
    recorded = scenario.recorded
    assert recorded is not None
    sent = fingerprint(text.request, recorded.calls, recorded.edited)
    if taken := recorded.take(sent, cursors.replayed):
        return replace(cursors, replayed=taken[1]), Choice(taken[0].transition)
    if transition := next_transition(scenario, cursors.position.state, text):
        return cursors, Choice(transition)
    raise recorded.refusal(sent, cursors.replayed)


def _attribute(exchange: Exchange, choice: Choice) -> None:
    exchange.step = choice.step.id if choice.step else None
    exchange.thread = choice.thread.id if choice.thread else None
    exchange.follows = choice.parent.number if choice.parent else None
    exchange.caller = choice.caller


def _answer(
    scenario: Scenario,
    cursors: Cursors,
    choice: Choice,
    exchange: Exchange,
    client: Client,
    prompt_tokens: int,
    room: int | None,
) -> None:
    request, position, transition = exchange.request, cursors.position, choice.transition
    assert request is not None
    # Without a harness nobody would retry, so chance is left out of it.
    by_rate = scenario.random_faults and client.is_harness
    chance = _random_fault(scenario, cursors, choice) if by_rate else None
    exchange.by_chance = stays = chance is not None and chance.loses_reply
    fault = chance if stays else transition.fault or chance
    reply = transition.reply
    is_open = request.tool_choice == "auto" and not request.response_format
    if (reply.calls or not is_open) and not transition.is_recorded:
        seed = f"{position.seed}|{scenario.id}|{transition.id}|{position.call_rounds}"
        reply, exchange.put_off, exchange.made_up = shaping.fitted(
            scenario, cursors, choice, request, seed
        )
        reply = shaping.name_calls(reply, f"{seed}|{request.digest}", client.call_id)
        if exchange.put_off and not reply.calls:
            fault = chance  # the script stays where it is, so its fault would strike every retry
    if transition.is_recorded:
        reply = shaping.name_calls(reply, f"{transition.id}|{request.digest}", client.call_id)
        tokens = completion_tokens(reply)
    else:
        reply, tokens = shaping.limited(reply, request, room, fault)
    if usage := transition.usage:
        prompt_tokens = prompt_tokens if usage.input_tokens is None else usage.input_tokens
        tokens = tokens if usage.output_tokens is None else usage.output_tokens

    timing, index = transition.timing or scenario.timing, position.requests + 1
    key = (
        f"{scenario.digest}|{position.identity}|{index}|{position.seed}|{position.state}|"
        f"{transition.id}|{request.digest}"
    )
    token = transition.token or hashlib.sha256(key.encode()).hexdigest()[:24]
    created = EPOCH + int(position.clock_ms // 1000)
    exchange.answer = Answer(request, reply, token, created, prompt_tokens, tokens, timing, fault)
    exchange.reply_id = transition.id
    onward = transition.held_in if exchange.put_off else transition.next_state
    exchange.after = Position(
        position.state if stays or choice.is_side_call else onward or position.state,
        position.seed,
        position.identity,
        index,
        position.clock_ms + timing.elapsed_ms(tokens),
        position.call_rounds + bool(reply.calls),
    )


def _random_fault(scenario: Scenario, cursors: Cursors, choice: Choice) -> Fault | None:
    """In a graded run it depends on the conversation alone, whatever else the program sends."""
    draw: object = cursors.count + 1
    if cursors.graded:
        if not (choice.step and choice.thread):
            return None
        draw = f"{choice.step.id}|{choice.thread.id}|{choice.parent.depth if choice.parent else 0}"
    return drawn_fault(scenario, f"{cursors.position.seed}|{draw}")


def drawn_fault(scenario: Scenario, seed: str) -> Fault | None:
    digest = hashlib.sha256(seed.encode()).digest()
    roll = int.from_bytes(digest[:6]) / 2**48
    for rate, fault in scenario.random_faults:
        if (roll := roll - rate) < 0:
            return fault
    return None


def _moved_on(scenario: Scenario, cursors: Cursors, choice: Choice, exchange: Exchange) -> Cursors:
    turns = cursors.turns
    assert exchange.answer is not None
    # A request that could take no call has had nothing of the script, and begins nothing.
    if choice.caller is not None and not (exchange.put_off and not exchange.answer.reply.calls):
        upcoming = _upcoming(scenario, choice, exchange)
        if choice.thread or upcoming:
            turns = (
                *(turns if cursors.graded else turns[-_KEPT_TURNS:]),
                _turn(choice, exchange, upcoming),
            )
    return Cursors(
        exchange.after,
        cursors.pending if exchange.by_chance or choice.is_side_call else None,
        cursors.step,
        turns,
        exchange.number,
        cursors.graded,
        cursors.given_ahead,
        cursors.side_calls,
        cursors.replayed,
    )


def _upcoming(scenario: Scenario, choice: Choice, exchange: Exchange) -> Transition | None:
    transition = choice.transition
    if exchange.by_chance or exchange.put_off:
        if choice.parent:
            return choice.parent.upcoming
        return choice.thread.script[0] if choice.thread else None
    state = scenario.states.get(transition.next_state or "")
    return state.transitions[0] if state and state.within is not None else None


def _turn(choice: Choice, exchange: Exchange, upcoming: Transition | None) -> Turn:
    answer, parent = exchange.answer, choice.parent
    assert answer is not None
    assert choice.step is not None
    assert choice.caller is not None
    request = answer.request
    opening = request.messages[-1].content if request.messages else ""
    # A chain of turns is as long as its conversation, which only a graded run limits.
    is_endless = parent is not None and parent.depth > 4 * _KEPT_TURNS
    return Turn(
        exchange.number,
        None if is_endless else parent,
        choice.step,
        choice.thread,
        choice.caller,
        asking_of(request),
        parent.opening if parent else opening,
        choice.transition,
        answer.reply,
        exchange.lost_to is not None,
        upcoming,
        parent.depth + 1 if parent and not is_endless else 1,
    )
