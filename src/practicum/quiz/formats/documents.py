"""Questions in YAML, JSON and JSON Lines."""

from bisect import bisect_right
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from practicum.quiz.formats.collector import Collector
from practicum.quiz.formats.typed import FIELD_NAMES, Draft, collect_drafts, plain_name
from practicum.quiz.questions.model import LETTERS
from practicum.support.errors import InvalidFile, PracticumError, Problem
from practicum.support.yaml_document import Block, Items, Node, Unquoted, parse_document

_NAMES = FIELD_NAMES | {
    "misconceptions": ("misconceptions",),
    "observed": ("observed",),
    "rates": ("option rates",),
    "sample_size": ("n",),
    "pairs": ("pairs", "matches"),
    "key_index": ("key index", "answer index", "correct index"),
}
_NOTES = ("difficulty", "misconceptions", "observed")
_SHAPE = "Give each question 'text', 'options' and 'key'."


def read_document(text: str, found: Collector) -> None:
    repeats: list[Problem] = []
    root = parse_document(text, found.file, repeats)
    shared: dict[str, Any] = {}
    if isinstance(root, Block):
        top = {plain_name(name): value for name, value in root.items()}
        if (listed := top.get("questions", top.get("items"))) is not None:
            found.title = title if isinstance(title := top.get("title"), str) else ""
            shared = {
                name: _value(top[name]) for name in ("grade", "subject", "shuffle") if name in top
            }
            root = listed
    if isinstance(root, str):
        raise PracticumError(f"{found.file} holds no list of questions.", _SHAPE)
    entries, lines = (root, root.lines) if isinstance(root, Items) else ([root], [root.line])
    found.refuse_too_many(len(entries))
    drafts = [_draft(*entry, shared, found) for entry in zip(entries, lines, strict=True)]
    for problem in repeats:
        if at := bisect_right(lines, problem.line or 0):
            drafts[at - 1] = Draft(problem.line, {}, (problem.message, problem.fix))
        else:
            found.report(*problem[1:])
    collect_drafts(drafts, found, first=None)


def read_json_lines(text: str, found: Collector) -> None:
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    found.refuse_too_many(len(lines))
    drafts = [_json_line(line, number, found) for number, line in lines.items()]
    collect_drafts(drafts, found, first=None)


def _json_line(line: str, number: int, found: Collector) -> Draft:
    repeats: list[Problem] = []
    try:
        entry = parse_document(line, "line.json", repeats)
    except InvalidFile:
        fault = "This line is not valid JSON.", "Put one whole question on each line."
        return Draft(number, {}, fault)
    if repeats:
        return Draft(number, {}, ("A name is given twice.", "Keep one."))
    return _draft(entry, number, {}, found)


def _draft(entry: Node, line: int, shared: dict[str, Any], found: Collector) -> Draft:
    if not isinstance(entry, Block):
        return Draft(line, {}, ("This is not a question.", _SHAPE))
    names, misspelt = _fields_among(tuple(entry))
    for name, meant in misspelt:
        found.report(line, f"'{name}' is not known, and is not used.", f"Did you mean '{meant}'?")
    given = {field: _value(entry[name], field) for field, name in names.items()}
    fields = shared | {field: value for field, value in given.items() if value is not None}
    observed = {name: fields.pop(name, None) for name in ("rates", "sample_size")}
    if observed["rates"]:
        fields.setdefault("observed", observed)
    if isinstance(key := fields.get("key"), list) and len(key) == 1:
        fields["key"] = key[0]
    _unfold_options(fields)
    return Draft(line, fields)


@lru_cache(maxsize=256)
def _fields_among(names: tuple[str, ...]) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """Which name gives each field, and the names that look like a misspelt note."""
    unused = {plain_name(name): name for name in names}
    fields = {}
    for field, aliases in _NAMES.items():
        if alias := next((alias for alias in aliases if alias in unused), None):
            fields[field] = unused.pop(alias)
    close = ((name, get_close_matches(plain, _NOTES, 1, 0.8)) for plain, name in unused.items())
    return fields, [(name, meant[0]) for name, meant in close if meant]


def _value(node: Node, field: str = "") -> Any:
    """Scalars stay as typed, so `1.50` and `no` can be options. So can `null`."""
    if isinstance(node, dict):
        return {name: _value(value, field) for name, value in node.items()}
    if isinstance(node, list):
        return [_value(value, field) for value in node]
    is_null = isinstance(node, Unquoted) and node.value is None
    return None if is_null and field not in ("options", "key") else str(node)


def _is_folded(option: object) -> bool:
    return isinstance(option, dict) and "text" in option


def _unfold_options(fields: dict[str, Any]) -> None:
    """Options written as `{text: ..., correct: true}` or `{text: ..., misconception: ...}`."""
    options = fields.get("options")
    if not isinstance(options, list) or not any(map(_is_folded, options)):
        return
    parts = [option if _is_folded(option) else {"text": option} for option in options]
    fields["options"] = [part["text"] for part in parts]
    notes = [part.get("misconception") for part in parts]
    fields.setdefault("misconceptions", [None if note == "null" else note for note in notes])
    marks = [str(part.get("correct", part.get("is_correct"))).lower() for part in parts]
    right = [at for at, mark in enumerate(marks[: len(LETTERS)]) if mark in ("true", "yes")]
    if len(right) == 1:
        fields.setdefault("key_index", str(right[0]))
    elif right:
        fields.setdefault("key", [LETTERS[at] for at in right])
