"""Rehearse a course before it meets real models or real students.

The names below load on first use, so that the command line and a student's harness, which may
run on Python 3.10 with nothing installed, can import this package at no cost.
"""

from practicum.version import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from practicum.chat.request import ChatRequest, Message, Tool, ToolCall
    from practicum.scenario.load import load_scenario
    from practicum.support.errors import InvalidFile, PracticumError
    from practicum.testing.simulator import Simulator
    from practicum.testing.traffic import HttpExchange

__all__ = [
    "ChatRequest",
    "HttpExchange",
    "InvalidFile",
    "Message",
    "PracticumError",
    "Simulator",
    "Tool",
    "ToolCall",
    "__version__",
    "load_scenario",
]

_HOMES = {
    "chat.request": ("ChatRequest", "Message", "Tool", "ToolCall"),
    "scenario.load": ("load_scenario",),
    "support.errors": ("InvalidFile", "PracticumError"),
    "testing.simulator": ("Simulator",),
    "testing.traffic": ("HttpExchange",),
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"practicum.{home}"), name)
    raise AttributeError(f"module 'practicum' has no attribute {name!r}")
