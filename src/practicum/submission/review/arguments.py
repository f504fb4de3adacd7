"""Finds where a harness uses a call's arguments wrongly.

A program that catches the error, or whose tool takes any text, leaves no sign of this in a trace.
"""

import ast


def passed_whole(source: ast.Module, tools: frozenset[str]) -> int | None:
    """The line where parsed arguments go, as one dict, to a tool that has a parameter for each."""
    nodes = [*ast.walk(source)]
    defined = (node for node in nodes if isinstance(node, ast.FunctionDef) and node.name in tools)
    if any(_reads_dict(tool) for tool in defined):
        return None
    looked_up, parsed = set(), set()
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], ast.Subscript()):
                looked_up.add(name)
            case ast.Assign([ast.Name(name)], ast.Call(args=[given])) if _is_raw(given):
                parsed.add(name)
    for node in nodes:
        match node:
            case ast.Call(function, [given], []):
                name = ast.unparse(function).rpartition(".")[2]
                is_tool = isinstance(function, ast.Subscript) or name in looked_up | tools
                is_dict = isinstance(given, ast.Call) and any(map(_is_raw, given.args))
                if is_tool and (is_dict or ast.unparse(given) in parsed):
                    return node.lineno
    return None


def _reads_dict(tool: ast.FunctionDef) -> bool:
    return any(item.arg.startswith(("arg", "param", "input")) for item in tool.args.args)


def left_unparsed(source: ast.Module, tools: frozenset[str]) -> int | None:
    """The line where they are used as they came, which is as JSON text."""
    nodes = [*ast.walk(source)]
    # Arguments that were parsed where they lie cannot be told from text.
    if any(_is_parsed_in_place(node) for node in nodes):
        return None
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    return next((line for function in functions if (line := _misuse_in(function, tools))), None)


def _misuse_in(function: ast.AST, tools: frozenset[str]) -> int | None:
    nodes = [*ast.walk(function)]
    stored = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    names = set()
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if _is_raw(value):
                names |= {name} if stored.count(name) == 1 else set()
    for node in nodes:
        match node:
            case ast.keyword(arg=None, value=used):
                pass
            case ast.Subscript(value=used, slice=ast.Constant(value=str())):
                pass
            case ast.Attribute(value=used, attr="get" | "items" | "values"):
                pass
            case ast.Call(func=ast.Subscript(), args=[used]):
                pass
            case ast.Call(func=ast.Name(id=tool) | ast.Attribute(attr=tool), args=[used]):
                if tool not in tools:
                    continue
            case _:
                continue
        if _is_raw(used) or (isinstance(used, ast.Name) and used.id in names):
            return used.lineno
    return None


def _is_raw(node: ast.expr) -> bool:
    """`call["function"]["arguments"]`, or `call.function.arguments`."""
    match node:
        case ast.Subscript(value=holder, slice=ast.Constant(value="arguments")):
            return "function" in ast.unparse(holder)
        case ast.Attribute(value=holder, attr="arguments"):
            return "function" in ast.unparse(holder)
    return False


def _is_parsed_in_place(node: ast.AST) -> bool:
    match node:
        case ast.Assign(targets=[target], value=ast.Call()):
            return _is_raw(target)
    return False
