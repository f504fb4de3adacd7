"""A client of a running Model Simulator's own routes."""

from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from typing import Any, Self, TypeVar
from urllib.parse import quote, urlsplit

import httpx2
import msgspec
from msgspec import Struct

from practicum.providers.framing import SSE
from practicum.support.errors import PracticumError

T = TypeVar("T")


class Info(Struct):
    scenario_id: str
    scenario_version: str
    scenario_digest: str
    model_alias: str
    ready: bool


class Choice(Struct):
    id: str
    label: str


class Menu(Struct):
    state: str
    options: list[Choice]
    pending_option_id: str | None
    #: The model is in the middle of a step, and waits for the harness's next request.
    awaiting_harness: bool = False


class Interaction(Struct):
    last_response_content: str | None


class Summary(Struct):
    session_id: str
    event_count: int
    interaction: Interaction


class Event(Struct):
    """The parts of an evidence record that say what the model is doing."""

    event_type: str
    sequence: int
    state_before: str | None = None
    state_after: str = ""
    transition_id: str = ""
    message_count: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    finish_reason: str | None = None
    difference_paths: tuple[str, ...] = ()
    status: int | None = None
    code: str | None = None
    fault: str = ""


class _Evidence(Struct):
    events: list[Event]


class _Selected(Struct):
    message: dict[str, str]


class _Failure(Struct):
    error: dict[str, Any]


class SimulatorUnreachable(PracticumError):
    pass


class SimulatorClient:
    def __init__(self, url: str, timeout: float = 120.0) -> None:
        self.url = _loopback_url(url)
        # No proxy, and no TLS set-up, which would cost more than any request here.
        self._http = httpx2.Client(
            base_url=self.url, timeout=timeout, trust_env=False, verify=False
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def info(self) -> Info:
        return self._read("GET", "/sim/v1/info", Info)

    def create_session(self) -> str:
        return self._read("POST", "/sim/v1/sessions", Summary).session_id

    def summary(self, session: str) -> Summary:
        return self._read("GET", _route(session), Summary)

    def menu(self, session: str) -> Menu:
        return self._read("GET", _route(session, "/options"), Menu)

    def select(self, session: str, option_id: str) -> str:
        """Returns the option's prompt."""
        path, body = _route(session, "/select"), {"option_id": option_id}
        return self._read("POST", path, _Selected, body).message["content"]

    def events(self, session: str) -> list[Event]:
        return self._read("GET", _route(session, "/evidence"), _Evidence).events

    def document(self, method: str, session: str, action: str) -> bytes:
        """A session route's JSON, as it was sent."""
        with self._request(method, _route(session, action)) as response:
            return response.read()

    def say_alone(self, session: str, model: str, prompt: str) -> Iterator[str]:
        """Send a prompt with no harness around it, and yield the reply as it streams in."""
        body = {"model": model, "messages": [{"role": "user", "content": prompt}], "stream": True}
        headers = {
            "X-CIT-Sim-Session": session,
            "X-CIT-Sim-Harness-Connected": "false",
            "X-CIT-Sim-Internal": "user-simulator",
        }
        with self._request("POST", "/v1/chat/completions", body, headers) as response:
            for data in SSE.payloads(response.iter_bytes()):
                chunk = {} if data == b"[DONE]" else self._decode(data, dict[str, Any])
                for choice in chunk.get("choices", ()):
                    yield choice["delta"].get("content") or choice["delta"].get("refusal") or ""

    def _read(self, method: str, path: str, shape: type[T], body: object = None) -> T:
        with self._request(method, path, body) as response:
            return self._decode(response.read(), shape)

    def _decode(self, data: bytes, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(data, type=shape)
        except msgspec.DecodeError:
            message = f"The server at {self.url} does not answer as a Model Simulator does."
            raise SimulatorUnreachable(message, "Check the port.") from None

    @contextmanager
    def _request(
        self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None
    ) -> Iterator[httpx2.Response]:
        try:
            with self._http.stream(method, path, json=body, headers=headers) as response:
                if response.is_error:
                    error = self._decode(response.read(), _Failure).error
                    raise PracticumError(f"The simulator answered: {error.get('message')}")
                yield response
        except httpx2.HTTPError as error:
            message = f"No Model Simulator answers at {self.url} ({error})."
            raise SimulatorUnreachable(message, "Start one with `practicum serve`.") from error


def _route(session: str, action: str = "") -> str:
    return f"/sim/v1/sessions/{quote(session, safe='')}{action}"


def _loopback_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        local = parts.hostname == "localhost" or ip_address(parts.hostname or "").is_loopback
        if parts.scheme == "http" and local and parts.port != 0 and "@" not in parts.netloc:
            return f"http://{parts.netloc}"
    except ValueError:
        pass
    fix = "Write it like http://127.0.0.1:8081."
    raise PracticumError(f"'{url}' is not an http address on this machine.", fix)
