"""What a request's form says about where it comes from. No word of any language is looked for."""

import hashlib
import json
import re
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from practicum.chat.reply import Reply
from practicum.chat.request import ChatRequest, Message, ToolCall
from practicum.chat.text import normalise, spellings
from practicum.scenario.graph import Step, Transition
from practicum.scenario.match import RequestText, text_of
from practicum.simulator.cursors import Asking, Turn
from practicum.simulator.exchange import Caller, PromptPlace

#: Times, counts, and ids in hexadecimal.
_NUMBERS = re.compile(r"[0-9a-f-]{8,}|\d+")
#: Two system texts that share so much are one, with a part that changes.
_ALIKE = 0.8
#: A shorter text could be part of another by chance.
_DISTINCTIVE = 12
_SHORTEST_QUOTE = 4
_COMPARED_CHARACTERS = 400


@lru_cache(maxsize=64)
def _finder(prompt: str) -> Callable[[str], object]:
    forms = {*map(normalise, spellings(prompt))}
    if len(prompt) >= _DISTINCTIVE:
        return lambda text: any(form in text for form in forms)
    return re.compile(rf"(?<![a-z0-9])({'|'.join(map(re.escape, forms))})(?![a-z0-9])").search


def holds_prompt(normalised: str, step: Step) -> bool:
    return bool(_finder(step.prompt)(normalised))


def without(prompt: str, message: Message) -> Message:
    """A short prompt is not taken out of a longer word, as "hi" would be out of "this"."""
    if len(prompt) >= _DISTINCTIVE:
        return replace(message, content=message.content.replace(prompt, " "))
    alone = rf"(?<![A-Za-z0-9]){re.escape(prompt)}(?![A-Za-z0-9])"
    return replace(message, content=re.sub(alone, " ", message.content))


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


def takes_over(request: ChatRequest, before: Asking, reply: Reply, due: Transition | None) -> bool:
    """It has none of the tools that were called, but others, or the system text that is due."""
    offered = {tool.name for tool in request.tools}
    if not (reply.calls and offered.isdisjoint(call.name for call in reply.calls)):
        return False
    if offered or due is None:
        return bool(offered)
    system = normalise(request.system)
    phrases = (*due.expect.system_phrases, *(due.guard.system if due.guard else ()))
    is_named = bool(phrases) and all(phrase.found_in(system) for phrase in phrases)
    return is_named and system != before.system


def asking_of(request: ChatRequest) -> Asking:
    said = (message for message in request.messages if message.role != "system")
    digest = hash((*sorted(tool.name for tool in request.tools), *said))
    has_format = request.response_format is not None
    return Asking(digest, normalise(request.system), has_format)


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _is_edit_of(system: str, earlier: str) -> bool:
    """It is the earlier text with something added, or with one small part changed."""
    if earlier and earlier in system:
        return True
    start = _shared_start(system, earlier)
    end = _shared_start(system[start:][::-1], earlier[start:][::-1])
    return start + end >= _ALIKE * max(len(system), len(earlier))


class StepRequest:
    """A request, seen from one step."""

    def __init__(self, text: RequestText, step: Step) -> None:
        self.text = text
        self.request = text.request
        self.step = step

    @cached_property
    def caller(self) -> Caller:
        request = self.request
        # A clock, an id or the prompt in the system text does not make it another agent.
        system = _NUMBERS.sub("", self.text.system.replace(normalise(self.step.prompt), ""))
        tools = sorted(tool.name for tool in request.tools)
        output = request.response_format.type if request.response_format else "text"
        agent = hashlib.sha256(repr((system, tools, output)).encode()).hexdigest()[:12]
        return Caller(agent, self._prompt_place(), request.model, request.stream)

    def _prompt_place(self) -> PromptPlace:
        last = self.text.last
        if last == normalise(self.step.prompt):
            return "last"
        if holds_prompt(last, self.step):
            quotes = self.step.parent is not None and holds_prompt(last, self.step.parent)
            return "transcript" if quotes else "wrapped"
        return "earlier" if holds_prompt(self.text.everything, self.step) else "absent"

    @cached_property
    def asking(self) -> Asking:
        return asking_of(self.request)

    @cached_property
    def without_prompt(self) -> RequestText:
        """For conditions that the prompt's own words should not meet."""
        prompt = self.step.prompt
        rest = [without(prompt, message) for message in self.request.messages]
        return RequestText(replace(self.request, messages=rest))

    @cached_property
    def has_only_an_old_prompt(self) -> bool:
        """An earlier step had the prompt's words too, and the request has them only from then."""
        if not any(holds_prompt(normalise(one.prompt), self.step) for one in self.step.path()[:-1]):
            return False
        latest = takewhile(lambda item: item.role != "assistant", reversed(self.request.messages))
        said = text_of([*latest])
        return bool(said) and not holds_prompt(said, self.step)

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
        is_brief = len(said) < _DISTINCTIVE and self.caller.prompt == "absent"
        if is_brief and turn.thread and turn.thread.when and not self.has_opening_of(turn):
            return False  # another worker's examples may well hold a "yes" too
        return bool(said) and any(said in message.content for message in self._replies)

    def quotes(self, turn: Turn) -> bool:
        said = normalise(turn.reply.text)
        return len(said) >= _SHORTEST_QUOTE and said in self.text.everything

    def is_edit_of(self, turn: Turn) -> bool:
        """It is the turn's request, but for a change to the system text or an added format."""
        now, before = self.asking, turn.asking
        is_same = now.digest == before.digest and now.has_format >= before.has_format
        return is_same and _is_edit_of(now.system, before.system)

    def has_opening_of(self, turn: Turn) -> bool:
        """Or, after a reply that calls for another try, has it with a reminder added."""
        texts = [message.content for message in self.request.messages]
        if not (turn.upcoming and turn.opening) or turn.reply.calls:
            return turn.opening in texts
        holds = str.__contains__ if len(turn.opening) >= _DISTINCTIVE else str.startswith
        return any(holds(text, turn.opening) for text in texts)
