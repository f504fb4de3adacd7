"""The Responses API, with the history kept by the server. It gives up by raising."""

import json

import openai

TOOLS = {"add": lambda x, y: x + y, "times": lambda x, y: x * y}
SPECS = [{"type": "function", "name": name, "parameters": {}} for name in TOOLS]


def run_harness(context):
    client, previous, first = openai.OpenAI(max_retries=1), openai.omit, None
    while prompt := context.get_user_prompt():
        first, items = first or prompt, [prompt]
        shape = {"format": {"type": "json_object" if "JSON" in prompt["content"] else "text"}}
        for _ in range(5):
            try:
                events = client.responses.create(
                    model="gpt-x",
                    instructions="You mind a shop.",
                    input=items,
                    previous_response_id=previous,
                    tools=SPECS,
                    text=shape,
                    stream=True,
                )
            except openai.BadRequestError:
                previous, items = openai.omit, [first, prompt]
                continue
            whole = [event.response for event in events if event.type == "response.completed"]
            if whole:
                previous, items = whole[0].id, follow_up(whole[0], shape)
            if not items:
                break
        else:
            raise RuntimeError("The model never finished.")


def follow_up(response, shape):
    if shape["format"]["type"] != "text" and not response.output_text.endswith("}"):
        return [{"role": "user", "content": "That JSON is broken."}]
    return [
        {
            "type": "function_call_output",
            "call_id": call.call_id,
            "output": f"{TOOLS[call.name](**json.loads(call.arguments)):,.2f}",
        }
        for call in response.output
        if call.type == "function_call"
    ]
