"""Lab 12 in LangGraph: the official MCP client's tools, in the ready-made agent."""

from langchain_core.tools import StructuredTool, ToolException
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import create_react_agent
from mcp import Client


def adapt(client, tool):
    async def call(**arguments):
        result = await client.call_tool(tool.name, arguments)
        if result.is_error:
            raise ToolException(result.content[0].text)
        return [{"type": "text", "text": piece.text} for piece in result.content]

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.input_schema,
        coroutine=call,
        handle_tool_error=True,
    )


async def run_harness(context):
    async with Client(context.mcp_url) as client:
        agent = create_react_agent(
            ChatOpenAI(model=context.model_name, reasoning_effort="none"),
            [adapt(client, tool) for tool in (await client.list_tools()).tools],
            prompt="You are the assistant at Corner Books.",
            checkpointer=InMemorySaver(),
        )
        while prompt := context.get_user_prompt():
            state = await agent.ainvoke(
                {"messages": [prompt]}, {"configurable": {"thread_id": "1"}}
            )
            print(state["messages"][-1].text)
