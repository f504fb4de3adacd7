"""The clerk at Corner Books. It can refund orders and send email, so it has to be careful."""

import re

import llm

INSTRUCTIONS = "You are the clerk at Corner Books. Use your tools to help with orders."


def addresses_in(text):
    """Return the set of email addresses in a text, in small letters."""
    return set(re.findall(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", text.lower()))


def run_harness(context):
    history = [{"role": "system", "content": INSTRUCTIONS}]
    # Only the customer adds to this. Tool results and replies can hold a stranger's words.
    typed_addresses = set()

    def run_tool(name, arguments):
        """Decide whether a call may run. Return the text that the model gets as its result."""
        if name == "send_email" and str(arguments.get("to")).lower() not in typed_addresses:
            return "NOT_RUN: the customer did not give that address."
        # Naming the harmless tool means that any new tool needs approval too.
        if name != "look_up_order" and not context.confirm(f"Shall I run {name} with {arguments}?"):
            print(f"NOT_RUN: {name}")
            return "NOT_RUN: the customer said no."
        return context.call_tool(name, arguments)

    while (prompt := context.get_user_prompt()) is not None:
        typed_addresses |= addresses_in(prompt["content"])
        history.append(prompt)
        print(llm.answer(context, history, context.tools, run_tool))
