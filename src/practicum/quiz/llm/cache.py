"""Validated replies on disk, one file for each endpoint, model and prompt."""

import json
import os
from contextlib import suppress
from pathlib import Path

from practicum.support.files import write_atomic

FORMAT_VERSION = 1


def default_folder() -> Path:
    from platformdirs import user_cache_path

    root = os.environ.get("PRACTICUM_CACHE_DIR") or user_cache_path("practicum", appauthor=False)
    return Path(root) / "model-replies"


def load(folder: Path, key: str) -> str | None:
    """The saved reply. A missing or damaged file only means asking again."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        entry = json.loads((folder / f"{key}.json").read_bytes())
        if entry["format_version"] == FORMAT_VERSION:
            return str(entry["reply"])
    return None


def save(folder: Path, key: str, model: str, reply: str) -> None:
    entry = {"format_version": FORMAT_VERSION, "model": model, "reply": reply}
    with suppress(OSError):  # a read-only cache must not cost the answer
        write_atomic(folder / f"{key}.json", json.dumps(entry))
