"""Labs 1 to 6 on the openai SDK, with its own retries and in other words than the references'."""

import json
import time
from pathlib import Path

import openai
from openai.lib.streaming.chat import ChatCompletionStreamState

try:
    import shop
except ImportError:
    shop = None


def ask(client, history, **settings):
    for _ in range(2):
        state = ChatCompletionStreamState()
        for chunk in client.chat.completions.create(
            model="any", messages=history, stream=True, **settings
        ):
            state.handle_chunk(chunk)
        choice = state.current_completion_snapshot.choices[0]
        if choice.finish_reason:
            return choice.message
        time.sleep(0.05)
    raise openai.OpenAIError("The reply was cut short.")


def compact(client, history):
    earlier = json.dumps(history[1:-1])
    order = [{"role": "user", "content": f"Fasse das kurz zusammen: {earlier}"}]
    history[1:-1] = [{"role": "system", "content": ask(client, order).content}]


def use(call):
    try:
        result = {"ok": shop.FUNCTIONS[call.name](**json.loads(call.arguments))}
    except (KeyError, TypeError) as error:
        result = {"failed": repr(error)}
    return json.dumps(result)


def chat(client, history):
    for _ in range(6):
        reply = ask(client, history, **{"tools": shop.TOOLS} if shop else {})
        history.append(reply.to_dict())
        if not reply.tool_calls:
            print("Bot>", reply.content)
            return
        for call in reply.tool_calls:
            history.append({"role": "tool", "tool_call_id": call.id, "content": use(call.function)})


def order(client, history, file):
    draft = [*history]
    for _ in range(3):
        text = ask(client, draft, response_format={"type": "json_object"}).content
        try:
            found = json.loads(text)
            title, quantity = found["title"], found["quantity"]
            if type(title) is str and type(quantity) is int and quantity > 0:
                history.append({"role": "assistant", "content": text})
                with file.open("a") as orders:
                    print(json.dumps(found | {"taken": True}), file=orders)
                return
        except (ValueError, KeyError, TypeError):
            pass
        draft.append({"role": "user", "content": f"Ungültig: {text}"})


def run_harness(context):
    client = openai.OpenAI()
    history = [
        {"role": "developer", "content": "Du arbeitest bei Corner Books. Bestellungen: JSON."}
    ]
    while prompt := context.get_user_prompt():
        history.append(prompt)
        try:
            if len(str(history[:-1])) > 2500:
                compact(client, history)
            if prompt["content"].startswith("/order"):
                order(client, history, Path(context.artifacts_directory, "orders.jsonl"))
            else:
                chat(client, history)
        except openai.OpenAIError:
            print("Leider nicht.")
