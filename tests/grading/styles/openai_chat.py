"""The openai SDK's stream helper and its own retries. It compacts by asking for a summary."""

import json

import openai
from openai.lib.streaming.chat import ChatCompletionStreamState

TOOLS = {"add": lambda x, y: x + y, "times": lambda x, y: x * y}
SPECS = [{"type": "function", "function": {"name": name}} for name in TOOLS]


def run_harness(context):
    client = openai.OpenAI(max_retries=1)
    history = [{"role": "developer", "content": "You mind a shop. Summarise if you are asked to."}]
    while prompt := context.get_user_prompt():
        history.append(prompt)
        wants_json = "JSON" in prompt["content"]
        try:
            for _ in range(5):
                if take_turn(client, history, wants_json):
                    break
        except openai.APIStatusError as error:
            print(error)


def take_turn(client, history, wants_json):
    settings = {"response_format": {"type": "json_object"}} if wants_json else {}
    state = ChatCompletionStreamState()
    try:
        for chunk in client.chat.completions.create(
            model="gpt-x", messages=history, tools=SPECS, stream=True, **settings
        ):
            state.handle_chunk(chunk)
    except openai.BadRequestError:
        order = {"role": "user", "content": "Please give a short summary of our chat."}
        summary = client.chat.completions.create(model="gpt-x", messages=[*history[:-1], order])
        history[1:-1] = [{"role": "system", "content": summary.choices[0].message.content}]
        return False
    choice = state.current_completion_snapshot.choices[0]
    if choice.finish_reason is None:
        return False
    history.append(choice.message.to_dict())
    for call in choice.message.tool_calls or ():
        value = TOOLS[call.function.name](**json.loads(call.function.arguments))
        history.append(
            {"role": "tool", "tool_call_id": call.id, "content": json.dumps({"value": value})}
        )
    if wants_json and not choice.message.content.endswith("}"):
        history.pop()  # throw the bad reply away, and send the same request again
        return False
    return not choice.message.tool_calls
