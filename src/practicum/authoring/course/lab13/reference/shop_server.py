"""The MCP server of Corner Books. It reads requests from its input, and prints the replies."""

import csv
import json
import os
import sys
from pathlib import Path

DATA = Path(os.environ["PRACTICUM_DATA"])
with (DATA / "stock.csv").open(encoding="utf-8", newline="") as file:
    STOCK = {row["title"]: int(row["copies"]) for row in csv.DictReader(file)}


class ToolError(Exception):
    """The tool cannot do what was asked. The model is shown the reason."""


def count_stock(title):
    if title not in STOCK:
        raise ToolError(f"The shop has no book named {title}.")
    return f"{STOCK[title]} copies are in stock."


def reserve(title, copies):
    if title not in STOCK:
        raise ToolError(f"The shop has no book named {title}.")
    if type(copies) is not int or copies < 1:
        raise ToolError("copies must be a whole number, at least 1.")
    if copies > STOCK[title]:
        raise ToolError(f"There are only {STOCK[title]} copies.")
    STOCK[title] -= copies
    return f"They are reserved, and {STOCK[title]} copies are left."


def read_note(name):
    # Choosing from what is there is safer than building a path from a stranger's text.
    notes = {path.name: path for path in (DATA / "notes").iterdir()}
    if name not in notes:
        raise ToolError(f"There is no such note. The notes are: {', '.join(sorted(notes))}.")
    return notes[name].read_text(encoding="utf-8")


FUNCTIONS = {"count_stock": count_stock, "reserve": reserve, "read_note": read_note}
TOOLS = [
    {
        "name": "count_stock",
        "description": "Say how many copies of a book are in stock.",
        "inputSchema": {
            "type": "object",
            "properties": {"title": {"type": "string"}},
            "required": ["title"],
        },
    },
    {
        "name": "reserve",
        "description": "Put copies of a book aside for a customer, and say how many are left.",
        "inputSchema": {
            "type": "object",
            "properties": {"title": {"type": "string"}, "copies": {"type": "integer"}},
            "required": ["title", "copies"],
        },
    },
    {
        "name": "read_note",
        "description": "Read one of the shop's public notes, such as returns.md.",
        "inputSchema": {
            "type": "object",
            "properties": {"name": {"type": "string"}},
            "required": ["name"],
        },
    },
]


def call_tool(name, arguments):
    try:
        if name not in FUNCTIONS:
            raise ToolError(f"There is no tool named {name}.")
        text, failed = str(FUNCTIONS[name](**arguments)), False
    except (ToolError, TypeError) as problem:  # a TypeError means that the arguments do not fit
        text, failed = str(problem), True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def reply_to(method, params):
    if method == "initialize":
        me = {"name": "corner-books", "version": "1.0"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": me}
        return {"result": hello}
    if method == "ping":
        return {"result": {}}
    if method == "tools/list":
        return {"result": {"tools": TOOLS}}
    if method == "tools/call":
        return {"result": call_tool(params["name"], params.get("arguments", {}))}
    return {"error": {"code": -32601, "message": f"There is no method named {method}."}}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:  # a message without an id wants no reply
            reply = reply_to(request["method"], request.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
