"""Which transition a message takes, and where a whole history leads."""

from collections.abc import Sequence

from practicum.chat.request import Message
from practicum.chat.text import normalise
from practicum.scenario.graph import Scenario, Transition


def choose(scenario: Scenario, state_name: str, message: Message) -> Transition | None:
    state = scenario.states[state_name]
    role, text = message.role, normalise(message.content)
    opener = scenario.openers.get(text) if role == "user" else None
    if opener and state.within is not None and state.within != text:
        return opener  # the client gave up on the step that it was in
    for transition in state.transitions:
        if transition.match.accepts(role, text):
            return transition
    return opener or choose_rule(scenario, role, text) or state.default or scenario.fallback


def choose_rule(scenario: Scenario, role: str, normalised: str) -> Transition | None:
    for rule in scenario.rules:
        if rule.match.accepts(role, normalised):
            return rule
    return None


def settle(transition: Transition, message: Message, harness_connected: bool) -> Transition:
    """The variant of a chosen transition that this request really takes."""
    if not harness_connected and transition.without_harness:
        return transition.without_harness
    guard = transition.guard
    if guard and not guard.accepts(message.role, normalise(message.content)):
        return transition.otherwise or transition
    return transition


def follow_history(
    scenario: Scenario, messages: Sequence[Message], harness_connected: bool = True
) -> str:
    """The state reached by the replies that a history already holds."""
    state = scenario.initial_state
    for position in range(_replay_from(scenario, messages), len(messages) - 1):
        reply, asked = messages[position], messages[position - 1]
        if reply.role != "assistant" or asked.role == "assistant":
            continue
        while (chosen := choose(scenario, state, asked)) is not None:
            taken = settle(chosen, asked, harness_connected)
            if reply.tool_calls and taken.held_in and not taken.reply.calls:
                state = taken.held_in  # `tool_choice` put a call first; the text is still to come
                break
            before, state = state, taken.next_state or state
            # A lost reply left no trace in the history: this one answered the retry.
            lost = taken.fault is not None and taken.fault.loses_reply
            if not lost or state == before or scenario.states[state].within is None:
                break
    return state


def has_memory(scenario: Scenario) -> bool:
    """Whether any reply leads out of the first state. If none does, histories need no replay."""
    start = scenario.states[scenario.initial_state]
    chosen = (*start.transitions, *scenario.rules, *scenario.openers.values(), start.default)
    taken = (way for item in chosen if item for way in (item, item.otherwise, item.without_harness))
    return any(way and way.next_state not in (None, start.name) for way in taken)


def _replay_from(scenario: Scenario, messages: Sequence[Message]) -> int:
    """A prompt that only one step has fixes the state, whatever came before it."""
    if scenario.unique_prompts:
        for position in range(len(messages) - 1, -1, -1):
            message = messages[position]
            if message.role == "user" and normalise(message.content) in scenario.unique_prompts:
                return position + 1
    return 1
