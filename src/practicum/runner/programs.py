"""What is to be run: a student's work, the kind of program that it is, and one job for it."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct

from practicum.runner.clock import IMPORT_SECONDS

if TYPE_CHECKING:
    from practicum.runner.sandbox.bubblewrap import Sandbox


class Harness(Struct, frozen=True, tag="harness"):
    """A Python file or a notebook that defines `run_harness(context)`."""

    path: Path


class Command(Struct, frozen=True, tag="command"):
    """Any program. It finds the services in its environment, and reads the prompts as input."""

    words: tuple[str, ...]


class McpServer(Struct, frozen=True, tag="server"):
    """A Python file, or else a command, that answers MCP requests on its standard streams."""

    path: Path
    words: tuple[str, ...]
    #: Each method and its parameters. The replies come back as events.
    requests: list[tuple[str, dict[str, Any]]]


#: `harness/worker.py` runs each kind, by its tag.
Program = Harness | Command | McpServer


def program_for(harness: Path | None, command: Sequence[str]) -> Program | None:
    if harness:
        return Harness(harness)
    return Command(tuple(command)) if command else None


class Submission(NamedTuple):
    """A student's work, and where it runs. Paths are absolute."""

    #: The working directory, which holds project/.
    root: Path
    #: None for a lab that starts no process, such as one of browser cases.
    program: Program | None
    python: str
    logs: Path
    #: Where browser cases save what they captured.
    results: Path
    #: What confines the browser, when a class is graded.
    sandbox: "Sandbox | None" = None

    @property
    def harness(self) -> Path | None:
        return self.program.path if isinstance(self.program, Harness) else None


class Job(Struct, frozen=True, kw_only=True):
    """What one process of a program is given."""

    #: Seconds for each step.
    timeout: float
    #: By default, the submission's.
    program: Program | None = None
    #: A harness's configuration. `data_directory` is added to it.
    context: dict[str, Any] = {}
    #: A command's standard input.
    input: str = ""
    #: Files by relative name, written afresh in the folder that PRACTICUM_DATA names.
    data: dict[str, bytes] = {}
    #: More variables, for this process alone.
    environment: dict[str, str] = {}
    #: Files in the logs folder whose changes the result is to hold.
    watched_files: Collection[str] = ()

    @property
    def import_timeout(self) -> float:
        """Seconds in all for starting and for imports, which count against no step."""
        return max(self.timeout, min(10 * self.timeout, IMPORT_SECONDS))
