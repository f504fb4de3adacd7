"""Requests and calls as short lines, to show beside a conversation while it happens."""

import re
from typing import Literal, NamedTuple

from practicum.grading.results import SeenCall, SeenExchange, SeenMessage
from practicum.reports.timeline import SERVICE_WORDS, counted

_CALL_ID = re.compile(r"(?<=\)) as \S+?(?=; calls |$)")
_MAX_ADDED = 4
_MAX_CHARACTERS = 160


class Line(NamedTuple):
    text: str
    tone: Literal["heading", "plain", "quiet", "problem"] = "plain"


def request_lines(seen: SeenExchange) -> list[Line]:
    added = [message for message in seen.messages if not message.repeated]
    facts = [counted(len(seen.messages) + seen.omitted, "message")]
    facts += [f"leaves out {seen.dropped}"] if seen.dropped else []
    facts += [] if seen.waited is None else [f"retry after {seen.waited:.2f} s"]
    thread = f" [{seen.thread}]" if seen.thread else ""
    lines = [Line(f"Request {seen.number}{thread}: {', '.join(facts)}", "heading")]
    if (more := len(added) - _MAX_ADDED) > 0:
        lines.append(Line(f"+ {counted(more, 'earlier message')}", "quiet"))
    shown = added[-_MAX_ADDED:]
    return lines + [Line(f"+ {item.role}: {_in_brief(item)}", "quiet") for item in shown]


def outcome_lines(seen: SeenExchange, total: int, are_estimates: bool = False) -> list[Line]:
    """`total` counts the tokens of the whole chat."""
    if seen.reply is None:
        return [Line(f"Reply {seen.number}: {_cut(seen.problem, 400)}", "problem")]
    sent, written = seen.tokens
    tokens = f"{'about ' * are_estimates}{sent:,} + {written:,} tokens, {total:,} so far"
    return [Line(f"Reply {seen.number}: {_in_brief(seen.reply)}"), Line(tokens, "quiet")]


def call_lines(call: SeenCall) -> list[Line]:
    verb = SERVICE_WORDS[call.service].capitalize()
    result = [Line(f"-> {_cut(call.result)}", "problem" if call.failed else "plain")]
    return [Line(f"{verb} {_cut(call.asked)}", "heading"), *result * bool(call.result)]


def _in_brief(message: SeenMessage) -> str:
    calls = "" if message.role == "tool" else _CALL_ID.sub("", message.note)
    return "; ".join(map(_cut, filter(None, (message.content, calls)))) or "(empty)"


def _cut(text: str, most: int = _MAX_CHARACTERS) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 3]}..."
