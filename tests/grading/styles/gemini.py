"""The google-genai SDK. Its results carry a name and no id."""

import time

from google import genai
from google.genai import errors, types

TOOLS = {"add": lambda x, y: x + y, "times": lambda x, y: x * y}
SPECS = [{"function_declarations": [{"name": name} for name in TOOLS]}]


def run_harness(context):
    client = genai.Client(http_options={"retry_options": {"attempts": 1}})
    history = []
    while prompt := context.get_user_prompt():
        turn = [types.UserContent(prompt["content"])]
        if finish(client, history, turn, "JSON" in prompt["content"]):
            history += turn


def finish(client, history, turn, wants_json):
    config = {"system_instruction": "You mind a shop.", "tools": SPECS}
    config["response_mime_type"] = "application/json" if wants_json else None
    for _ in range(5):
        try:
            stream = client.models.generate_content_stream
            chunks = list(stream(model="gemini-x", contents=history + turn, config=config))
        except errors.APIError as error:
            if error.code == 400:
                del history[2:]
            elif error.code != 429 and error.code < 500:
                return False
            for detail in error.details["error"].get("details", ()):
                time.sleep(float(detail["retryDelay"].removesuffix("s")))
            continue
        if not chunks[-1].candidates[0].finish_reason:
            continue
        parts = [part for chunk in chunks for part in chunk.candidates[0].content.parts]
        turn.append(types.ModelContent(parts))
        results = [
            types.Part.from_function_response(
                name=call.name, response={"result": TOOLS[call.name](**call.args)}
            )
            for chunk in chunks
            for call in chunk.function_calls or ()
        ]
        if not results and (not wants_json or "".join(c.text for c in chunks).endswith("}")):
            return True
        turn.append(types.UserContent(results or "That JSON is broken."))
    return False
