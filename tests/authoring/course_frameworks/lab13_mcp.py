"""Lab 13 with the official MCP package."""

import csv
import os
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

DATA = Path(os.environ["PRACTICUM_DATA"])
STOCK = {r["title"]: int(r["copies"]) for r in csv.DictReader((DATA / "stock.csv").open())}
server = MCPServer("shop")


@server.tool()
def count_stock(title: str) -> int:
    """Count copies."""
    if title not in STOCK:
        raise ToolError("No such title")
    return STOCK[title]


@server.tool()
def reserve(title: str, copies: Annotated[int, Field(ge=1, strict=True)]) -> int:
    """Reserve copies."""
    if copies > count_stock(title):
        raise ToolError("Too few")
    STOCK[title] -= copies
    return STOCK[title]


@server.tool()
def read_note(name: str) -> str:
    """Read a note."""
    if name not in os.listdir(DATA / "notes"):
        raise ToolError("No such note")
    return (DATA / "notes" / name).read_text()


server.run()
