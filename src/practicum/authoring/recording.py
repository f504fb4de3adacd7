"""Gathers live exchanges into the steps of a version 2 scenario, and keeps its file up to date."""

import json
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from practicum.chat.reply import Fault, Reply
from practicum.chat.request import ChatRequest, Message, ToolCall
from practicum.chat.text import normalise
from practicum.providers.reading import Heard
from practicum.scenario.load import MAX_FILE_BYTES
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, write_atomic
from practicum.support.redaction import REDACTED, redact

#: A shorter key is a placeholder such as "none", which would also match ordinary words.
SHORTEST_KEY = 8
_LONGEST_PROMPT = 200_000
_DEEPEST_ARGUMENTS = 20
_OPENING = "# Recorded by `practicum record`. Edit it freely; `practicum serve` replays it.\n"


@dataclass(eq=False)
class _Step:
    id: str
    parent: "_Step | None"
    user: str
    replies: list[Any] = field(default_factory=list)
    #: The last reply was a fault, so the same prompt again is a retry.
    awaits_retry: bool = False
    awaited_calls: frozenset[str] = frozenset()
    #: Its part of the file.
    text: str = ""


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.dialect = "openai"
        self._steps: list[_Step] = []
        self._by_prompt: dict[tuple[_Step | None, str], _Step] = {}
        #: By the id of a reply, or of a call in one.
        self._by_id: dict[str, _Step] = {}
        self._keys: set[str] = set()

    def __len__(self) -> int:
        return len(self._steps)

    def withhold(self, key: str) -> None:
        """Keep this text out of the file, wherever it turns up."""
        if len(key) >= SHORTEST_KEY:
            self._keys.add(key)

    def add(self, request: ChatRequest, outcome: Heard | Fault) -> str | None:
        """The id of the step that gained a reply, or None for a turn that has one already."""
        step, is_new_turn = self._place(request)
        if isinstance(outcome, Heard):
            ids = [outcome.id, *(call.id for call in outcome.reply.calls)]
            self._by_id |= dict.fromkeys(ids, step)
        if not is_new_turn:
            return None
        step.awaits_retry = isinstance(outcome, Fault)
        if isinstance(outcome, Fault):
            step.replies.append(_written_fault(outcome))
        else:
            step.replies.append(_written_reply(outcome.reply))
            step.awaited_calls = frozenset(call.id for call in outcome.reply.calls)
        self._save(step)
        return step.id

    def _place(self, request: ChatRequest) -> tuple[_Step, bool]:
        """The request's step, and whether that step still lacks the reply to it."""
        *earlier, latest = _turns(request.messages)
        step = self._by_id.get(request.previous_response_id or "")
        for turn in earlier:
            step = self._known_step(step, turn) or step
        if known := self._known_step(step, latest):
            answered = {message.tool_call_id for message in latest}
            if any(message.role == "tool" for message in latest):
                return known, bool(answered & known.awaited_calls)
            return known, known.awaits_retry and not known.awaited_calls
        new = _Step(f"step-{len(self._steps) + 1}", step, _prompt(latest))
        self._steps.append(new)
        self._by_prompt[step, normalise(new.user)] = new
        return new, True

    def _known_step(self, parent: _Step | None, turn: list[Message]) -> _Step | None:
        for message in turn:
            if message.role == "tool":
                return self._by_id.get(message.tool_call_id or "", parent)
        return self._by_prompt.get((parent, normalise(_prompt(turn))))

    def _save(self, step: _Step) -> None:
        position = self._steps.index(step)
        written: dict[str, Any] = {"id": step.id}
        if step.parent is not (self._steps[position - 1] if position else None):
            written["after"] = step.parent.id if step.parent else "start"
        if step.user.strip() and len(step.user) <= _LONGEST_PROMPT:
            written["user"] = step.user
        written["reply"] = step.replies[0] if len(step.replies) == 1 else step.replies
        step.text = textwrap.indent(_to_yaml([self._without_keys(redact(written))]), "  ", bool)
        settings = {"schema_version": 2, "id": "recording", "templates": False}
        settings |= {} if self.dialect == "openai" else {"dialect": self.dialect}
        steps = "\n".join(step.text for step in self._steps)
        content = f"{_OPENING}{_to_yaml(settings)}steps:\n{steps}".encode()
        if len(content) > MAX_FILE_BYTES:
            message = f"The recording has passed the limit of {MAX_FILE_BYTES // MIB} MiB."
            raise PracticumError(message, "Start another with a new --output.")
        write_atomic(self.path, content)

    def _without_keys(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._without_keys(key): self._without_keys(value[key]) for key in value}
        if isinstance(value, list):
            return [self._without_keys(item) for item in value]
        for key in self._keys if isinstance(value, str) else ():
            value = value.replace(key, REDACTED)
        return value


def _turns(messages: list[Message]) -> list[list[Message]]:
    """What the client said before each of the model's replies, and after the last."""
    turns: list[list[Message]] = [[]]
    for message in messages:
        if message.role in ("user", "tool"):
            turns[-1].append(message)
        elif message.role == "assistant" and turns[-1]:
            turns.append([])
    return turns if turns[-1] or len(turns) == 1 else turns[:-1]


def _prompt(turn: list[Message]) -> str:
    return turn[-1].content if turn and turn[-1].role == "user" else ""


def _written_reply(reply: Reply) -> str | dict[str, Any]:
    calls = [_written_call(call) for call in reply.calls]
    written: dict[str, Any] = {
        "reasoning": reply.reasoning,
        "text": reply.text,
        "refusal": reply.refusal,
        **(calls[0] if len(calls) == 1 else {"calls": calls}),
        "finish": reply.finish if reply.finish in ("length", "content_filter") else "",
    }
    written = {key: value for key, value in written.items() if value not in ("", [])}
    return reply.text if written.keys() <= {"text"} else written


def _written_call(call: ToolCall) -> dict[str, Any]:
    """Arguments are a mapping, which is easier to edit, unless only their text can be exact."""
    written = {"call": call.name[:128] or "unnamed", "arguments": call.arguments}
    try:
        arguments = json.loads(call.arguments)
        tidy = json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return written
    fits = isinstance(arguments, dict) and _depth(arguments) <= _DEEPEST_ARGUMENTS
    merges = b'"<<":' in tidy  # a key that YAML gives a meaning of its own
    return written | {"arguments": arguments} if fits and not merges else written


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [x for item in level for x in (item.values() if isinstance(item, dict) else item)]
    return depth


def _written_fault(fault: Fault) -> dict[str, Any]:
    written = {
        **({"status": fault.status} if fault.kind == "status" else {"kind": fault.kind}),
        "retry_after": fault.retry_after and min(fault.retry_after, 3600.0),
        "code": fault.code and fault.code[:128],
        # A service that refuses a key quotes part of it.
        "message": fault.status not in (401, 403) and fault.message,
        "clean": fault.clean,
    }
    return {"fault": {key: value for key, value in written.items() if value}}


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = None
        if not text.replace("\n", "").isprintable() or text.endswith("\n\n") or text.isspace():
            style = '"'
        elif "\n" in text:
            style = "|"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def _to_yaml(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=96)
