"""Whether a submission failed for want of a library, which is no fault of the student's."""

import ast
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from practicum.classroom.results import Marking
from practicum.grading.results import StepResult

_NOT_INSTALLED = 3
_PROBE = f"""
import importlib.util, sys
sys.exit(0 if importlib.util.find_spec(sys.argv[1]) else {_NOT_INSTALLED})
"""


def module_names(paths: Iterable[str]) -> frozenset[str]:
    """Every name by which one of these files, or a folder that holds one, could be imported."""
    scripts = (PurePosixPath(path) for path in paths if path.lower().endswith(".py"))
    return frozenset(part.casefold() for path in scripts for part in path.with_suffix("").parts)


def reported_missing(results: list[StepResult], files: Iterable[str]) -> str:
    """The library that a failed step's process could not import, if there is one."""
    own = module_names(files)
    for step in results:
        name = step.worker.missing_module if step.worker and step.status == "failed" else ""
        top, dot, _ = name.partition(".")
        is_misspelt = dot and top in sys.stdlib_module_names
        if name and not is_misspelt and top.casefold() not in own:
            return name
    return ""


def first_missing(files: Mapping[str, bytes], entry: str, python: str, folder: Path) -> str:
    """For a program that ran in a process of its own, and so could report nothing.

    `folder` is one that holds no student's code, for the interpreter to start in.
    """
    own = module_names(files)
    others = (name for name in _imports_at_start(files, entry, set()) if name.casefold() not in own)
    return next((name for name in others if _is_missing(name, python, folder)), "")


def _imports_at_start(files: Mapping[str, bytes], path: str, seen: set[str]) -> Iterator[str]:
    if path in seen or path not in files or not path.endswith(".py"):
        return
    seen.add(path)
    try:
        statements = ast.parse(files[path]).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for statement in statements:
        names = []
        if isinstance(statement, ast.Import):
            names = [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and not statement.level:
            names = [statement.module or ""]
        for name in names:
            yield name.partition(".")[0]
            beside = PurePosixPath(path).parent / name.replace(".", "/")
            for helper in (f"{beside}.py", f"{beside}/__init__.py"):
                yield from _imports_at_start(files, helper, seen)


@lru_cache(maxsize=1024)
def _is_missing(name: str, python: str, folder: Path) -> bool:
    probe = subprocess.run([python, "-E", "-c", _PROBE, name], cwd=folder, capture_output=True)
    return probe.returncode == _NOT_INSTALLED


def without_blame(marking: Marking, lab_modules: frozenset[str]) -> Marking:
    """No score, unless what is missing is a file that the lab gives out or asks for."""
    name = marking.missing_module
    if not name or name.partition(".")[0].casefold() in lab_modules:
        return marking
    reason = f"It imports {name}, which is neither installed nor handed in."
    return replace(marking, standing="error", reason=reason, steps={}, misconceptions=[])
