"""Chooses a request's reply: by the step that the user began, or else by the graph."""

from itertools import takewhile

from msgspec.structs import replace

from practicum.chat.reply import ApiError, Reply
from practicum.chat.text import normalise
from practicum.scenario.graph import Scenario, Step, Transition
from practicum.scenario.match import ALWAYS, RequestText, text_of
from practicum.scenario.phrases import Phrase
from practicum.simulator.callers import StepRequest, holds_prompt
from practicum.simulator.cursors import Choice, Cursors
from practicum.simulator.states import next_transition
from practicum.simulator.threads import Threads

SIDE_CALL = "(side call)"


def choose(scenario: Scenario, cursors: Cursors, text: RequestText) -> Choice:
    step, known = cursors.step, cursors.side_calls
    asked = StepRequest(text, step) if step else None
    for answer in known.answers:
        if answer.words in text.everything:
            reply = _side_reply(answer.text or _query(scenario, step, text))
            return Choice(reply, step, None, None, asked.caller if asked else None, True)
    if asked:
        threads = Threads(scenario, cursors, asked)
        choice = threads.side_rule() if asked.caller in known.callers else threads.choose()
        return choice or Choice(_summary(scenario, text), step, None, None, asked.caller, True)
    if cursors.graded and not scenario.policy.refuses_mismatches:
        rules = (rule for rule in scenario.rules if rule.match.accepts(text))
        return Choice(next(rules, None) or _summary(scenario, text), is_side_call=True)
    if scenario.threaded and (choice := _by_threads(scenario, cursors, text)):
        return choice
    state = cursors.position.state
    if (transition := next_transition(scenario, state, text)) is None:
        message = f"The scenario has no reply to this message in the state '{state}'."
        raise ApiError(409, "scenario_no_match", message)
    return Choice(transition)


def _side_reply(words: str) -> Transition:
    return Transition(SIDE_CALL, ALWAYS, Reply(words), None)


def _summary(scenario: Scenario, text: RequestText) -> Transition:
    """It holds the lab's facts that the request held, so it will do for a summary in any words."""
    return _side_reply(f"Summary: {_facts_in(scenario, text) or 'small talk'}.")


def _query(scenario: Scenario, step: Step | None, text: RequestText) -> str:
    return f"{step.prompt if step else ''} {_facts_in(scenario, text)}".strip()


def _facts_in(scenario: Scenario, text: RequestText) -> str:
    kept = (
        words
        for fact in scenario.facts
        if fact.found_in(text.everything)
        for words in fact.alternatives
        if Phrase.of(words).found_in(text.everything)
    )
    return "; ".join(dict.fromkeys(kept))


def _by_threads(scenario: Scenario, cursors: Cursors, text: RequestText) -> Choice | None:
    """With no user to say which step is under way, the one that was last is asked first."""
    steps = list(scenario.threaded)
    if text.message.role == "user" and (entry := scenario.openers.get(text.last)):
        steps = [step for step in steps if step.entry is entry]
    latest = cursors.turns[-1].step if cursors.turns else None
    steps.sort(key=lambda step: (not holds_prompt(text.last, step), step is not latest))
    choices = (Threads(scenario, cursors, StepRequest(text, step)).choose() for step in steps)
    return next(filter(None, choices), None)


def follow_prompts(scenario: Scenario, cursors: Cursors, text: RequestText) -> Cursors:
    """Moves on from the user's step, if the request shows that the program has."""
    assert cursors.step is not None
    if step := _come_to(scenario, cursors, text):
        assert step.entry is not None
        rest = cursors.given_ahead[cursors.given_ahead.index(step) + 1 :]
        return replace(cursors.begin(step.entry, step), given_ahead=rest)
    is_another = text.last in scenario.openers and not holds_prompt(text.last, cursors.step)
    if is_another and not (cursors.graded or cursors.pending):
        return replace(cursors, step=None, turns=())
    return cursors


def _come_to(scenario: Scenario, cursors: Cursors, text: RequestText) -> Step | None:
    current, ahead = cursors.step, cursors.given_ahead
    if current is None or not ahead:
        return None
    latest = takewhile(lambda item: item.role == "user", reversed(text.request.messages))
    said, following, is_over = text_of([*latest][::-1]), ahead[0], cursors.step_is_over
    if holds_prompt(said, following):
        if is_over or not holds_prompt(said, current):
            return following
        # Both are there. The next one's words may be from an older turn, or from a template.
        now, later = normalise(current.prompt), normalise(following.prompt)
        is_newer = later in said.rpartition(now)[2]
        is_retry = any(turn.opening == text.message.content for turn in cursors.turns)
        return following if is_newer and cursors.turns and not is_retry else None
    if holds_prompt(said, current):
        return None
    if skipped_to := next((step for step in ahead if normalise(step.prompt) == text.last), None):
        return skipped_to

    def claims(step: Step) -> bool:
        there = replace(cursors, step=step)
        choice = Threads(scenario, there, StepRequest(text, step)).choose()
        return choice is not None and not choice.is_side_call

    return following if is_over and claims(following) and not claims(current) else None
