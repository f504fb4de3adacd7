"""The harness that a web client talks to under test, and the client's own files."""

import io
import json
import re
from datetime import UTC, datetime
from mimetypes import MimeTypes
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from practicum.chat.reply import ApiError
from practicum.grading.browser.client_files import find_file
from practicum.providers.delivery import Delivery, Frame, json_delivery
from practicum.runner.files import read_regular
from practicum.server.http import Request, Service
from practicum.support.files import MIB

MAX_FILE_BYTES = 20 * MIB
MAX_STORED_BYTES = 16 * MIB
_RECORD_BYTES = 1024
_UNTITLED = "New conversation"
_CONVERSATION = re.compile(r"/api/conversations/([^/]+)(/messages|/export)?")
# Python's own table: the system's, on Windows, often calls a script plain text.
_MEDIA_TYPES = MimeTypes().types_map[True]

Json = dict[str, Any]


class MockHarness(Service):
    def __init__(self, client_folder: Path) -> None:
        self._client_folder = client_folder
        self._config = {
            "model_url": "http://127.0.0.1:8080",
            "model_name": "course-browser-test-model",
            "searxng_url": "http://127.0.0.1:8081",
        }
        self._conversations: dict[str, Json] = {}
        self._created = 0
        self._stored = 0

    def handle(self, call: Request) -> None:
        try:
            call.check(pages=True)
            body = _loose_json(call.body)
            delivery = self._answer(call.method, call.path, body)
        except ApiError as refusal:
            delivery = _json({"error": refusal.message}, refusal.status)
        call.respond(delivery)

    def _answer(self, method: str, path: str, body: Json) -> Delivery:
        match method, path:
            case "GET", "/api/health":
                return _json({"status": "ok"})
            case "GET", "/api/config":
                return _json(self._config)
            case "PUT", "/api/config":
                self._config |= {key: str(body[key]) for key in self._config if key in body}
                return _json(self._config)
            case "GET", "/api/conversations":
                listed = [
                    {key: value for key, value in conversation.items() if key != "messages"}
                    for conversation in self._conversations.values()
                ]
                return _json({"conversations": listed})
            case "POST", "/api/conversations":
                return _json({"conversation": self._create()}, 201)
        if found := _CONVERSATION.fullmatch(path):
            return self._about(found[1], method, found[2], body)
        if method == "GET":
            return self._file(path)
        raise ApiError(404, None, f"The harness has no route {method} {path}.")

    def _about(self, name: str, method: str, part: str | None, body: Json) -> Delivery:
        if (conversation := self._conversations.get(name)) is None:
            raise ApiError(404, None, f"There is no conversation named {name}.")
        match method, part:
            case "GET", None:
                return _json({"conversation": conversation})
            case "POST", "/messages":
                self._post(conversation, body.get("content"))
                return _json({"conversation": conversation})
            case "GET", "/export":
                return _bytes(200, "application/zip", _export(conversation))
            case "DELETE", None:
                del self._conversations[name]
                return _bytes(204, "text/plain", b"")
        raise ApiError(404, None, f"A conversation has no route {method} {part or '/'}.")

    def _create(self) -> Json:
        self._make_room(0)
        self._created += 1
        name, now = f"conversation-{self._created:04d}", _now()
        made = {"id": name, "title": _UNTITLED, "created_at": now, "updated_at": now}
        return self._conversations.setdefault(name, {**made, "messages": []})

    def _post(self, conversation: Json, sent: object) -> None:
        if not (content := "" if sent is None else str(sent).strip()):
            raise ApiError(400, None, 'Send a JSON body whose "content" is not blank.')
        self._make_room(2 * len(content))
        if not conversation["messages"]:
            conversation["title"] = content[:48]
        conversation["updated_at"] = now = _now()
        conversation["messages"] += [
            {"role": "user", "content": content, "created_at": now},
            {"role": "assistant", "content": f"Harness received: {content}", "created_at": now},
        ]

    def _make_room(self, size: int) -> None:
        self._stored += _RECORD_BYTES + size
        if self._stored > MAX_STORED_BYTES:
            raise ApiError(413, None, "The test harness is full. Is your page posting in a loop?")

    def _file(self, path: str) -> Delivery:
        file = find_file(self._client_folder, path + "index.html" * path.endswith("/"))
        data = read_regular(file, MAX_FILE_BYTES) if file else None
        if file and data is not None:
            media_type = _MEDIA_TYPES.get(file.suffix.lower(), "application/octet-stream")
            return _bytes(200, media_type, data)
        # Some browsers ask for this unbidden, and a 404 would count as the page's own error.
        if path == "/favicon.ico":
            return _bytes(204, "text/plain", b"")
        return _bytes(404, "text/plain", b"Not found")


def _loose_json(data: bytes) -> Json:
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return body if isinstance(body, dict) else {}


def _export(conversation: Json) -> bytes:
    lines = "".join(json.dumps(message) + "\n" for message in conversation["messages"])
    about = {"conversation_id": conversation["id"], "exported_by": "practicum"}
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("conversation.jsonl", lines)
        archive.writestr("evidence.jsonl", lines)
        archive.writestr("metadata.json", json.dumps(about))
    return buffer.getvalue()


def _now() -> str:
    return datetime.now(UTC).isoformat()


def _json(value: Json | dict[str, str], status: int = 200) -> Delivery:
    return json_delivery(status, json.dumps(value).encode())


def _bytes(status: int, media_type: str, data: bytes) -> Delivery:
    media_type += "; charset=utf-8" * media_type.startswith(("text/", "application/javascript"))
    headers = [(b"content-type", media_type.encode()), (b"cache-control", b"no-store")]
    return Delivery(status, [*headers, (b"content-length", b"%d" % len(data))], [Frame(0, data)])
