"""How a stream's JSON payloads are set apart: as server-sent events, or one to a line."""

from collections.abc import Iterable, Iterator


class ServerSentEvents:
    def wrap(self, payload: bytes) -> bytes:
        return b"data: %b\n\n" % payload

    def halved(self, event: bytes) -> bytes:
        """A well-framed event that holds only the first half of its JSON."""
        name, _, payload = event.partition(b"data: ")
        return name + self.wrap(first_half(payload))

    def payloads(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """The data of each whole event. It splits bytes, so U+2028 in a reply is no line end."""
        lines: list[bytes] = []
        for line in _whole_lines(chunks):
            if line.startswith(b"data:"):
                lines.append(line[5:].strip())
            elif lines and not line.strip():
                yield b"\n".join(lines)
                lines = []


class JsonLines:
    def wrap(self, payload: bytes) -> bytes:
        # Ollama's own client ends a line at these characters too.
        for character in () if payload.isascii() else "\x85\u2028\u2029":
            payload = payload.replace(character.encode(), b"\\u%04x" % ord(character))
        return payload + b"\n"

    def halved(self, event: bytes) -> bytes:
        return self.wrap(first_half(event))

    def payloads(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        return filter(bytes.strip, _whole_lines(chunks))


Framing = ServerSentEvents | JsonLines
SSE, JSON_LINES = ServerSentEvents(), JsonLines()


def first_half(text: bytes) -> bytes:
    return text[: len(text) // 2].decode(errors="ignore").encode()


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n")
        yield from whole
