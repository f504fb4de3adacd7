import OpenAI from "openai";

const runner = new OpenAI().chat.completions.runTools({
  model: "m",
  stream: true,
  messages: [{ role: "user", content: "Weather?" }],
  tools: [
    {
      type: "function",
      function: {
        name: "weather",
        description: "The weather in a city.",
        parameters: { type: "object", properties: { city: { type: "string" } } },
        parse: JSON.parse,
        function: ({ city }) => `Mild in ${city}`,
      },
    },
  ],
});
console.log(await runner.finalContent());
