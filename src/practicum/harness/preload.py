"""Imports a harness's libraries ahead of time. None of the student's own code is run."""

import gc
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from practicum.harness.tracebacks import is_students

#: What every worker needs.
_ALWAYS = ("http.client", "encodings.idna", "random", "shutil")


def preload(libraries: Iterable[str]) -> None:
    gc.disable()
    already = set(sys.modules)
    # What fails here fails again in the harness, where the student sees why.
    for name in (*_ALWAYS, *libraries):
        with suppress(Exception, SystemExit):
            if _is_library(name.partition(".")[0]):
                import_module(name)
    for name, rehearse in (("openai", _rehearse_openai), ("anthropic", _rehearse_anthropic)):
        if name in sys.modules and name not in already:
            with suppress(Exception):
                rehearse(sys.modules[name])
    # Each collection would otherwise go through all of them, and make a fork copy every page.
    gc.freeze()
    gc.enable()


def _rehearse_openai(sdk: Any) -> None:
    """An SDK imports and builds much on first use. The request ends before it is sent."""
    message = {"role": "assistant", "content": "", "tool_calls": [{"type": "function"}]}
    tools = [{"type": "function", "function": {"name": "a"}}]
    with _unconnected(sdk, sdk.OpenAI) as client, suppress(_NotSent):
        client.chat.completions.create(model="a", messages=[message], tools=tools)
    reply = sdk.types.chat.ChatCompletion.model_construct(choices=[{"message": message}], usage={})
    reply.choices[0].message.model_dump(warnings=False)


def _rehearse_anthropic(sdk: Any) -> None:
    with _unconnected(sdk, sdk.Anthropic) as client, suppress(_NotSent):
        client.messages.create(model="a", messages=[{"role": "user", "content": "a"}], max_tokens=1)


class _NotSent(BaseException):
    """Not an Exception, which an SDK would catch and retry."""


def _unconnected(sdk: Any, client_class: Any) -> Any:
    def refuse(request: object) -> None:
        raise _NotSent

    return client_class(http_client=sdk.DefaultHttpxClient(event_hooks={"request": [refuse]}))


def _is_library(package: str) -> bool:
    if (spec := find_spec(package)) is None:
        return False
    places = [spec.origin] if spec.origin else spec.submodule_search_locations or ()
    return not any(is_students(place, os.getcwd()) for place in places)
