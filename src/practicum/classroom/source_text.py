"""The text of a project's files, as much as is worth showing and comparing."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from practicum.support.errors import PracticumError
from practicum.support.files import MIB, decode_text
from practicum.workspace.paths import NOTEBOOK

_WEB = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".html", ".css")
_OTHERS = (".go", ".rs", ".java", ".kt", ".c", ".h", ".cpp", ".cs", ".rb", ".sh", ".r")
_MAX_TEXT_BYTES = MIB
MAX_FILES = 40
MAX_FILE_CHARACTERS = 100_000
MAX_CHARACTERS = 400_000


def is_code(name: str) -> bool:
    return name.lower().endswith((".py", NOTEBOOK, *_WEB, *_OTHERS))


def source_texts(files: Mapping[str, bytes], entry: str | None = None) -> dict[str, str]:
    """The entry point first, then other code, then the rest. A copy of a file is left out."""
    texts: dict[str, str] = {}
    room = MAX_CHARACTERS
    for name in sorted(files, key=lambda n: (n != entry, not is_code(n), n.count("/"), n)):
        if room <= 0 or len(texts) == MAX_FILES:
            break
        limit = min(room, MAX_FILE_CHARACTERS)
        text = text_of(name, files[name])
        if text.strip() and (text := shortened(text, limit)) not in texts.values():
            texts[name] = text
            room -= len(text)
    return texts


def text_of(name: str, data: bytes) -> str:
    """Empty for what is not text. A notebook reads as its cells."""
    if b"\0" in data[:1000] and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return ""
    if PurePosixPath(name).suffix.lower() == NOTEBOOK:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            return _cells(data)
    if len(data) > _MAX_TEXT_BYTES:
        return "[This file is too large to show.]\n"
    with suppress(PracticumError):
        return "\n".join(decode_text(data, name).splitlines()) + "\n"
    return ""


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}\n[The rest is in the submission.]\n"


def _cells(data: bytes) -> str:
    lines = []
    for number, cell in enumerate(json.loads(data)["cells"], 1):
        mark = "" if cell["cell_type"] == "code" else "# "
        source = "".join(cell["source"]).encode(errors="replace").decode()
        lines += [f"# %% Cell {number}", *(mark + line for line in source.splitlines()), ""]
    return "\n".join(lines)
