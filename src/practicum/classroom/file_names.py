"""Gives files back the names that they had on the student's computer.

An LMS or a browser numbers a file that it has seen before. Windows and macOS ignore letter case.
"""

import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from practicum.classroom.source_text import is_code

_COPY_NUMBER = re.compile(r"(?:-\d{1,3}| ?\(\d{1,3}\))+(?=\.\w+$)")
_SEARCHED_BYTES = 2 * 1024 * 1024


def unnumbered(name: str) -> str:
    """`shop.py` for `shop-1.py` or `shop (2).py`."""
    return _COPY_NUMBER.sub("", name)


def is_spelling_of(name: str, wanted: str) -> bool:
    """True for `Project Harness-1.py.txt` and `project_harness.py`."""

    def bare(text: str) -> str:
        return re.sub(r"[ _-]", "", text.casefold())

    return bare(unnumbered(re.sub(r"(?i)(?<=\.py)\.(txt|py)$", "", name))) == bare(wanted)


def with_restored_names(files: Mapping[str, bytes], known: Collection[str]) -> dict[str, bytes]:
    """`known` are paths that the grader looks for. No file takes a name that another has."""
    code = b"\n".join(data for name, data in files.items() if is_code(name))
    text = code[:_SEARCHED_BYTES].decode(errors="replace")
    mentioned = set(re.findall(r"(?<![\w.-])[\w.-]{1,100}", text))
    spellings = {word.casefold(): word for word in sorted(mentioned)}
    restored = dict(files)
    for name in files:
        path = PurePosixPath(name)
        plain = path.with_name(unnumbered(path.name))
        if wanted := next((other for other in known if is_spelling_of(name, other)), None):
            better = wanted
        elif path.name in mentioned or (plain != path and path.name in text):
            continue
        elif plain.suffix == ".py":
            better = str(plain if plain.stem in mentioned else path)
        elif plain.suffix and (word := spellings.get(plain.name.casefold())):
            better = str(path.with_name(word))
        else:
            continue
        if not any(other == better or other.startswith(f"{better}/") for other in restored):
            restored[better] = restored.pop(name)
    return restored
