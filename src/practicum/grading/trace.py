"""All that one process of a program did. The checks read nothing else."""

from typing import Any

from msgspec import Struct

from practicum.runner.results import Ending, FileChange
from practicum.simulator.exchange import Exchange, ServiceCall

FINISHED = Ending("completed")


class PlayedStep(Struct, frozen=True, omit_defaults=True):
    id: str
    #: False if it is played only to give later steps their history.
    marked: bool = True
    #: With nothing but its closing words, since the program could not get through it as written.
    simplified: bool = False


class ServerRecord(Struct, frozen=True):
    """The lines that a student's MCP server wrote in one case, by what they answer."""

    step: str
    greeting: list[str]
    tools: list[str]
    calls: list[str]
    #: The first few that are no answer to anything.
    stray: list[str]
    #: For each call, the traceback that was logged during it, if any.
    raised: list[str] = []


class Trace(Struct, eq=False):
    steps: list[PlayedStep]
    #: The same for all the processes that it took to play a path of steps once.
    play: int = 0
    #: How many of them the program came to.
    reached: int = 0
    #: Each names the step in which it came, or None before the first prompt.
    exchanges: list[Exchange] = []
    calls: list[ServiceCall] = []
    #: Standard output, by step. What came before the first prompt is under "".
    printed: dict[str, str] = {}
    #: For a command, where it matters: all that it prints if its prompts end with that step.
    printed_until: dict[str, str] = {}
    ending: Ending = FINISHED
    #: From `context.record`.
    events: list[dict[str, Any]] = []
    files: dict[str, FileChange] = {}
    #: False for the built-in client, which sends each prompt alone.
    by_harness: bool = True
    #: A command is given all its prompts at the start.
    prompts_at_once: bool = False
    #: For a process that was an MCP server, and so had no steps.
    server: ServerRecord | None = None


class StepTrace(Struct):
    """The part of a trace that belongs to one step. The first step has the start-up too."""

    whole: Trace
    index: int
    exchanges: list[Exchange]
    calls: list[ServiceCall]
    printed: str
    #: A step that was over before a crash ended well.
    ending: Ending

    @property
    def reached(self) -> bool:
        return self.index < self.whole.reached


def split(trace: Trace) -> list[StepTrace]:
    ending, last = trace.ending, max(0, trace.reached - 1)
    clean = Ending("completed", stdout=ending.stdout, stderr=ending.stderr)
    parts = [
        StepTrace(trace, at, [], [], trace.printed.get(step.id, ""), clean if at < last else ending)
        for at, step in enumerate(trace.steps)
    ]
    by_id = {step.id: part for step, part in zip(trace.steps, parts, strict=True)}
    for exchange in trace.exchanges:
        by_id.get(exchange.step or "", parts[0]).exchanges.append(exchange)
    for call in trace.calls:
        by_id.get(call.step or "", parts[0]).calls.append(call)
    return parts
