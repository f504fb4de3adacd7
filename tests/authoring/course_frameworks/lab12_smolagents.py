"""Lab 12 in smolagents, with the official MCP client. The agent keeps its memory."""

import asyncio

from mcp import Client
from smolagents import OpenAIModel, Tool, ToolCallingAgent


def ask_server(url, request):
    async def connect():
        async with Client(url) as client:
            return await request(client)

    return asyncio.run(connect())


class ServerTool(Tool):
    output_type = "string"
    skip_forward_signature_validation = True

    def __init__(self, url, tool):
        super().__init__()
        self.url, self.name, self.description = url, tool.name, tool.description
        properties = tool.input_schema.get("properties", {})
        self.inputs = {name: {"description": "", **kind} for name, kind in properties.items()}

    def forward(self, **arguments):
        result = ask_server(self.url, lambda client: client.call_tool(self.name, arguments))
        return "\n".join(piece.text for piece in result.content)


def run_harness(context):
    listed = ask_server(context.mcp_url, lambda client: client.list_tools())
    agent = ToolCallingAgent(
        [ServerTool(context.mcp_url, tool) for tool in listed.tools],
        OpenAIModel(context.model_name, reasoning_effort="none"),
        instructions="You are the assistant at Corner Books.",
    )
    while prompt := context.get_user_prompt():
        print(agent.run(prompt["content"], reset=False))
