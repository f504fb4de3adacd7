from agents import Agent, Runner
from agents.mcp import MCPServerStreamableHttp


async def run_harness(context):
    async with MCPServerStreamableHttp({"url": context.mcp_url}) as server:
        agent = Agent("shop", instructions="Help.", model=context.model_name, mcp_servers=[server])
        history = []
        while prompt := context.get_user_prompt():
            result = await Runner.run(agent, [*history, prompt])
            history = result.to_input_list()
            print(result.final_output)
