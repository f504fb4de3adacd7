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
    # TODO 2: Return a sentence with the number of copies. Raise ToolError for an unknown title.
    raise ToolError("This tool is not written yet.")


def reserve(title, copies):
    # TODO 3: Check the arguments. Then take the copies out of STOCK, and say how many are left.
    raise ToolError("This tool is not written yet.")


def read_note(name):
    # TODO 4: Return the text of this file in DATA / "notes", and never of a file anywhere else.
    raise ToolError("This tool is not written yet.")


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
    # TODO 1: Describe reserve and read_note in the same way.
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
