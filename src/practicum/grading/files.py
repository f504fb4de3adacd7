"""The conversation log that a harness writes. Nothing in it is trusted."""

import json
from typing import Any

CONVERSATION_LOG = "conversation.jsonl"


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
