"""A simulated student passes on the replies that it got, and not those that the reference got."""

import json
from collections.abc import Iterable

from msgspec.structs import replace

from practicum.authoring.audit.edits import is_side_call
from practicum.chat.request import Message
from practicum.grading.checks.conversation import answer_of
from practicum.grading.files import CONVERSATION_LOG
from practicum.runner.results import FileChange
from practicum.simulator.exchange import Exchange

#: A shorter reply could be part of another text by chance.
_SHORTEST_QUOTE = 8


class Substitutions:
    def __init__(self) -> None:
        self._heard: set[str] = set()
        #: Call ids depend on the requests before them.
        self._ids: dict[str, str] = {}
        #: What stands for a reply of the reference's, as a message and inside other messages.
        self._replies: dict[str, str] = {}
        self._quotes: dict[str, str] = {}

    def hear(self, recorded: Exchange, replayed: Exchange) -> None:
        if not (recorded.completed and replayed.completed):
            return
        old, new = answer_of(recorded).reply, answer_of(replayed).reply
        pairs = zip(old.calls, new.calls, strict=False)
        self._ids |= {was.id: now.id for was, now in pairs if was.id != now.id}
        self._heard.add(new.text)
        self._replies.pop(new.text, None)
        self._quotes.pop(new.text, None)
        self._substitute(recorded, new.text)

    def miss(self, recorded: Iterable[Exchange]) -> None:
        """Any of these replies that has not been heard by now cannot be passed on."""
        for item in recorded:
            is_open = item.completed and answer_of(item).reply.text not in self._replies
            if is_open and not is_side_call(item):
                self._substitute(item, "")

    def in_messages(self, messages: list[Message]) -> list[Message]:
        if not (self._ids or self._replies):
            return messages
        changed = ((message, self._in_message(message)) for message in messages)
        return [
            new
            for old, new in changed
            if new.role != "assistant" or new.content or new.tool_calls or not old.content
        ]

    def in_files(self, files: dict[str, FileChange]) -> dict[str, FileChange]:
        if (log := files.get(CONVERSATION_LOG)) is None or log.after is None:
            return files
        fresh = log.fresh
        earlier = log.after.removesuffix(fresh)
        for old, new in self._replies.items():
            for form in (json.dumps(old), json.dumps(old, ensure_ascii=False)):
                fresh = fresh.replace(form.encode(), json.dumps(new).encode())
        return files | {CONVERSATION_LOG: replace(log, after=earlier + fresh)}

    def _substitute(self, recorded: Exchange, new: str) -> None:
        answer = answer_of(recorded)
        if not (old := answer.reply.text) or old in self._heard:
            return
        self._replies[old] = new
        had_it = any(old in message.content for message in answer.request.messages)
        if len(old) >= _SHORTEST_QUOTE and not had_it:
            self._quotes[old] = new

    def _in_message(self, message: Message) -> Message:
        content = message.content
        if message.role == "assistant" and content in self._replies:
            content = self._replies[content]
        else:
            # Some frameworks write a call's id into the text.
            for old, new in (*self._quotes.items(), *self._ids.items()):
                content = content.replace(old, new)
        calls = tuple(replace(one, id=self._ids.get(one.id, one.id)) for one in message.tool_calls)
        answered = self._ids.get(message.tool_call_id or "", message.tool_call_id)
        return replace(message, content=content, tool_calls=calls, tool_call_id=answered)
