"""Runs a Jupyter notebook's cells from the top, with no Jupyter."""

import __future__

import ast
import json
import linecache
import os
import re
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

from practicum.harness import display

#: These cell magics only wrap Python. With any other, the cell is in another language.
_WRAPPERS = ("%%time", "%%capture", "%%prun", "%%timeit")
_TIMED = re.compile(r"(\s*)%time\s+(.*)", re.DOTALL)
_ASSIGNED = re.compile(r"(\s*)([\w.]+\s*=\s*)(%time\s+|[!%].*)(.*)", re.DOTALL)
_NOT_PYTHON = re.compile(r"(\s*)([!%?]|(pip|conda|uv|ls|cd|cat|env|mkdir)\s|[\w.*]+\?{1,2}\s*$)")
#: In one cell. Each costs another reading of the cell.
_MAX_MAGICS = 200
_FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


class Cell(NamedTuple):
    #: Among all the cells, those of text too.
    number: int
    source: str
    may_raise: bool


def code_cells(content: bytes, name: str) -> Iterator[Cell]:
    """Those that are to run. Raises SyntaxError if this is no notebook."""
    try:
        for number, cell in enumerate(json.loads(content)["cells"], 1):
            tags = cell.get("metadata", {}).get("tags", ())
            if cell["cell_type"] == "code" and "skip-execution" not in tags:
                yield Cell(number, "".join(cell["source"]), "raises-exception" in tags)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise SyntaxError(f"{name} is not a notebook. Save it again from Jupyter.") from None


def as_python(source: str) -> str:
    """Line for line. Only a line that Python refuses is changed, so text in quotes is safe."""
    lines = source.replace("\r\n", "\n").split("\n")
    first = next((at for at, line in enumerate(lines) if line.strip()), 0)
    if lines[first].lstrip().startswith("%%"):
        if lines[first].split()[0] not in _WRAPPERS:
            return ""
        lines[first], first = "", first + 1
    margin = re.match(r"[ \t]*", "".join(lines[first : first + 1]))
    lines = [line.removeprefix(margin[0] if margin else "") for line in lines]  # as IPython does
    for _ in range(_MAX_MAGICS):
        if (at := _refused_line(lines)) is None or not _skip_magic(lines, at):
            break
    return "\n".join(lines)


def _refused_line(lines: list[str]) -> int | None:
    try:
        compile("\n".join(lines), "", "exec", _FLAGS | ast.PyCF_ONLY_AST, dont_inherit=True)
    except SyntaxError as error:
        return min(error.lineno or 1, len(lines)) - 1
    return None


def _skip_magic(lines: list[str], at: int) -> bool:
    while at and lines[at - 1].endswith("\\"):
        at -= 1
    line = lines[at]
    if timed := _TIMED.match(line):
        lines[at] = timed[1] + timed[2]
        return True
    if assigned := _ASSIGNED.match(line):
        lines[at] = assigned[1] + assigned[2] + (assigned[4] or "[]")
    elif magic := _NOT_PYTHON.match(line):
        lines[at] = f"{magic[1]}pass"
    else:
        return False
    while line.endswith("\\") and (at := at + 1) < len(lines):
        line, lines[at] = lines[at], ""
    return True


def _use_our_display(tree: ast.AST) -> None:
    """Only the notebook's own imports are changed. Its libraries may want the real IPython."""
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom("IPython.display" | "IPython.core.display"):
                node.module = display.__name__
            case ast.ImportFrom("IPython", [ast.alias("display")]):
                node.module = __package__
            case ast.alias("IPython.display", str()):
                node.name = display.__name__


class Notebook:
    def __init__(self, path: str) -> None:
        self._path = path
        self._flags = _FLAGS
        self._loop: Any = None

    def run(self, names: dict[str, Any]) -> Any:
        """Returns its `run_harness`, if it has one."""
        with open(self._path, "rb") as file:
            cells = [*code_cells(file.read(), os.path.basename(self._path))]
        os.chdir(os.path.dirname(self._path))  # where Jupyter runs it
        names["display"] = display.display
        for cell in cells:
            try:
                self._finish(eval(self._compiled(cell), names))
            except Exception:
                if not cell.may_raise:
                    raise
        entry = names.get("run_harness")
        if self._loop is None or not callable(entry):
            return entry
        # A client that a cell has used works only on the event loop that the cell ran on.
        return lambda context: self._finish(entry(context))

    def _finish(self, result: Any) -> None:
        if hasattr(result, "__await__"):
            import asyncio

            self._loop = self._loop or asyncio.new_event_loop()
            asyncio.set_event_loop(self._loop)
            self._loop.run_until_complete(result)

    def _compiled(self, cell: Cell) -> CodeType:
        name, source = f"{self._path}, cell {cell.number}", as_python(cell.source)
        # For tracebacks, and for frameworks that read a tool's source.
        linecache.cache[name] = (len(source), None, f"{source}\n".splitlines(True), name)
        tree = compile(source, name, "exec", self._flags | ast.PyCF_ONLY_AST, dont_inherit=True)
        _use_our_display(tree)
        code: CodeType = compile(tree, name, "exec", self._flags, dont_inherit=True)
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        return code
