"""A recording's file, to which each request and its outcome is added as it comes."""

import json
import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import yaml

from practicum.chat.fingerprint import Fingerprint, called, said
from practicum.chat.reply import Fault
from practicum.chat.request import ToolCall
from practicum.providers.reading import Heard
from practicum.scenario.load import MAX_FILE_BYTES
from practicum.support.errors import PracticumError
from practicum.support.files import MIB, write_atomic
from practicum.support.locks import exclusively
from practicum.support.redaction import REDACTED, redact_sparingly

#: A shorter key is a placeholder such as "none", which would also match ordinary words.
SHORTEST_KEY = 8
_DEEPEST_ARGUMENTS = 20
#: The real service has already decided what fits.
_NO_LIMIT = 100_000_000
_OPENING = """\
# Recorded by `practicum record`. Edit it freely; `practicum serve` replays it.
schema_version: 2
id: recording
templates: false
"""
_LIKE_A_NUMBER = re.compile(r"[0-9e]+|0b[01]+")


@contextmanager
def claimed(path: Path, *, replace: bool, wait: float = 0) -> Iterator["Recording"]:
    """A recording that no other recorder can write to, even before its file is made."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise PracticumError(f"{path} cannot be used for a recording.", "End its name with .yaml.")
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = path.resolve().with_name(f".{path.resolve().name}.lock")
    with exclusively(lock, f"Another recorder is writing to {path}.", wait):
        try:
            if path.exists() and not replace:
                fix = "Add --force, or choose another name."
                raise PracticumError(f"{path} exists already.", fix)
            yield Recording(path)
        finally:
            with suppress(OSError):  # Windows removes it on release
                lock.unlink()


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path
        #: None unless the service has shown that it has one of its own.
        self.dialect: str | None = None
        #: The digest of each call that the model has made.
        self.calls: set[str] = set()
        self._keys: set[str] = set()
        self._head = b""
        self._entries: list[bytes] = []
        self._size = 0

    def __len__(self) -> int:
        return len(self._entries)

    def withhold(self, key: str) -> None:
        """Keep this text out of the file, wherever it turns up."""
        if len(key) >= SHORTEST_KEY:
            self._keys.add(key)

    def cleaned(self, text: str) -> str:
        return str(self._without_keys(redact_sparingly(text)))

    def holds_key(self, heard: Heard) -> bool:
        written = _written_reply(heard, keeps_ids=False)
        return bool(self._without_keys(redact_sparingly(written)) != written)

    def add(
        self,
        sent: Fingerprint,
        outcome: Heard | Fault | None,
        *,
        as_sent: dict[str, str] | None = None,
        reply_id: str = "",
        keeps_ids: bool = True,
    ) -> int:
        """Returns the entry's number. Without `keeps_ids`, a replay makes up its calls' ids."""
        asked = {"route": sent.route, "user": redact_sparingly(sent.prompt), "model": sent.model}
        entry: dict[str, Any] = {key: value for key, value in asked.items() if value}
        digests = sent.parts | {"exact": sent.exact}
        if isinstance(outcome, Fault):
            entry["reply"] = redact_sparingly(_written_fault(outcome))
        elif outcome:
            self.calls.update(map(called, outcome.reply.calls))
            entry["reply"] = redact_sparingly(_written_reply(outcome, keeps_ids))
            digests |= {"said": said(outcome.reply.text)} if outcome.reply.text.strip() else {}
        entry |= {key: one for key, one in (("reply_id", reply_id), ("as_sent", as_sent)) if one}
        text = _to_yaml([self._without_keys(entry)]) + f"  digests: {_on_one_line(digests)}\n"
        self._append(textwrap.indent(text, "  ", bool).encode())
        return len(self)

    def _append(self, entry: bytes) -> None:
        dialect = f"dialect: {self.dialect}\n" if self.dialect else ""
        head = f"{_OPENING}{dialect}context: {{limit: {_NO_LIMIT}}}\nrecorded:\n".encode()
        if len(head) + self._size + len(entry) > MAX_FILE_BYTES:
            message = f"The recording has reached the limit of {MAX_FILE_BYTES // MIB} MiB."
            raise PracticumError(message, "Record the rest in another file.")
        if head != self._head or not self.path.exists():
            write_atomic(self.path, b"".join([head, *self._entries, entry]))
        else:
            with self.path.open("ab", buffering=0) as file:
                end = file.tell()
                if file.write(entry) != len(entry):
                    file.truncate(end)
                    raise PracticumError(
                        f"There is no room to save {self.path}.", "Free some disk space."
                    )
        self._head, self._size = head, self._size + len(entry)
        self._entries.append(entry)

    def _without_keys(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._without_keys(key): self._without_keys(value[key]) for key in value}
        if isinstance(value, list):
            return [self._without_keys(item) for item in value]
        for key in self._keys if isinstance(value, str) else ():
            value = value.replace(key, REDACTED)
        return value


def _written_reply(heard: Heard, keeps_ids: bool) -> str | dict[str, Any]:
    reply = heard.reply
    calls = [
        _written_call(call) | ({"call_id": call.id} if keeps_ids and call.id else {})
        for call in reply.calls
    ]
    counts = msgspec.structs.asdict(heard.usage)
    written: dict[str, Any] = {
        "reasoning": reply.reasoning,
        "text": reply.text,
        "refusal": reply.refusal,
        **(calls[0] if len(calls) == 1 else {"calls": calls}),
        "finish": "" if reply.finish in ("stop", "tool_calls") else reply.finish[:128],
        "usage": {name: count for name, count in counts.items() if count is not None} or "",
    }
    empty: tuple[object, ...] = ("", [])
    written = {k: v for k, v in written.items() if v not in empty or k == "arguments"}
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


def _on_one_line(digests: dict[str, str]) -> str:
    written = {k: f"'{v}'" if _LIKE_A_NUMBER.fullmatch(v) else v for k, v in digests.items()}
    return "{" + ", ".join(f"{name}: {text}" for name, text in written.items()) + "}"
