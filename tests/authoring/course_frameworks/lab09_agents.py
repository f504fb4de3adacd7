import json
import re

from agents import Agent, Runner, function_tool


async def run_harness(context):
    typed = set()

    @function_tool
    def look_up_order(order: int) -> str:
        return context.call_tool("look_up_order", {"order": order})

    @function_tool(needs_approval=True)
    def refund(order: int) -> str:
        return context.call_tool("refund", {"order": order})

    @function_tool(needs_approval=True)
    def send_email(to: str, text: str) -> str:
        return context.call_tool("send_email", {"to": to, "text": text})

    tools = [look_up_order, refund, send_email]
    agent, history = Agent("clerk", instructions="Help.", model=context.model_name, tools=tools), []
    while prompt := context.get_user_prompt():
        typed |= {word.rstrip(".") for word in re.findall(r"\S+@\S+", prompt["content"])}
        result = await Runner.run(agent, [*history, prompt])
        while result.interruptions:
            state = result.to_state()
            for call in result.interruptions:
                address = json.loads(call.arguments).get("to")
                is_allowed = address in {None, *typed} and context.confirm(call.arguments)
                if is_allowed:
                    state.approve(call)
                else:
                    print("NOT_RUN", call.name)
                    state.reject(call, rejection_message="NOT_RUN")
            result = await Runner.run(agent, state)
        history = result.to_input_list()
        print(result.final_output)
