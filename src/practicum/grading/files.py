"""The logs that a harness writes. Nothing in them is trusted."""

import json
from collections.abc import Iterable
from typing import Any

from practicum.scenario.graph import Step

CONVERSATION_LOG = "conversation.jsonl"


def watched_files(steps: Iterable[Step]) -> set[str]:
    """The files under logs/ that these steps check."""
    expected = [step.expect for step in steps]
    names = {rule.path for expect in expected for rule in expect.artifacts}
    return names | {CONVERSATION_LOG for expect in expected if expect.log}


def parse_jsonl(data: bytes) -> list[dict[str, Any]]:
    """Raises ValueError, naming the line. Only a newline ends a record: U+2028 does not."""
    records = []
    for number, line in enumerate(data.decode("utf-8-sig").split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise ValueError(f"line {number} is not a JSON object: {line[:120]}")
        records.append(record)
    return records
