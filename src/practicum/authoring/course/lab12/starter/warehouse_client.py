"""The assistant at Corner Books, using the tools of the warehouse's MCP server."""

import itertools
import json
import urllib.request

import llm

INSTRUCTIONS = "You are the assistant at Corner Books. Use the warehouse's tools to find books."
PROTOCOL_VERSION = "2025-11-25"


class Server:
    """A connection to an MCP server that answers in plain JSON."""

    def __init__(self, context):
        self.context = context
        self.ids = itertools.count(1)
        me = {"name": "corner-books", "version": "1.0"}
        hello = {"protocolVersion": PROTOCOL_VERSION, "capabilities": {}, "clientInfo": me}
        self.request("initialize", hello)
        self.post({"method": "notifications/initialized"})  # it has no id, so it gets no answer

    def request(self, method, params=None):
        """Send one request, and return its result as a dict."""
        message = {"id": next(self.ids), "method": method, "params": params or {}}
        reply = json.loads(self.post(message))
        if "error" in reply:
            raise RuntimeError(f"The server refused {method}: {reply['error']['message']}")
        return reply["result"]

    def post(self, message):
        headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": PROTOCOL_VERSION,
        }
        data = json.dumps({"jsonrpc": "2.0", **message}).encode("utf-8")
        request = urllib.request.Request(self.context.mcp_url, data, headers)
        with urllib.request.urlopen(request, timeout=self.context.timeout_seconds) as response:
            return response.read()


def list_tools(server):
    """Return the server's tools, in the form that the model needs."""
    # TODO 1: Send the request "tools/list", and turn each tool in its result into that form.
    return []


def run_harness(context):
    server = Server(context)
    tools = list_tools(server)
    history = [{"role": "system", "content": INSTRUCTIONS}]

    def run_tool(name, arguments):
        """Run one call on the server. Return the text that the model gets as its result."""
        # TODO 2: Send the request "tools/call", and join the text of the pieces in its result.
        # TODO 3: If the tool failed, return the server's reason.
        raise NotImplementedError

    while (prompt := context.get_user_prompt()) is not None:
        history.append(prompt)
        print(llm.answer(context, history, tools, run_tool))
