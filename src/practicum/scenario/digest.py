import hashlib
import json
from typing import Any


def scenario_digest(data: Any) -> str:
    """The standard library's spelling of floats is part of the format; msgspec's differs."""
    text = json.dumps(data, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()
