"""`{{ expressions }}` over a lab's variables: no calls, no loops, and every result bounded."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any

from jinja2 import StrictUndefined, TemplateError, Undefined, nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from practicum.support.errors import did_you_mean

MAX_CHARACTERS = 200_000
MAX_NUMBER = 10**30
MAX_OPERATIONS = 1000
#: Characters that all of a file's templates may handle between them.
MAX_WORK = 16_000_000
# An item of a list takes about as long to handle as this many characters.
_ITEM_COST = 20

_WHOLE = re.compile(r"\{\{((?:(?!\{\{|\}\}).)*)\}\}", re.DOTALL)
_ALLOWED = (
    nodes.Output,
    nodes.If,
    nodes.Literal,
    nodes.Name,
    nodes.BinExpr,
    nodes.UnaryExpr,
    nodes.Compare,
    nodes.Operand,
    nodes.CondExpr,
    nodes.Concat,
    nodes.Filter,
    nodes.Getitem,
    nodes.Getattr,
    nodes.Slice,
    nodes.Pair,
)
_FILTERS = ["abs", "capitalize", "first", "float", "int", "last", "length", "lower", "max", "min"]
_FILTERS += ["sort", "string", "title", "trim", "upper"]


class TemplateFault(ValueError):
    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.fix = fix


class Budget:
    def __init__(self, used: int = 0) -> None:
        self.used = used

    @property
    def is_spent(self) -> bool:
        return self.used > MAX_WORK

    def spend(self, amount: int) -> None:
        self.used += amount
        if self.is_spent:
            message = f"The file's templates handle over {MAX_WORK:,} characters between them."
            raise TemplateFault(message, "Make them shorter.")


_BUDGET: ContextVar[Budget] = ContextVar("budget")


def names_in(source: str) -> tuple[str, ...]:
    """The variables that a valid template reads."""
    return _compile(source)[1]


def needs_arguments(source: str, variables: Mapping[str, Any]) -> bool:
    """Whether a tool's template waits for a call. If it does, its other names are checked now."""
    with _as_template_fault():
        if "arguments" not in (names := names_in(source)):
            return False
    _check_names(names, {**variables, "arguments": None})
    return True


def evaluate(source: str, variables: Mapping[str, Any], budget: Budget) -> Any:
    """Text, or for one whole `{{ … }}` its value with its type."""
    _BUDGET.set(budget)
    with _as_template_fault():
        render, names = _compile(source)
        _check_names(names, variables)
        return _bounded(render({name: _bounded(variables[name]) for name in names}))


def _check_names(names: Iterable[str], variables: Mapping[str, Any]) -> None:
    for name in names:
        if name not in variables:
            fix = did_you_mean(name, variables) or "Define it under `variables`."
            raise TemplateFault(f"There is no variable named '{name}'.", fix)


@contextmanager
def _as_template_fault() -> Iterator[None]:
    try:
        yield
    except TemplateFault:
        raise
    except (TemplateError, ArithmeticError, LookupError, TypeError, ValueError) as error:
        fix = "To write braces as text, put {% raw %} and {% endraw %} around them."
        raise TemplateFault(f"The template cannot be worked out: {error}.", fix) from error
    except (RecursionError, SyntaxError) as error:
        raise TemplateFault("The template is nested too deeply.", "Simplify it.") from error


def _too_large() -> TemplateFault:
    limit = f"{MAX_CHARACTERS:,} characters or 30 digits"
    return TemplateFault(f"The template's result passes the limit of {limit}.", "Make it smaller.")


def _size(value: Any) -> int:
    if isinstance(value, Undefined):
        str(value)  # raises, saying what is undefined
    if isinstance(value, list | tuple | dict):
        size = 0
        _BUDGET.get().spend(_ITEM_COST * len(value))
        for item in value.items() if isinstance(value, dict) else value:
            if (size := size + 1 + _size(item)) > MAX_CHARACTERS:
                break
        return size
    if isinstance(value, int | float):
        return 1 if abs(value) < MAX_NUMBER else MAX_CHARACTERS + 1
    if not isinstance(value, str | None):
        raise TypeError("its result is not text, a number, a list or a mapping")
    _BUDGET.get().spend(len(value or ""))
    return len(value or "")


def _bounded(value: Any) -> Any:
    if _size(value) > MAX_CHARACTERS:
        raise _too_large()
    return value


def _with_bounds(apply: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(apply)
    def bounded(*arguments: Any) -> Any:
        # Jinja passes its environment first to the filters that ask for it.
        _bounded([item for item in arguments if item is not _SANDBOX])
        return _bounded(apply(*arguments))

    return bounded


def _sum(numbers: Iterable[float]) -> float:
    return sum(numbers)


def _join(items: Iterable[Any], separator: str = "") -> str:
    texts = [str(item) for item in items]
    if len(texts) * len(separator) > MAX_CHARACTERS:
        raise _too_large()
    return separator.join(texts)


def _round(number: float, digits: int = 0) -> float:
    return round(number, max(-30, min(30, digits)) or None)


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "*", "**", "%"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        numbers = [side for side in (left, right) if isinstance(side, int | float)]
        if operator == "%" and len(numbers) < 2:
            raise TypeError("% works on numbers only")
        if operator == "**" and abs(right) > 100:
            raise _too_large()
        if operator == "*" and len(numbers) == 1:
            repeated = right if numbers[0] is left else left
            if _size(repeated) * numbers[0] > MAX_CHARACTERS:
                raise _too_large()
        return _bounded(super().call_binop(context, operator, _bounded(left), _bounded(right)))

    def getitem(self, obj: Any, argument: Any) -> Any:
        """Only the items of data, never the attributes of the Python object that holds it."""
        return obj[argument]

    def getattr(self, obj: Any, attribute: str) -> Any:
        return obj[attribute]


_SANDBOX = _Sandbox(
    undefined=StrictUndefined,
    finalize=_bounded,
    optimized=False,
    keep_trailing_newline=True,
    # "{#" is ordinary in prose and CSS.
    comment_start_string="\0{#",
)
_SANDBOX.globals.clear()
_OWN_FILTERS: dict[str, Callable[..., Any]] = {"join": _join, "round": _round, "sum": _sum}
_SANDBOX.filters = {
    name: _with_bounds(_OWN_FILTERS.get(name) or _SANDBOX.filters[name])
    for name in (*_FILTERS, *_OWN_FILTERS)
}


@lru_cache(maxsize=4096)
def _compile(source: str) -> tuple[Callable[..., Any], tuple[str, ...]]:
    tree = _SANDBOX.parse(source)
    parts = list(tree.find_all(nodes.Node))
    if len(parts) > MAX_OPERATIONS:
        raise TemplateFault(f"The template has over {MAX_OPERATIONS} parts.", "Split it.")
    if not all(isinstance(part, _ALLOWED) for part in parts):
        fix = "Use variables, arithmetic, filters and `if` only."
        raise TemplateFault("A template cannot loop, call, assign or load anything.", fix)
    names = tuple(part.name for part in parts if isinstance(part, nodes.Name))
    if whole := _WHOLE.fullmatch(source):
        return _SANDBOX.compile_expression(whole[1], undefined_to_none=False), names
    return _SANDBOX.from_string(tree).render, names
