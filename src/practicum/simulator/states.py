"""Following the graph, for a request that no user's prompt has placed."""

from itertools import takewhile

from practicum.chat.request import ChatRequest
from practicum.chat.text import normalise
from practicum.scenario.graph import Scenario, Transition
from practicum.scenario.match import RequestText, text_of
from practicum.simulator.callers import holds_prompt, resembles_prompt
from practicum.support.recent import Recent

#: A history that was followed before is looked for among so many of the last messages.
_LOOK_BACK = 8


def next_transition(scenario: Scenario, state_name: str, text: RequestText) -> Transition | None:
    state = scenario.states[state_name]
    opener = scenario.openers.get(text.last) if text.message.role == "user" else None
    if state.within is not None:
        if opener and state.within != text.last:
            return opener  # the client gave up on the step that it was in
        if scenario.rules and state.within and (rule := _side_question(scenario, text)):
            return rule
    for transition in state.transitions:
        if transition.match.accepts(text):
            return transition
    if opener:
        return opener
    for rule in scenario.rules:
        if rule.match.accepts(text):
            return rule
    default = state.default
    if default and default.option and scenario.policy.needs_prompts:
        said = (item for item in state.options if _has_prompt(scenario, item, text))
        default = next(said, None)
    return default or scenario.fallback


def _has_prompt(scenario: Scenario, entry: Transition, text: RequestText) -> bool:
    """A program may wrap a prompt, change it slightly, or put further messages after it."""
    assert entry.option is not None
    step, messages = scenario.prompted[entry.option.id], text.request.messages[: text.end]
    latest = [*takewhile(lambda item: item.role != "assistant", reversed(messages))]
    return holds_prompt(text_of(latest), step) or resembles_prompt(text.last, step)


def _side_question(scenario: Scenario, text: RequestText) -> Transition | None:
    """In mid-step, a rule answers a request that is not part of any conversation so far."""
    messages = text.request.messages[: text.end]
    if text.last in scenario.openers or any(
        item.role in ("assistant", "tool") for item in messages
    ):
        return None
    rules = (rule for rule in scenario.rules if rule.match.is_specific and rule.next_state is None)
    return next((rule for rule in rules if rule.match.accepts(text)), None)


def settle(transition: Transition, text: RequestText, harness_connected: bool) -> Transition:
    """The variant of a chosen transition that this request really takes."""
    if not harness_connected and transition.without_harness:
        return transition.without_harness
    if transition.guard and not transition.guard.accepts(text):
        return transition.otherwise or transition
    return transition


def follow_history(
    scenario: Scenario, request: ChatRequest, harness_connected: bool, reached: Recent[int, str]
) -> str:
    """The state reached by the replies that a request already holds.

    `reached` only saves time. It has the states of the histories that were followed before.
    """
    messages, state, start, key = request.messages, scenario.initial_state, 1, None
    unique = scenario.unique_prompts
    for position in range(len(messages) - 1, -1, -1):
        message = messages[position]
        if unique and message.role == "user" and normalise(message.content) in unique:
            start = position + 1  # only one step has this prompt, whatever came before it
            break
        if message.role == "assistant" and 0 < len(messages) - 1 - position <= _LOOK_BACK:
            setting = request.system, request.model, *[tool.name for tool in request.tools]
            here = hash((setting, harness_connected, *messages[: position + 1]))
            key = key or here
            if known := reached.get(here):
                state, start = known, position + 1
                break
    state = _replay(scenario, request, harness_connected, state, start)
    if key:
        reached.put(key, state)
    return state


def _replay(
    scenario: Scenario, request: ChatRequest, harness_connected: bool, state: str, start: int
) -> str:
    messages = request.messages
    for position in range(start, len(messages) - 1):
        reply = messages[position]
        if reply.role != "assistant" or messages[position - 1].role == "assistant":
            continue
        asked = RequestText(request, position)
        while (chosen := next_transition(scenario, state, asked)) is not None:
            taken = settle(chosen, asked, harness_connected)
            if reply.tool_calls and taken.held_in and not (taken.reply.calls or taken.computed):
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
