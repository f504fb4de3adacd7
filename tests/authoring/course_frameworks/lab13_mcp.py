import csv
import os
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from pydantic import PositiveInt

server, data = MCPServer("shop"), Path(os.environ["PRACTICUM_DATA"])
_, *rows = csv.reader((data / "stock.csv").read_text().splitlines())
stock = {title: int(copies) for title, copies in rows}


@server.tool()
def count_stock(title: str) -> int:
    """Count."""
    return stock[title]


@server.tool()
def reserve(title: str, copies: PositiveInt) -> dict[str, int]:
    """Reserve."""
    if copies > stock[title]:
        raise ValueError("too few")
    stock[title] -= copies
    return {"left": stock[title]}


@server.tool()
def read_note(name: str) -> str:
    """Read."""
    return (data / "notes" / Path(name).name).read_text()


server.run()
