"""Imports a harness's libraries ahead of time. None of the student's own code is run."""

import ast
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from practicum.harness.tracebacks import is_students

_ALWAYS = ("http.client", "encodings.idna")
_TRANSPORT = {"httpcore2": b"", "httpcore": b"", "truststore": b""}
_TRANSPORT |= {"anyio._backends._asyncio": b"Async"}
#: What each SDK imports only on first use, with the text of a program that will need it.
_FIRST_USE = {
    "openai": {
        "openai.resources.chat.chat": b".chat",
        "openai.resources.responses.responses": b".responses",
        **_TRANSPORT,
    },
    "anthropic": {
        "anthropic.resources.messages": b"",
        "opentelemetry.propagate": b"",
        **_TRANSPORT,
    },
}
_NEVER = {"__main__", "antigravity", "this", "gevent", "eventlet", "readline", "turtle"}
# Code like this changes what a later import does.
_ARRANGES_IMPORTS = re.compile(
    rb"sys\.path|environ\[[^]]*\]\s*=[^=]|environ\.(setdefault|update)|putenv"
)
_MAX_LOCAL_MODULES = 200


def preload(harness: str) -> None:
    names = [*_ALWAYS, *(_libraries(Path(harness)) if harness else ())]
    for name in dict.fromkeys(names):
        # An import that fails here fails again in the harness, where the student sees why.
        with suppress(Exception, SystemExit):
            if _is_library(name.partition(".")[0]):
                import_module(name)


def _is_library(package: str) -> bool:
    if (spec := find_spec(package)) is None:
        return False
    places = [spec.origin] if spec.origin else spec.submodule_search_locations or ()
    return not any(is_students(place, os.getcwd()) for place in places)


def _libraries(harness: Path) -> list[str]:
    names: list[str] = []
    files, program = [harness], b""
    for path in files:
        with suppress(OSError, SyntaxError, ValueError, RecursionError, MemoryError):
            source = path.read_bytes()
            if _ARRANGES_IMPORTS.search(source):
                return []
            program += source
            for name in _imported(ast.parse(source)):
                top = name.partition(".")[0]
                package = harness.with_name(top)
                local = [*package.glob("*.py"), *harness.parent.glob(f"{top}.py")]
                if not local and top not in _NEVER:
                    names.append(name)
                elif len(files) < _MAX_LOCAL_MODULES:
                    files += [file for file in local if file not in files]
    for sdk in dict.fromkeys(name.partition(".")[0] for name in names):
        names += [late for late, sign in _FIRST_USE.get(sdk, {}).items() if sign in program]
    return names


def _imported(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
