"""The client for a student's MCP server. It only asks and writes down: the grader does the judging.

It is not the official one, which the student's Python may lack, and which hides malformed replies.
"""

import json
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from practicum.harness.tracebacks import describe_error

#: The `event_type` of what it writes down. Each has a `part` and the `line` that the server wrote.
HEARD = "mcp"
_HANDSHAKE_VERSION, _STATELESS_VERSION = "2025-11-25", "2026-07-28"
_CLIENT = {"name": "practicum", "version": "1"}
_ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": _STATELESS_VERSION,
    "io.modelcontextprotocol/clientInfo": _CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}
_MAX_LINE_BYTES = 1024 * 1024
_MAX_TRACEBACK_CHARACTERS = 4000
_MAX_PAGES = 100
_MAX_STRAY_LINES = 5
_SERVER_ENDED = b"\0the server has ended\n"
_CATCH_UP_SECONDS = 10.0


class Client:
    def __init__(
        self, incoming: int, outgoing: int, note: Callable[[dict[str, Any]], None]
    ) -> None:
        self._incoming = os.fdopen(incoming, "rb")
        self._outgoing = os.fdopen(outgoing, "wb")
        self._note = note
        self._asked = self._strays = 0
        self._envelope: dict[str, Any] = {}

    def greet(self) -> bool:
        hello = {"protocolVersion": _HANDSHAKE_VERSION, "capabilities": {}, "clientInfo": _CLIENT}
        if "result" in self.ask("greeting", "initialize", hello):
            self._send({"method": "notifications/initialized"})
            return True
        self._envelope = {"_meta": _ENVELOPE}  # the newest servers have no handshake
        return "result" in self.ask("greeting", "server/discover", {})

    def list_tools(self) -> None:
        page: dict[str, Any] = {}
        for _ in range(_MAX_PAGES):
            result = self.ask("tools", "tools/list", page).get("result")
            if not (isinstance(result, dict) and result.get("nextCursor")):
                return
            page = {"cursor": result["nextCursor"]}

    def ask(self, part: str, method: str, params: dict[str, Any]) -> dict[str, Any]:
        """Raises EOFError if the server has ended."""
        self._asked += 1
        self._send({"id": self._asked, "method": method, "params": params | self._envelope})
        while (data := self._incoming.readline(_MAX_LINE_BYTES)) not in (b"", _SERVER_ENDED):
            line = data.decode(errors="replace").strip()
            message = _message_in(line)
            if "method" in message:
                self._answer(message)
            elif message.get("id") == self._asked:
                self._note({"event_type": HEARD, "part": part, "line": line})
                return message
            elif line and self._strays < _MAX_STRAY_LINES:
                self._strays += 1
                self._note({"event_type": HEARD, "part": "stray", "line": line[:500]})
        raise EOFError

    def _answer(self, request: dict[str, Any]) -> None:
        if "id" in request:
            unknown = {"error": {"code": -32601, "message": "This client does not offer that."}}
            reply = {"result": {}} if request["method"] == "ping" else unknown
            self._send({"id": request["id"], **reply})

    def _send(self, message: dict[str, Any]) -> None:
        self._outgoing.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._outgoing.flush()


def note_logged_errors(note: Callable[[dict[str, Any]], None]) -> None:
    """An SDK keeps a tool's exception from the client, and only logs it. The student needs it."""
    import logging  # slow, and only a server needs it

    make, root = logging.getLogRecordFactory(), os.getcwd()

    def noting(*arguments: Any, **more: Any) -> logging.LogRecord:
        record = make(*arguments, **more)
        error = record.exc_info[1] if isinstance(record.exc_info, tuple) else None
        if error:
            note({"event_type": HEARD, "part": "raised", "line": _own_part(error, root)})
        return record

    logging.setLogRecordFactory(noting)


def _own_part(error: BaseException, root: str) -> str:
    """Without the SDK's own exception, which it wraps round the tool's."""
    return describe_error(error.__cause__ or error, root)[-_MAX_TRACEBACK_CHARACTERS:]


def _message_in(line: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(line), dict):
            return message
    return {}


def _with_data_folder(params: dict[str, Any]) -> dict[str, Any]:
    """A lab cannot know where its data will be, so it names the folder by its variable."""
    folder = json.dumps(os.environ.get("PRACTICUM_DATA", ""))[1:-1]
    return dict(json.loads(json.dumps(params).replace("$PRACTICUM_DATA", folder)))


@contextmanager
def connected(
    requests: list[tuple[str, dict[str, Any]]],
    note: Callable[[dict[str, Any]], None],
    on_greeted: Callable[[], object],
    on_finished: Callable[[], object],
) -> Iterator[None]:
    """Within it, the client is at the other end of this process's standard input and output."""
    (our_input, outgoing), (incoming, our_output) = os.pipe(), os.pipe()
    os.dup2(our_input, 0)
    os.dup2(our_output, 1)
    # Buffered as they are under any real client, so a reply that is not flushed does not arrive.
    sys.stdin = sys.__stdin__ = os.fdopen(0, encoding="utf-8", closefd=False)  # type: ignore[misc]
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", encoding="utf-8", closefd=False)  # type: ignore[misc]
    client = Client(incoming, outgoing, note)

    def talk() -> None:
        with suppress(EOFError, OSError):
            if client.greet():
                on_greeted()
                client.list_tools()
                for method, params in requests:
                    client.ask("call", method, _with_data_folder(params))
            on_finished()

    talking = threading.Thread(target=talk, daemon=True)
    talking.start()
    try:
        yield
    finally:
        with suppress(OSError, ValueError):  # the server closed it
            sys.stdout.flush()
        os.write(our_output, b"\n" + _SERVER_ENDED)
        talking.join(_CATCH_UP_SECONDS)
