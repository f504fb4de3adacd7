"""Reading server-sent events."""

from collections.abc import Iterable, Iterator


def event_data(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The data of each whole event. It splits bytes, so U+2028 in a reply is no line end."""
    rest = b""
    lines: list[bytes] = []
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n")
        for line in whole:
            if line.startswith(b"data:"):
                lines.append(line[5:].strip())
            elif lines and not line.strip():
                yield b"\n".join(lines)
                lines = []
