"""Lab 12 in pydantic-ai, with the official MCP client. A tool's failure is a ModelRetry."""

from mcp import Client
from pydantic_ai import Agent, ModelRetry, Tool


def adapt(client, tool):
    async def call(**arguments):
        result = await client.call_tool(tool.name, arguments)
        text = "\n".join(piece.text for piece in result.content)
        if result.is_error:
            raise ModelRetry(text)
        return text

    return Tool.from_schema(call, tool.name, tool.description, tool.input_schema)


async def run_harness(context):
    async with Client(context.mcp_url) as client:
        agent = Agent(
            f"openai:{context.model_name}",
            instructions="You are the assistant at Corner Books.",
            tools=[adapt(client, tool) for tool in (await client.list_tools()).tools],
        )
        history = []
        while prompt := context.get_user_prompt():
            result = await agent.run(prompt["content"], message_history=history)
            history = result.all_messages()
            print(result.output)
