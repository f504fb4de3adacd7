"""The standalone adapter: the same harness, a live model, and prompts typed in the terminal."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from practicum.harness.context import RUN_MARKER, HarnessContext, HarnessContextError, call_entry
from practicum.harness.variables import live_environment

if TYPE_CHECKING:
    import argparse

DEFAULT_MODEL_URL = DEFAULT_LOCAL_MODEL_URL = "http://127.0.0.1:8080"
DEFAULT_SEARXNG_URL = "http://127.0.0.1:8081"
SIM_INSTRUCTIONS_NAME = "SIM_AGENTS.md"
LOCAL_INSTRUCTIONS_NAME = "AGENTS.md"
QUIT_WORDS = ("q", "quit", "exit")
# A list of models does not say which can chat, so only their names can.
_CANNOT_CHAT = re.compile(
    r"embed|rerank|minilm|mpnet|paraphrase|moderation|whisper|transcribe|dall-e|imagen?\b"
    r"|\b(bge|gte|e5|tts|bert)\b",
    re.IGNORECASE,
)


def server_root(url: str) -> str:
    """A model's address without its final slashes or /v1. Raises ValueError if it is unusable."""
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"Write the address like {DEFAULT_MODEL_URL}.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("The address cannot hold a user name, a password, '?' or '#'.")
    return parts.geturl().rstrip("/").removesuffix("/v1")


def api_base(url: str) -> str:
    """Where the API's paths begin. An address that names a version, as Gemini's does, is kept."""
    root, path = server_root(url), urlsplit(url.strip()).path.rstrip("/")
    return root if re.search(r"/v\d", path) and not path.endswith("/v1") else f"{root}/v1"


def choose_model(listed: Sequence[str], wanted: str | None) -> str:
    """The wanted model, or else the first that can chat. Raises ValueError if there is none."""
    if not listed:
        raise ValueError("The server has no model loaded. Load one, and try again.")
    has = f"It has: {', '.join(listed[:20])}."
    if wanted:
        # Ollama lists NAME:latest and Gemini lists models/NAME. Both answer to NAME.
        if {wanted, f"{wanted}:latest", f"models/{wanted}"}.isdisjoint(listed):
            raise ValueError(f"The server has no model {wanted!r}. {has}")
        return wanted
    if chosen := next((name for name in listed if not _CANNOT_CHAT.search(name)), None):
        return chosen
    raise ValueError(f"The server lists no model that can chat. {has} Load one, or name it.")


def is_local(url: str) -> bool:
    from ipaddress import ip_address

    host = urlsplit(url).hostname or ""
    try:
        # Servers often announce themselves at 0.0.0.0, which as a destination is this computer.
        is_named = host in ("localhost", "0.0.0.0") or host.endswith(".localhost")
        return is_named or ip_address(host).is_loopback
    except ValueError:
        return False


class LocalHarnessContext(HarnessContext):
    def __init__(
        self,
        *,
        model_url: str,
        model_name: str,
        artifacts_directory: str | Path,
        instructions_path: str | Path | None = None,
        service_urls: Mapping[str, str] | None = None,
        timeout_seconds: float = 60.0,
        api_key: str = "not-needed",
    ) -> None:
        artifacts = Path(artifacts_directory).resolve()
        artifacts.mkdir(parents=True, exist_ok=True)
        attempt = f"local-{os.urandom(6).hex()}"
        super().__init__(
            {
                "test_id": "live-model-session",
                "attempt_id": attempt,
                "session_id": attempt,
                "model_url": server_root(model_url),
                "model_name": model_name,
                "api_key": api_key,
                "model_headers": {},
                "service_urls": service_urls,
                "user_simulator_url": "",
                "artifacts_directory": artifacts,
                "instructions_path": Path(instructions_path).resolve() if instructions_path else "",
                "timeout_seconds": timeout_seconds,
            }
        )
        self.base_url = api_base(model_url)
        self._ended = False

    def get_user_prompt(self, timeout_seconds: float | None = None) -> dict[str, str] | None:
        while not self._ended:
            try:
                line = _read_line().strip()
            except (EOFError, KeyboardInterrupt):
                print()
                line = QUIT_WORDS[0]
            if line.lower() in QUIT_WORDS:
                self._ended = True
            elif line:
                return {"role": "user", "content": line}
        return None

    def is_complete(self) -> bool:
        return self._ended

    def confirm(self, question: str) -> bool:
        try:
            return is_yes(_read_line(f"{str(question).rstrip()} [y/N] "))
        except EOFError:
            return False

    def call_tool(self, name: str, arguments: Mapping[str, Any] | None = None) -> str:
        raise HarnessContextError("Only a lab has tools to run. Name one, as in --lab lab04.")


def is_yes(typed: str) -> bool:
    return typed.strip().lower() in ("y", "yes")


def _read_line(label: str = "You: ") -> str:
    """Under asyncio.run, Ctrl+C would only be noted, and the prompt would go on waiting."""
    import signal
    import threading

    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        return input(label)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return input(label)
    finally:
        signal.signal(signal.SIGINT, handler)


def build_local_harness_parser(*, prog: str | None = None) -> argparse.ArgumentParser:
    import argparse

    parser = argparse.ArgumentParser(
        prog=prog, description="Chat with a live model through this harness."
    )
    parser.add_argument("--model-url", default=DEFAULT_MODEL_URL, help="default: %(default)s")
    parser.add_argument("--searxng-url", default=DEFAULT_SEARXNG_URL, help="default: %(default)s")
    parser.add_argument("--model", help="default: the server's first chat model")
    parser.add_argument("--timeout", type=float, default=60.0, help="seconds; default: 60")
    parser.add_argument("--instructions", metavar="PATH", help="the system instructions to use")
    parser.add_argument(
        "--api-key-env", metavar="NAME", help="the environment variable that holds the server's key"
    )
    parser.add_argument("--lab", help="give the harness this lab's data and tools")
    return parser


def run_live_harness(
    entry: Callable[[Any], Any],
    argv: Sequence[str] | None = None,
    *,
    workspace: str | Path | None = None,
) -> int:
    """Returns the exit code. An exception in the harness is left to show its traceback."""
    if RUN_MARKER in os.environ:
        raise HarnessContextError('Call run_live_harness only under `if __name__ == "__main__":`.')
    try:
        options = build_local_harness_parser().parse_args(argv)
    except SystemExit as usage:
        return int(usage.code or 0)
    if options.lab:
        return _run_with_lab(sys.argv[1:] if argv is None else argv, workspace)
    try:
        context = connect(options, workspace)
    except (HarnessContextError, OSError, ValueError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    os.environ.update(live_environment(context.model_url, context.api_key, context.base_url))
    print(f"Connected to {context.model_name!r} at {context.model_url}. Type q to quit.")
    try:
        call_entry(entry, context)
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return 130
    return 0


run_local_harness = run_live_harness


def _run_with_lab(argv: Sequence[str], workspace: str | Path | None) -> int:
    """Reading a lab takes the rest of Practicum, so `practicum live` runs this file afresh."""
    import signal
    import subprocess

    script = Path(sys.argv[0]).resolve()
    command = [sys.executable, "-m", "practicum", "live", "--python", sys.executable]
    root = workspace or _workspace_around(script.parent, Path.cwd())
    with subprocess.Popen([*command, "--harness", str(script), *argv], cwd=root) as process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the chat's to handle
    return process.returncode


def connect(options: argparse.Namespace, workspace: str | Path | None) -> LocalHarnessContext:
    if not 0 < options.timeout < 1e6:
        raise ValueError("--timeout must be a number of seconds, more than 0.")
    url = api_base(options.model_url)
    beside = Path(sys.argv[0]).resolve().parent
    root = Path(workspace).resolve() if workspace else _workspace_around(beside, Path.cwd())
    home = root / "project" if root else beside
    names = (LOCAL_INSTRUCTIONS_NAME, SIM_INSTRUCTIONS_NAME)
    wanted = [home / name for name in names]
    if options.instructions:
        wanted = [(root or Path.cwd()) / options.instructions]
    if (instructions := next((path for path in wanted if path.is_file()), None)) is None:
        raise ValueError(f"{wanted[-1]} is missing. Write it, or name another with --instructions.")
    # A key is sent only when asked for, so that one meant for a hosted service goes nowhere else.
    key = os.environ.get(options.api_key_env, "").strip() if options.api_key_env else "not-needed"
    if not key:
        raise ValueError(f"The environment variable {options.api_key_env} is not set.")
    bypass_proxy(url)
    return LocalHarnessContext(
        model_url=url,
        model_name=choose_model(_list_models(url, key, options.timeout), options.model),
        artifacts_directory=home / "artifacts" if root else "artifacts",
        instructions_path=instructions,
        service_urls={"searxng": options.searxng_url.rstrip("/")},
        timeout_seconds=options.timeout,
        api_key=key,
    )


def bypass_proxy(url: str) -> None:
    """A campus proxy cannot reach this computer, and should not see its prompts."""
    from urllib.request import getproxies, proxy_bypass

    host = urlsplit(url).hostname or ""
    if is_local(url) and getproxies().keys() - {"no"} and not proxy_bypass(host):
        others = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        direct = ",".join(filter(None, (others, host)))
        os.environ.update(no_proxy=direct, NO_PROXY=direct)


def _workspace_around(*starts: Path) -> Path | None:
    folders = (folder for start in starts for folder in (start, *start.parents))
    marked = (folder for folder in folders if (folder / ".cit-course/project.toml").is_file())
    return next(marked, None)


def _list_models(url: str, key: str, timeout: float) -> list[str]:
    from http.client import HTTPException
    from urllib.request import Request, urlopen

    request = Request(f"{url}/models")
    request.add_unredirected_header("Authorization", f"Bearer {key}")
    try:
        with urlopen(request, timeout=timeout) as response:
            return [str(model["id"]) for model in json.load(response)["data"] or ()]
    except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
        fix = "Start the model's server, or give its address with --model-url."
        raise HarnessContextError(f"{url} lists no models ({error}). {fix}") from error
