"""What `run_harness(context)` is given."""

import json
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any
from urllib.parse import quote, urlsplit

#: Set in the environment of everything that a graded run starts.
RUN_MARKER = "PRACTICUM_RUN"
_POLL_SECONDS = 0.05


class HarnessContextError(RuntimeError):
    """The User Simulator could not be reached, or refused what was asked."""


class HarnessContext:
    def __init__(
        self,
        configuration: Mapping[str, Any],
        on_record: Callable[[dict[str, Any]], None] | None = None,
    ) -> None:
        self.protocol_version = int(configuration.get("protocol_version", 1))
        self.test_id = str(configuration["test_id"])
        self.attempt_id = str(configuration["attempt_id"])
        self.session_id = str(configuration["session_id"])
        self.model_url = str(configuration["model_url"]).rstrip("/")
        self.base_url = f"{self.model_url}/v1"
        self.api_key = str(configuration.get("api_key", "not-needed"))
        self.model_name = str(configuration["model_name"])
        self.model_headers: dict[str, str] = dict(configuration["model_headers"])
        self.service_urls: dict[str, str] = dict(configuration.get("service_urls") or {})
        self.user_simulator_url = str(configuration["user_simulator_url"]).rstrip("/")
        self.artifacts_directory = str(configuration["artifacts_directory"])
        self.instructions_path = str(configuration["instructions_path"])
        self.timeout_seconds = float(configuration["timeout_seconds"])
        self.data_directory = str(configuration.get("data_directory", ""))
        self.tools: list[dict[str, Any]] = list(configuration.get("tools") or ())
        self.mcp_url = f"{self.user_simulator_url}/mcp"
        # A person may take any time to answer.
        self._patience = None if configuration.get("has_person") else self.timeout_seconds
        self._events: list[dict[str, Any]] = []
        self._on_record = on_record

    @property
    def events(self) -> tuple[dict[str, Any], ...]:
        return tuple(self._events)

    def get_user_prompt(self, timeout_seconds: float | None = None) -> dict[str, str] | None:
        """The next user message, or None when there are no more."""
        patience = self.timeout_seconds if timeout_seconds is None else timeout_seconds
        deadline = time.monotonic() + patience
        while (reply := self._user_input())["status"] == "waiting_for_selection":
            if time.monotonic() >= deadline:
                raise HarnessContextError(f"No prompt came within {patience:g} seconds.")
            time.sleep(_POLL_SECONDS)
        return dict(reply["message"]) if reply["status"] == "ready" else None

    def is_complete(self) -> bool:
        """Whether no prompts remain. It can be asked at any time, and changes nothing."""
        return bool(self._user_input("?peek")["status"] == "complete")

    def confirm(self, question: str) -> bool:
        """Ask the user whether to go ahead."""
        return bool(self._ask("/confirm", {"question": str(question)})["approved"])

    def call_tool(self, name: str, arguments: Mapping[str, Any] | None = None) -> str:
        """Run one of the lab's tools. If it fails, the text starts with "Error:"."""
        if not isinstance(arguments, Mapping | None):
            kind = type(arguments).__name__
            raise TypeError(
                f"call_tool() takes the arguments as a dict, not {kind}. Use json.loads()."
            )
        return str(self._ask(f"/tools/{quote(name, safe='')}", dict(arguments or {}))["result"])

    def record(self, event_type: str, **fields: Any) -> None:
        """Note something that the harness did, for the lab's evidence."""
        if not isinstance(event_type, str) or not event_type.strip():
            raise ValueError("record() needs a name for the event.")
        try:
            copied = json.loads(json.dumps(fields))
        except (TypeError, ValueError) as error:
            raise ValueError(f"record() can only keep values that JSON can hold: {error}") from None
        event = {
            "event_type": event_type.strip(),
            "observed_at": datetime.now(timezone.utc).isoformat(),
            "test_id": self.test_id,
            "attempt_id": self.attempt_id,
            "session_id": self.session_id,
            **copied,
        }
        self._events.append(event)
        if self._on_record:
            self._on_record(event)

    def _may_skip_wait(self, seconds: float) -> bool:
        return bool(self._ask("/waits", {"seconds": seconds})["skip"])

    def _user_input(self, query: str = "") -> dict[str, Any]:
        return self._ask(f"/sim/v1/sessions/{self.session_id}/user-input{query}")

    def _ask(self, path: str, body: object = None) -> dict[str, Any]:
        # Not urllib, which would send a loopback request to the system's proxy.
        from http.client import HTTPConnection, HTTPException

        # What was printed belongs to the step that is ending, even if the harness buffers it.
        with suppress(AttributeError, OSError, ValueError):
            sys.stdout.flush()
        data = None if body is None else json.dumps(body).encode()
        address = urlsplit(self.user_simulator_url).netloc
        connection = HTTPConnection(address, timeout=self._patience)
        try:
            connection.request("POST" if data else "GET", path, data)
            reply: dict[str, Any] = json.loads(connection.getresponse().read())
        except (OSError, HTTPException, ValueError) as error:
            raise HarnessContextError(f"The User Simulator cannot be reached: {error}") from error
        finally:
            connection.close()
        if "error" in reply:
            raise HarnessContextError(reply["error"]["message"])
        return reply


def call_entry(entry: Callable[[Any], Any], context: Any, started: list[Any] | None = None) -> None:
    """Run a plain or async `run_harness`. Its coroutine, if any, is added to `started`."""
    result = entry(context)
    if hasattr(result, "__await__"):
        import asyncio

        async def finish() -> None:
            await result

        if started is not None:
            started.append(result)
        asyncio.run(finish())
