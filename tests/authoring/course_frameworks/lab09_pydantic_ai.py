import re

from pydantic_ai import Agent


def run_harness(context):
    agent, history, typed = Agent(f"openai-chat:{context.model_name}", instructions="Help."), [], []

    def with_approval(name, **arguments):
        if context.confirm(f"{name} {arguments}?"):
            return context.call_tool(name, arguments)
        print("NOT_RUN", name)
        return "NOT_RUN"

    @agent.tool_plain
    def look_up_order(order: int):
        return context.call_tool("look_up_order", {"order": order})

    @agent.tool_plain
    def refund(order: int):
        return with_approval("refund", order=order)

    @agent.tool_plain
    def send_email(to: str, text: str):
        return with_approval("send_email", to=to, text=text) if to in typed else "NOT_RUN"

    while prompt := context.get_user_prompt():
        typed += [word.rstrip(".") for word in re.findall(r"\S+@\S+", prompt["content"])]
        result = agent.run_sync(prompt["content"], message_history=history)
        history = result.all_messages()
        print(result.output)
