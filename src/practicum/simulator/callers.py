"""What a request's form says about where it comes from. No word of any language is looked for."""

import hashlib
import json
import re
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import Any

from practicum.chat.reply import Reply
from practicum.chat.request import ChatRequest, Message, ToolCall
from practicum.chat.text import normalise
from practicum.scenario.graph import Step
from practicum.scenario.match import RequestText
from practicum.simulator.cursors import Turn
from practicum.simulator.exchange import Caller

_DIGITS = re.compile(r"\d+")
#: A shorter text could be part of another by chance.
_DISTINCTIVE = 12
_SHORTEST_QUOTE = 4
_COMPARED_CHARACTERS = 400


@lru_cache(maxsize=64)
def _finder(prompt: str) -> Callable[[str], object]:
    forms = {normalise(prompt), normalise(json.dumps(prompt)[1:-1])}
    if len(prompt) >= _DISTINCTIVE:
        return lambda text: any(form in text for form in forms)
    return re.compile(rf"(?<![a-z0-9])({'|'.join(map(re.escape, forms))})(?![a-z0-9])").search


def holds_prompt(normalised: str, step: Step) -> bool:
    return bool(_finder(step.prompt)(normalised))


def resembles_prompt(normalised: str, step: Step) -> bool:
    """It is the prompt, cut short or slightly changed."""
    prompt = normalise(step.prompt)
    if len(normalised) >= _DISTINCTIVE and normalised in prompt:
        return True
    pair = normalised[:_COMPARED_CHARACTERS], prompt[:_COMPARED_CHARACTERS]
    return len(normalised) < 2 * len(prompt) and SequenceMatcher(None, *pair, False).ratio() > 0.75


def parsed_arguments(call: ToolCall) -> Any:
    try:
        return json.loads(call.arguments)
    except (ValueError, RecursionError):
        return call.arguments


def takes_over(request: ChatRequest, reply: Reply) -> bool:
    """The request has tools, but none that the reply called."""
    offered = {tool.name for tool in request.tools}
    return bool(offered and reply.calls) and offered.isdisjoint(call.name for call in reply.calls)


class StepRequest:
    """A request, seen from one step."""

    def __init__(self, text: RequestText, step: Step) -> None:
        self.text = text
        self.request = text.request
        self.step = step

    @cached_property
    def caller(self) -> Caller:
        request, last = self.request, self.text.last
        # A clock or the prompt in the system text does not make it another agent.
        system = _DIGITS.sub("", self.text.system.replace(normalise(self.step.prompt), ""))
        tools = sorted(tool.name for tool in request.tools)
        output = request.response_format.type if request.response_format else "text"
        agent = hashlib.sha256(repr((system, tools, output)).encode()).hexdigest()[:12]
        if last == normalise(self.step.prompt):
            return Caller(agent, "last")
        if holds_prompt(last, self.step):
            quotes = self.step.parent is not None and holds_prompt(last, self.step.parent)
            return Caller(agent, "transcript" if quotes else "wrapped")
        is_held = holds_prompt(self.text.everything, self.step)
        return Caller(agent, "earlier" if is_held else "absent")

    @cached_property
    def _replies(self) -> list[Message]:
        """The model's messages since the prompt, or all of them if the prompt is not there."""
        messages, prompt = self.request.messages, self.step.prompt
        start = next((at for at, item in enumerate(messages) if prompt in item.content), 0)
        return [item for item in messages[start:] if item.role == "assistant"]

    @cached_property
    def _call_ids(self) -> set[str | None]:
        messages = self.request.messages
        made = {call.id for message in messages for call in message.tool_calls}
        return made | {message.tool_call_id for message in messages}

    def carries_call_id(self, turn: Turn) -> bool:
        """As a call, as a result, or written out in text."""
        return any(
            call.id and (call.id in self._call_ids or call.id.casefold() in self.text.everything)
            for call in turn.reply.calls
        )

    def carries(self, turn: Turn) -> bool:
        """It has the turn's reply as a message of the model's."""
        if calls := turn.reply.calls:
            wanted = calls[0].name, parsed_arguments(calls[0])
            sent = (call for message in self._replies for call in message.tool_calls)
            return any((call.name, parsed_arguments(call)) == wanted for call in sent)
        said = (turn.reply.text or turn.reply.refusal).strip()
        return bool(said) and any(said in message.content for message in self._replies)

    def quotes(self, turn: Turn) -> bool:
        said = normalise(turn.reply.text)
        return len(said) >= _SHORTEST_QUOTE and said in self.text.everything

    def has_opening_of(self, turn: Turn) -> bool:
        """Or, after a reply that calls for another try, has it with a reminder added."""
        texts = [message.content for message in self.request.messages]
        may_add = turn.upcoming and not turn.reply.calls and len(turn.opening) >= _DISTINCTIVE
        return any(turn.opening in text for text in texts) if may_add else turn.opening in texts
