import json
import sys

import litellm

litellm.telemetry = False
PREFIXES = {"chat": "openai", "messages": "anthropic", "ollama": "ollama_chat"}
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": CITY}}]

model = f"{PREFIXES.get(sys.argv[1], sys.argv[1])}/gpt-4o"
messages = [{"role": "user", "content": "Weather?"}]
while True:
    chunks = litellm.completion(model, messages, tools=TOOLS, max_tokens=99, stream=True)
    messages.append(reply := litellm.stream_chunk_builder(list(chunks)).choices[0].message)
    for call in reply.tool_calls or sys.exit(print(reply.content)):
        result = f"Mild in {json.loads(call.function.arguments)['city']}"
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
