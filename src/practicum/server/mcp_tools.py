"""The lab's tools over MCP's streamable HTTP. Importing this takes about a second."""

from collections.abc import Callable, MutableMapping
from typing import Any

from practicum.providers.delivery import Delivery, Frame
from practicum.scenario.graph import Scenario
from practicum.server.http import Request
from practicum.simulator.exchange import ServiceCall
from practicum.support.errors import needs_extra
from practicum.version import __version__

with needs_extra("mcp"):
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

CallTool = Callable[[str, dict[str, Any]], ServiceCall]
_Message = MutableMapping[str, Any]


async def answer(request: Request, scenario: Scenario, call_tool: CallTool) -> Delivery:
    """Each request stands alone, so nothing is left running when a program is stopped."""
    incoming: list[_Message] = [{"type": "http.request", "body": request.body}]
    outgoing: list[_Message] = []

    async def receive() -> _Message:
        return incoming.pop() if incoming else {"type": "http.disconnect"}

    async def send(message: _Message) -> None:
        outgoing.append(message)

    scope = {
        "type": "http",
        "method": request.method,
        "path": request.path,
        "query_string": request.query,
        "headers": list(request.headers.items()),
    }
    server = _server(scenario, call_tool)
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)
    start, *parts = outgoing
    body = b"".join(part.get("body", b"") for part in parts)
    headers = dict(start["headers"]) | {b"content-length": b"%d" % len(body)}
    return Delivery(start["status"], [*headers.items()], [Frame(0.0, body)])


def _server(scenario: Scenario, call_tool: CallTool) -> Server[Any]:
    async def on_list(context: object, page: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters)
            for tool in scenario.tools.values()
        ]
        return types.ListToolsResult(tools=tools)

    async def on_call(context: object, asked: types.CallToolRequestParams) -> types.CallToolResult:
        call = call_tool(asked.name, asked.arguments or {})
        text = types.TextContent(type="text", text=call.result)
        return types.CallToolResult(content=[text], is_error=call.failed)

    return Server(scenario.id, version=__version__, on_list_tools=on_list, on_call_tool=on_call)
