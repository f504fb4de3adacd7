"""Every string reaches the screen through here, so that none is read as markup or an escape."""

from textual.content import Content

from practicum.support.errors import PracticumError, explained
from practicum.support.terminal import printable

MUTED = "$text-muted"
#: What a user can fix. The workbench shows these and carries on.
FAILURES = (PracticumError, OSError)


def plain(text: str, style: str = "") -> Content:
    # A lone surrogate, which JSON can hold, cannot be written to a terminal.
    safe = printable(text).encode(errors="replace").decode()
    return Content.styled(safe, style) if style else Content(safe)


def one_line(text: str, style: str = "") -> Content:
    return plain(text.replace("\n", " "), style)


def prose(text: str) -> Content:
    """Our own advice, with its `keys and commands` picked out."""
    parts = enumerate(text.split("`"))
    return Content("").join(plain(part, "bold $primary" if n % 2 else "") for n, part in parts)


def advice(error: PracticumError | OSError, gap: str = "\n\n") -> Content:
    """What went wrong, and then how to fix it."""
    told = explained(error)
    what, fix = told.message, told.fix
    return Content.assemble(plain(what), gap, prose(fix)) if fix else plain(what)
