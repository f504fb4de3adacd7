"""Imports a harness's libraries ahead of time. None of the student's own code is run."""

import gc
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from operator import attrgetter

from practicum.harness.tracebacks import is_students

#: What every worker needs.
_ALWAYS = ("http.client", "encodings.idna", "random", "shutil")
#: An SDK imports much on first use. These are its client, and the parts of it that labs use.
_FIRST_USE = {
    "openai": ("OpenAI", ["chat.completions"]),
    "anthropic": ("Anthropic", ["messages"]),
}


def preload(libraries: Iterable[str]) -> None:
    gc.disable()
    already = set(sys.modules)
    # What fails here fails again in the harness, where the student sees why.
    for name in (*_ALWAYS, *libraries):
        with suppress(Exception, SystemExit):
            if _is_library(name.partition(".")[0]):
                import_module(name)
    for sdk, (client_class, parts) in _FIRST_USE.items():
        if sdk in sys.modules and sdk not in already:
            with suppress(Exception), getattr(sys.modules[sdk], client_class)() as client:
                attrgetter(*parts)(client)
    # Each collection would otherwise go through all of them, and make a fork copy every page.
    gc.freeze()
    gc.enable()


def _is_library(package: str) -> bool:
    if (spec := find_spec(package)) is None:
        return False
    places = [spec.origin] if spec.origin else spec.submodule_search_locations or ()
    return not any(is_students(place, os.getcwd()) for place in places)
