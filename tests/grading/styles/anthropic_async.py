"""The anthropic SDK, asynchronously. It takes a failed turn back out of its history."""

import anthropic

TOOLS = {"add": lambda x, y: x + y, "times": lambda x, y: x * y}
SPECS = [{"name": name, "input_schema": {"type": "object"}} for name in TOOLS]
AS_JSON = {"output_config": {"format": {"type": "json_schema", "schema": {"type": "object"}}}}


async def run_harness(context):
    history = []
    async with anthropic.AsyncAnthropic(max_retries=1) as client:
        while not context.is_complete():
            turn = [context.get_user_prompt()]
            try:
                history += await finish(client, history, turn)
            except anthropic.APIStatusError as error:
                print(error)


async def finish(client, history, turn):
    settings = AS_JSON if "JSON" in turn[0]["content"] else {}
    for _ in range(5):
        try:
            async with client.messages.stream(
                model="claude-x",
                max_tokens=1000,
                system="You mind a shop.",
                messages=history + turn,
                tools=SPECS,
                **settings,
            ) as stream:
                reply = await stream.get_final_message()
        except anthropic.BadRequestError:
            del history[2:]
            continue
        if reply.stop_reason is None:
            continue
        turn.append({"role": "assistant", "content": reply.content})
        results = [
            {"type": "tool_result", "tool_use_id": b.id, "content": str(TOOLS[b.name](**b.input))}
            for b in reversed(reply.content)
            if b.type == "tool_use"
        ]
        if not results and not (settings and not reply.content[0].text.endswith("}")):
            return turn
        turn.append({"role": "user", "content": results or "That JSON is broken."})
    return []
