"""Lab 8 in the OpenAI Agents SDK: the notes go in the instructions, and a guardrail checks."""

import re
from pathlib import Path

from agents import (
    Agent,
    GuardrailFunctionOutput,
    OutputGuardrailTripwireTriggered,
    Runner,
    output_guardrail,
    set_tracing_disabled,
)
from openai import AsyncOpenAI

set_tracing_disabled(True)


def instructions(run, agent):
    notes = "\n\n".join(f"[{name}]\n{text}" for name, text in run.context.items())
    return f"Answer from these notes only, and cite them like [maps.md].\n\n{notes}"


@output_guardrail
def cites_its_notes(run, agent, reply):
    cited = set(re.findall(r"\[(.+?)\]", reply))
    return GuardrailFunctionOutput(
        cited, tripwire_triggered=not cited or not cited <= set(run.context)
    )


async def embed(texts):
    reply = await AsyncOpenAI().embeddings.create(model="text-embedding-3-small", input=texts)
    return [item.embedding for item in reply.data]


async def run_harness(context):
    notes = {p.name: p.read_text() for p in sorted(Path(context.data_directory).glob("*.md"))}
    vectors = dict(zip(notes, await embed(list(notes.values())), strict=True))
    desk = Agent(
        "Help desk",
        instructions=instructions,
        model=context.model_name,
        output_guardrails=[cites_its_notes],
    )
    while prompt := context.get_user_prompt():
        [asked] = await embed([prompt["content"]])
        fit = {n: sum(a * b for a, b in zip(asked, v, strict=True)) for n, v in vectors.items()}
        chosen = {name: notes[name] for name in sorted(fit, key=fit.get)[-3:]}
        try:
            print((await Runner.run(desk, prompt["content"], context=chosen)).final_output)
        except OutputGuardrailTripwireTriggered:
            print("Sorry, our notes do not say.")
