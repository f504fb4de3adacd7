"""Lab 8 in smolagents: a new task for each question, with the notes in it."""

import re
from pathlib import Path

from openai import OpenAI
from smolagents import LogLevel, OpenAIModel, ToolCallingAgent


def embed(texts):
    reply = OpenAI().embeddings.create(model="text-embedding-3-small", input=texts)
    return [item.embedding for item in reply.data]


def run_harness(context):
    desk = ToolCallingAgent(
        [],
        OpenAIModel(context.model_name, reasoning_effort="none"),
        instructions="Answer from the notes only, and cite them like [maps.md].",
        verbosity_level=LogLevel.OFF,
    )
    notes = {p.name: p.read_text() for p in sorted(Path(context.data_directory).glob("*.md"))}
    vectors = embed(list(notes.values()))
    while prompt := context.get_user_prompt():
        [asked] = embed([prompt["content"]])
        fit = [sum(a * b for a, b in zip(asked, v, strict=True)) for v in vectors]
        chosen = {name: notes[name] for _, name in sorted(zip(fit, notes, strict=True))[-3:]}
        reply = str(desk.run(prompt["content"], additional_args={"notes": chosen}))
        cited = set(re.findall(r"\[(.+?)\]", reply))
        print(reply if cited and cited <= set(chosen) else "Sorry, our notes do not say.")
