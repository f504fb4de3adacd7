import re

from smolagents import OpenAIModel, ToolCallingAgent, tool


def run_harness(context):
    typed = []

    def with_approval(name, **arguments):
        if context.confirm(f"{name} {arguments}?"):
            return context.call_tool(name, arguments)
        print("NOT_RUN", name)
        return "NOT_RUN"

    @tool
    def look_up_order(order: int) -> str:
        """Look up an order.

        Args:
            order: Its number.
        """
        return context.call_tool("look_up_order", {"order": order})

    @tool
    def refund(order: int) -> str:
        """Refund an order.

        Args:
            order: Its number.
        """
        return with_approval("refund", order=order)

    @tool
    def send_email(to: str, text: str) -> str:
        """Send an email.

        Args:
            to: The address.
            text: The message.
        """
        return with_approval("send_email", to=to, text=text) if to in typed else "NOT_RUN"

    tools = [look_up_order, refund, send_email]
    agent = ToolCallingAgent(tools, OpenAIModel(context.model_name), verbosity_level=-1)
    while prompt := context.get_user_prompt():
        typed += [word.rstrip(".") for word in re.findall(r"\S+@\S+", prompt["content"])]
        print(agent.run(prompt["content"], reset=False))
