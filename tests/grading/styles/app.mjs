// Reads prompts on standard input, and finds the model through the environment.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const functions = { add: ({ x, y }) => x + y, times: ({ x, y }) => x * y };
const tools = Object.keys(functions).map((name) => ({ type: "function", function: { name } }));
const messages = [{ role: "system", content: "You mind a shop." }];

function assemble(text) {
  const reply = { role: "assistant", content: "" };
  let finished = false;
  for (const line of text.split("\n").filter((line) => line.startsWith("data: {"))) {
    for (const { delta, finish_reason } of JSON.parse(line.slice(6)).choices) {
      finished ||= Boolean(finish_reason);
      reply.content += delta.content ?? "";
      for (const { index, ...piece } of delta.tool_calls ?? []) {
        if (piece.id) (reply.tool_calls ??= [])[index] = piece;
        else reply.tool_calls[index].function.arguments += piece.function.arguments;
      }
    }
  }
  return finished && reply;
}

async function ask(response_format) {
  for (let attempt = 0; attempt < 3; attempt++) {
    const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ model: "any", messages, tools, response_format, stream: true }),
    });
    const text = await response.text();
    const reply = response.ok && assemble(text);
    if (reply) return reply;
    if (text.includes("context_length_exceeded")) messages.splice(3, messages.length - 4);
    else if (response.status === 401) return null;
    await sleep(Number(response.headers.get("retry-after-ms")));
  }
}

for await (const content of createInterface({ input: process.stdin })) {
  messages.push({ role: "user", content });
  const format = content.includes("JSON") ? { type: "json_object" } : undefined;
  for (let round = 0, reply; round < 4 && (reply = await ask(format)); round++) {
    messages.push(reply);
    for (const { id, function: call } of reply.tool_calls ?? []) {
      const value = functions[call.name](JSON.parse(call.arguments));
      messages.push({ role: "tool", tool_call_id: id, content: String(value) });
    }
    if (format && !reply.content.endsWith("}")) messages.push({ role: "user", content: "Again." });
    else if (!reply.tool_calls) break;
  }
}
