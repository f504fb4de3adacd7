"""Which libraries can be imported ahead of a harness, without changing what it does.

They are those that it imports before it does anything else. A call or an assignment to
`os.environ` could change how a later import goes, so the search ends at the first.
"""

import ast
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from practicum.harness.notebook import as_python, code_cells
from practicum.runner.files import read_regular

Reader = Callable[[Path], bytes | None]

#: Of all the files together. A syntax tree can be a hundred times the size of its source.
MAX_SOURCE_BYTES = 512 * 1024
_MAX_LOCAL_FILES = 50
_MAX_LIBRARIES = 100
_MAX_NAME_LENGTH = 100
#: Importing one of these does something, or changes how the standard library behaves.
_NEVER = {"antigravity", "this", "gevent", "eventlet", "readline", "turtle"}
#: What is usual among a file's constants, and only makes a value.
_PLAIN_CALLS = {"Path", "resolve", "abspath", "dirname", "join", "getenv", "get", "getLogger"}
_PLAIN_CALLS |= {"compile", "dataclass", "field", "Field", "dict", "set", "int", "str", "strip"}


def leading_imports(harness: Path | None, read: Reader | None = None) -> list[str]:
    """`read` gives a file's source, or None if there is no such file."""
    if harness is None:
        return []
    search = _Search(harness.parent, read or (lambda path: read_regular(path, MAX_SOURCE_BYTES)))
    search.follow_file(harness)
    return list(search.libraries)


class _Search:
    """Each `follow` method says whether the search may go on."""

    def __init__(self, folder: Path, read: Reader) -> None:
        self.libraries: dict[str, None] = {}
        self._folder, self._read = folder, read
        self._bytes = 0
        self._seen: set[Path] = set()

    def follow_file(self, path: Path) -> bool:
        if path in self._seen:
            return True
        self._seen.add(path)
        source = self._read(path)
        self._bytes += len(source or b"")
        if source is None or self._bytes > MAX_SOURCE_BYTES or len(self._seen) > _MAX_LOCAL_FILES:
            return False
        try:
            with warnings.catch_warnings(action="ignore"):
                parts = _cells(source) if path.suffix.lower() == ".ipynb" else [source]
                statements = (node for part in parts for node in ast.parse(part).body)
                return all(map(self._follow_statement, statements))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False

    def _follow_statement(self, node: ast.stmt) -> bool:
        match node:
            case ast.Import(names):
                return all(self._follow_module(alias.name, []) for alias in names)
            case ast.ImportFrom(str(module), names, 0):
                return self._follow_module(module, [alias.name for alias in names])
            case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
                return all(map(self._follow_statement, node.orelse))
            case ast.Try(body):
                return all(map(self._follow_statement, body))
        return not any(map(_has_effects, _run_at_once(node)))

    def _follow_module(self, name: str, members: list[str]) -> bool:
        parts = name.split(".")
        if len(name) > _MAX_NAME_LENGTH or len(self.libraries) == _MAX_LIBRARIES:
            return False
        places = [self._folder.joinpath(*parts[:depth]) for depth in range(1, len(parts) + 1)]
        places += [places[-1] / member for member in members]
        files = [file for at in places for file in (at / "__init__.py", at.with_suffix(".py"))]
        if own := [file for file in files if file in self._seen or self._read(file) is not None]:
            return all(map(self.follow_file, own))
        if parts[0] in _NEVER or "__main__" in parts:
            return False
        self.libraries[name] = None
        return True


def _cells(notebook: bytes) -> Iterator[str]:
    return (as_python(cell.source) for cell in code_cells(notebook, ""))


def _run_at_once(node: ast.AST) -> Iterator[ast.AST]:
    """All of a statement but the bodies of its functions."""
    yield node
    later = node.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) else []
    skipped = set(later)
    for child in ast.iter_child_nodes(node):
        if child not in skipped:
            yield from _run_at_once(child)


def _has_effects(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute | ast.Subscript):
        return not isinstance(node.ctx, ast.Load)
    if isinstance(node, ast.Call):
        return getattr(node.func, "attr", getattr(node.func, "id", "")) not in _PLAIN_CALLS
    return isinstance(node, ast.Import | ast.ImportFrom | ast.AugAssign)
