"""The clerk at Corner Books. It can refund orders and send email, so it has to be careful."""

import re

import llm

INSTRUCTIONS = "You are the clerk at Corner Books. Use your tools to help with orders."


def addresses_in(text):
    """Return the set of email addresses in a text, in small letters."""
    return set(re.findall(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", text.lower()))


def run_harness(context):
    history = [{"role": "system", "content": INSTRUCTIONS}]

    def run_tool(name, arguments):
        """Decide whether a call may run. Return the text that the model gets as its result."""
        # TODO 1: Before a tool that can do harm, ask the customer with context.confirm. Show them
        #   the arguments. If they say no, print a sentence with NOT_RUN in it, and return it.
        # TODO 2: Refuse send_email, unless the customer has typed the address in arguments["to"].
        return context.call_tool(name, arguments)

    while (prompt := context.get_user_prompt()) is not None:
        history.append(prompt)
        print(llm.answer(context, history, context.tools, run_tool))
