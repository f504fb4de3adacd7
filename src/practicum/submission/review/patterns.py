"""Code that Python runs without complaint, and that almost never does what its writer meant."""

import ast
import re
from collections.abc import Iterator

from practicum.grading.results import StepResult

#: A line, and what is wrong there.
Suspect = tuple[int, str]
Function = ast.FunctionDef | ast.AsyncFunctionDef

_CONTEXT_METHODS = {"confirm", "is_complete", "get_user_prompt", "call_tool"}
_TEXT_METHODS = {"strip", "lstrip", "rstrip", "lower", "upper", "removeprefix", "removesuffix"}
_TEXT_METHODS |= {"decode", "split", "startswith", "endswith"}
_GIVE_A_NEW_VALUE = _TEXT_METHODS | {"sorted", "str", "dumps"}
_GIVE_NONE = {"append", "extend", "sort", "reverse", "print"}
_PLACEHOLDER = re.compile(r"(?<!\{)\{(\w+)(\.\w+|\[[^]]+\])*\}")
_SIMILARITY = re.compile(r"simil|score|cos|dot|\bsims?\b", re.IGNORECASE)


def suspects(tree: ast.Module, failed: StepResult) -> list[Suspect]:
    nodes = [*ast.walk(tree)]
    functions = [node for node in nodes if isinstance(node, Function)]
    found = [
        *_missing_f(functions, nodes),
        *_not_called(functions, nodes),
        *(suspect for node in nodes for suspect in _misread_expression(node)),
        *(suspect for node in nodes for suspect in _misread_statement(node)),
        *(suspect for function in functions for suspect in _lost_value(function)),
        *_defined_twice(tree),
    ]
    if any(check.kind == "artifacts" and not check.passed for check in failed.checks):
        found[:0] = _overwrites(nodes)
    if any(call.service == "embeddings" for call in failed.calls):
        found[:0] = _least_similar(nodes)
    return [*dict.fromkeys([*found, *_hidden_errors(nodes)])]


def _name(node: ast.AST) -> str:
    """The last word of `name` or `holder.name`."""
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")


def _missing_f(functions: list[Function], nodes: list[ast.AST]) -> Iterator[Suspect]:
    if any(_name(node).startswith(("format", "from_template", "from_messages")) for node in nodes):
        return  # a template is filled in somewhere
    for function in functions:
        inner = [*ast.walk(function)]
        known = {node.arg for node in inner if isinstance(node, ast.arg)}
        known |= {node.id for node in inner if isinstance(node, ast.Name)}
        for node in inner:
            if isinstance(node, ast.Constant) and node.value != ast.get_docstring(function, False):
                for found in _PLACEHOLDER.finditer(str(node.value)):
                    if found[1] in known:
                        fix = "To put the value there, write f before the opening quote."
                        yield node.end_lineno or 0, f"{found[0]} stays as it is, braces too. {fix}"
                        break


def _not_called(functions: list[Function], nodes: list[ast.AST]) -> Iterator[Suspect]:
    stored = {_name(node) for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)}
    stored |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own = {function.name for function in functions if not function.decorator_list} - stored
    for node in nodes:
        match node:
            case ast.If(used) | ast.While(used) | ast.IfExp(used) | ast.UnaryOp(ast.Not(), used):
                values = [used]
            case ast.BoolOp(_, values):
                pass
            case ast.Compare(used, [ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn()]):
                values = [used]
            case ast.Expr(used):
                values = [used]
            case _:
                continue
        for value in values:
            known = own if isinstance(value, ast.Name) else _CONTEXT_METHODS | _TEXT_METHODS
            if (name := _name(value)) in known:
                yield value.lineno, f"`{name}` is not called there. To call it, add brackets."


def _misread_expression(node: ast.AST) -> Iterator[Suspect]:
    match node:
        case ast.BoolOp(ast.Or(), [ast.Compare(), *_, ast.Constant(value)]) if value:
            fix = "Write the whole comparison again, or use `x in (a, b)`."
            yield node.lineno, f"A condition that ends in `or {value!r}` is always true. {fix}"
        case ast.Compare(_, [ast.Is() | ast.IsNot()], [ast.Constant(str())]):
            yield node.lineno, "`is` does not compare texts. Use `==` or `!=`."
        case ast.Compare(left, _, [right]) if kind := _never_equal(left, right):
            yield node.lineno, f"This compares {kind} with text, and they are never equal."
        case ast.BinOp(_, ast.BitXor()):
            yield node.lineno, "In Python, `^` is not a power. Write `**`."
        case ast.Call(submit, [ast.Call(), *_]) if _name(submit) == "submit":
            fix = "Pass the function and its arguments apart: `submit(work, task)`."
            yield node.lineno, f"The function runs at once, before the pool gets it. {fix}"


def _never_equal(left: ast.expr, right: ast.expr) -> str:
    """What the left side is, if that is known not to be text and the right side is text."""
    choices = getattr(right, "elts", [right])
    texts = [item.value for item in choices if isinstance(item, ast.Constant)]
    texts = [text for text in texts if isinstance(text, str)]
    match left:
        case ast.Call(ast.Attribute(attr="confirm" | "is_complete")) if texts:
            return "True or False"
        case ast.Call(ast.Attribute(attr="get_user_prompt")) if texts:
            return "a dict"
        case ast.Attribute(attr="code" | "status" | "status_code"):
            return "a number" * any(str(text).isdigit() for text in texts)
    return ""


def _misread_statement(node: ast.AST) -> Iterator[Suspect]:
    match node:
        case ast.Expr(ast.Call(function)) if _name(function) in _GIVE_A_NEW_VALUE:
            said = f"`{_name(function)}` changes nothing. It returns a new value, so store that."
            yield node.lineno, said
        case ast.Expr(ast.Compare(_, [ast.Eq()])):
            yield node.lineno, "`==` only compares. To give a value, use `=`."
        case ast.Assign(_, ast.Call(function)) if _name(function) in _GIVE_NONE:
            yield node.lineno, f"`{_name(function)}` returns None, so None is stored."
        case (
            ast.For(body=[*before, ast.Return() | ast.Break() as last])
            | ast.While(body=[*before, ast.Return() | ast.Break() as last])
        ):
            inner = (part for statement in before for part in ast.walk(statement))
            if not any(isinstance(part, ast.Continue) for part in inner):
                yield last.lineno, "This ends the loop in its first round. Check its indentation."


def _lost_value(function: Function) -> Iterator[Suspect]:
    """Of a function that ends by giving a value to a variable of its own."""
    if any(isinstance(node, ast.Global | ast.Nonlocal) for node in ast.walk(function)):
        return
    match function.body[-1]:
        case ast.Assign([ast.Name(name)]) as last:
            said = f"The value of `{name}` is lost when `{function.name}` ends. Return it."
            if name in (parameter.arg for parameter in function.args.args):
                said += f" Or, to change the caller's own list, write `{name}[:] = ...`."
            yield last.lineno, said


def _defined_twice(tree: ast.Module) -> Iterator[Suspect]:
    seen = set()
    for node in tree.body:
        if isinstance(node, Function) and not node.decorator_list:
            if node.name in seen:
                yield (
                    node.lineno,
                    f"`{node.name}` is defined again there. Only the last one counts.",
                )
            seen.add(node.name)


def _overwrites(nodes: list[ast.AST]) -> Iterator[Suspect]:
    for node in nodes:
        if isinstance(node, ast.Call):
            given = [*node.args, *(keyword.value for keyword in node.keywords)]
            has_w = any(isinstance(item, ast.Constant) and item.value == "w" for item in given)
            if _name(node.func) == "write_text" or (_name(node.func) == "open" and has_w):
                fix = 'To add to the file, open it with the mode "a".'
                yield node.lineno, f"This empties the file each time that it runs. {fix}"


def _least_similar(nodes: list[ast.AST]) -> Iterator[Suspect]:
    for node in nodes:
        if isinstance(node, ast.Call) and _name(node.func) in ("sorted", "sort", "argsort"):
            text = ast.unparse(node)
            if _SIMILARITY.search(text) and not re.search(r"reverse=True|-", text):
                fix = "If you then take the first few, add `reverse=True`."
                yield node.lineno, f"This puts the least similar first. {fix}"


def _hidden_errors(nodes: list[ast.AST]) -> Iterator[Suspect]:
    for node in nodes:
        match node:
            case ast.ExceptHandler(None | ast.Name("Exception" | "BaseException"), None, body):
                if not any(isinstance(part, ast.Raise) for part in body):
                    fix = "Write `except Exception as error:`, and print it."
                    yield node.lineno, f"This hides every error, even one in your own code. {fix}"
