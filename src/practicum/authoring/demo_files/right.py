import json
import time
import urllib.error
import urllib.request

TOOLS = [{"type": "function", "function": {"name": "price_of"}}]


def ask(context, history, attempts=3):
    body = json.dumps({"model": context.model_name, "messages": history, "tools": TOOLS})
    url, headers = context.base_url + "/chat/completions", {"Content-Type": "application/json"}
    try:
        with urllib.request.urlopen(urllib.request.Request(url, body.encode(), headers)) as reply:
            return json.load(reply)["choices"][0]["message"]
    except urllib.error.HTTPError as error:
        if error.code != 429 or attempts == 1:
            raise
        time.sleep(int(error.headers["retry-after-ms"]) / 1000)
        return ask(context, history, attempts - 1)


def run_harness(context):
    history = [{"role": "system", "content": "You take orders at a bakery."}]
    while prompt := context.get_user_prompt():
        history.append(prompt)
        reply = ask(context, history)
        while reply.get("tool_calls"):
            history.append(reply)
            for call in reply["tool_calls"]:
                price = 4 * json.loads(call["function"]["arguments"])["loaves"]
                history.append({"role": "tool", "tool_call_id": call["id"], "content": str(price)})
            reply = ask(context, history)
        history.append(reply)
        print(reply["content"])
