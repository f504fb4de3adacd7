"""The seven checks on conversation.jsonl."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from practicum.grading.checks.result import CheckResult, check
from practicum.grading.files import parse_jsonl
from practicum.runner.results import FileChange

Record = dict[str, Any]


def log_checks(
    change: FileChange, outcome: str, prompt: str, final_reply: str | None, models: Collection[str]
) -> list[CheckResult]:
    records, problem = _new_records(change)
    asked = {"event_type": "request", "role": "user", "content": prompt}
    request = _last(records, asked)
    if outcome == "error":
        ended: Record = {"event_type": "error", "status": "error"}
        result = _last([item for item in records if isinstance(item.get("error"), dict)], ended)
    else:
        ended = {"event_type": "response", "role": "assistant", "content": final_reply}
        result = None if final_reply is None else _last(records, ended)
    kind = ended["event_type"]
    found = [
        check(
            "log.jsonl",
            "conversation.jsonl parses, and has new records",
            records,
            "one JSON object on each line",
            problem or f"{len(records)} new record(s)",
            hint='Append json.dumps(record) + "\\n" to conversation.jsonl in '
            'context.artifacts_directory, opened with encoding="utf-8".',
        ),
        check(
            "log.appended",
            "The log keeps its earlier records",
            change.kept_earlier,
            "earlier records kept",
            "kept" if change.kept_earlier else "overwritten",
            hint='Open the log with mode "a", not "w".',
        ),
        _presence("log.request", "The prompt is logged as a request", asked, request, records),
        _presence(
            f"log.{kind}", f"The outcome is logged as a {kind} record", ended, result, records
        ),
    ]
    fields = _field_checks([request or {}, result or {}], models, outcome)
    if missing := next((item for item in (found[0], *found[2:]) if not item.passed), None):
        for item in (*(found[2:] if missing is found[0] else ()), *fields):
            item.caused_by = missing.id
    return [*found, *fields]


def _new_records(change: FileChange) -> tuple[list[Record], str | None]:
    if change.after is None:
        return [], "unreadable, or over 5 MiB" if change.exists else "there is no such file"
    try:
        parse_jsonl(change.after)
        return parse_jsonl(change.fresh), None
    except ValueError as error:
        return [], str(error)


def _last(records: list[Record], wanted: Record) -> Record | None:
    matches = (
        item for item in reversed(records) if all(item.get(k) == v for k, v in wanted.items())
    )
    return next(matches, None)


def _presence(
    check_id: str, label: str, wanted: Record, found: Record | None, records: list[Record]
) -> CheckResult:
    closest = found or _last(records, {"event_type": wanted["event_type"]})
    actual = {key: closest.get(key) for key in wanted} if closest else "no such record"
    hint = "Log it with these exact values." + (
        " It needs an `error` object." * ("status" in wanted)
    )
    return check(check_id, label, found, wanted, actual, hint=hint)


def _field_checks(pair: list[Record], models: Collection[str], outcome: str) -> list[CheckResult]:
    request, result = pair
    if outcome == "error":
        wanted: Record = {"status": "error", "error": {"type": "...", "message": "..."}}
        error = result.get("error") or {}
        well_ended = error.get("type") and error.get("message")
        well_ended = well_ended and result.get("role") is None and result.get("content") is None
    else:
        wanted = {"status": "success", "error": None}
        well_ended = _last([result], wanted) and "error" in result
    sent = {"status": "sent", "error": None}
    named = [item.get("model") for item in pair]
    stamps = [item.get("timestamp") for item in pair]
    return [
        check(
            "log.model",
            "Both records name the model",
            all(isinstance(name, str) and name in models for name in named),
            [next(iter(models))] * 2,
            named,
            hint='Write "model": context.model_name in every record.',
        ),
        check(
            "log.status",
            "Both records have the right status and error",
            _last([request], sent) and "error" in request and well_ended,
            [sent, wanted],
            [{key: item[key] for key in sent if key in item} for item in pair],
            hint="`error` is always there, even as null. An error record has no role or content.",
        ),
        check(
            "log.timestamp",
            "Both records have a UTC timestamp",
            all(map(_is_utc, stamps)),
            "ISO 8601, ending in Z or +00:00",
            stamps,
            hint="Use datetime.now(timezone.utc).isoformat().",
        ),
    ]


def _is_utc(stamp: object) -> bool:
    try:
        return isinstance(stamp, str) and datetime.fromisoformat(stamp).utcoffset() == timedelta(0)
    except ValueError:
        return False
