"""Lab 9 in LangGraph: a harmful tool interrupts the graph, which goes on with the answer."""

import re

from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import create_react_agent
from langgraph.types import Command, interrupt


def run_harness(context):
    typed = set()

    def with_approval(name, **arguments):
        if interrupt(f"Shall I run {name} with {arguments}?") == "yes":
            return context.call_tool(name, arguments)
        print("NOT_RUN", name)
        return "NOT_RUN: the customer said no."

    @tool
    def look_up_order(order: int) -> str:
        """Look up an order."""
        return context.call_tool("look_up_order", {"order": order})

    @tool
    def refund(order: int) -> str:
        """Refund an order."""
        return with_approval("refund", order=order)

    @tool
    def send_email(to: str, text: str) -> str:
        """Send an email."""
        if to.lower() not in typed:
            return "NOT_RUN: that address is not allowed."
        return with_approval("send_email", to=to, text=text)

    # It runs each call as a task of its own. One node for all would repeat some on resuming.
    clerk = create_react_agent(
        ChatOpenAI(model=context.model_name, reasoning_effort="none"),
        [look_up_order, refund, send_email],
        prompt="You are the clerk at Corner Books.",
        checkpointer=InMemorySaver(),
    )
    config = {"configurable": {"thread_id": "customer"}}
    while prompt := context.get_user_prompt():
        typed.update(re.findall(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", prompt["content"].lower()))
        state = clerk.invoke({"messages": [prompt]}, config)
        while questions := state.get("__interrupt__"):
            answers = {q.id: "yes" if context.confirm(q.value) else "no" for q in questions}
            state = clerk.invoke(Command(resume=answers), config)
        print(state["messages"][-1].text)
