"""Checks on the files that a lab asks a harness to write."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from practicum.grading.checks.result import CheckResult, check, forbidding
from practicum.grading.files import parse_jsonl
from practicum.runner.results import FileChange
from practicum.scenario.common import ArtifactRule

_WHERE = "Write it under context.artifacts_directory, as a plain file."


def artifact_checks(number: int, rule: ArtifactRule, change: FileChange) -> list[CheckResult]:
    checks = list(_checks(rule, change))
    if _only_forbids(rule):
        checks = [item for item in checks if item.required]
    root = next(
        (item for item in checks if not item.passed and item.id in ("current", "jsonl")), None
    )
    prefix = f"artifact.{number}.{rule.path}."
    for item in checks:
        if root and item is not root and not item.passed:
            item.caused_by = prefix + root.id.removeprefix(prefix)
        item.id = prefix + item.id
    return checks


def _only_forbids(rule: ArtifactRule) -> bool:
    """Then a program that writes no file at all has kept the rule."""
    forbidden = [wanted for wanted in rule.record_counts if not wanted.count]
    return bool(forbidden) and rule == ArtifactRule(rule.path, "jsonl", record_counts=forbidden)


def _checks(rule: ArtifactRule, change: FileChange) -> Iterator[CheckResult]:
    path = rule.path
    found = "a file" if change.exists else "no such file"
    yield check("exists", f"{path} exists", change.exists, "a file", found, hint=_WHERE)
    if not change.exists:
        return
    readable = f"{path} is UTF-8 text of at most 5 MiB"
    if change.after is None:
        yield check("utf8", readable, False, "UTF-8 text", "unreadable, or too large")
        return
    fresh = change.fresh
    label = f"{path} is written during this step"
    yield check("current", label, fresh, "new content", f"{len(fresh)} new byte(s)", hint=_WHERE)
    try:
        text = fresh.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        yield check(
            "utf8", readable, False, "UTF-8 text", str(error), hint='Open it with encoding="utf-8".'
        )
        return
    yield from _record_checks(rule, fresh)
    for wanted, phrases in ((True, rule.contains), (False, rule.not_contains)):
        for phrase in phrases:
            # On Windows, Python writes each newline as CR LF.
            present = phrase in text or phrase in text.replace("\r\n", "\n")
            digest = hashlib.sha256(phrase.encode()).hexdigest()[:8]
            yield check(
                f"{'contains' if wanted else 'not-contains'}.{digest}",
                f"{path} {'holds' if wanted else 'does not hold'} {phrase!r}",
                present == wanted,
                phrase if wanted else f"no {phrase!r}",
                text[-1000:],
                hint="Letter case counts." if wanted else "Leave that text out of the file.",
            )


def _record_checks(rule: ArtifactRule, fresh: bytes) -> Iterator[CheckResult]:
    path = rule.path
    records: list[dict[str, Any]] = []
    if rule.format == "jsonl":
        try:
            records, problem = parse_jsonl(fresh), None
        except ValueError as error:
            problem = str(error)
        yield check(
            "jsonl",
            f"{path} has one JSON object on each line",
            problem is None,
            "JSON objects",
            problem or f"{len(records)} record(s)",
            hint='Write json.dumps(record) + "\\n", with no indent.',
        )
    if least := rule.minimum_records:
        label = f"{path} gains at least {least} record(s)"
        yield check("minimum-records", label, len(records) >= least, least, len(records))
    if keys := rule.required_keys:
        lacking = next((record for record in records if not set(keys) <= set(record)), None)
        yield check(
            "required-keys",
            f"Every new record in {path} has the keys asked for",
            records and lacking is None,
            sorted(keys),
            sorted(lacking if lacking is not None else records[0] if records else ()),
            hint="Write every one of these keys in every record.",
        )
    for number, wanted in enumerate(rule.record_matches, 1):
        closest = max(records, key=lambda record: _agreement(wanted, record), default={})
        yield check(
            f"record-matches.{number}",
            f"A new record in {path} has the values asked for",
            _agreement(wanted, closest) == len(wanted),
            wanted,
            {key: closest[key] for key in wanted if key in closest},
            hint="This is the closest record that was written.",
        )
    yield from _count_checks(rule, records)


def _count_checks(rule: ArtifactRule, records: list[dict[str, Any]]) -> Iterator[CheckResult]:
    for number, wanted in enumerate(rule.record_counts, 1):
        found = [item for item in records if _agreement(wanted.where, item) == len(wanted.where)]
        which = f" with {json.dumps(wanted.where, ensure_ascii=False)}" if wanted.where else ""
        result = check(
            f"record-counts.{number}",
            f"{rule.path} gains {wanted.count or 'no'} record(s){which}",
            len(found) == wanted.count,
            f"{wanted.count} record(s)",
            found or "no such record",
            misconception="saves-too-much" if len(found) > wanted.count else None,
        )
        yield from [result] if wanted.count else forbidding([result])


def _agreement(wanted: dict[str, Any], record: dict[str, Any]) -> int:
    return sum(key in record and record[key] == value for key, value in wanted.items())
