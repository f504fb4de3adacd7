"""Lab 8 in pydantic-ai: an output validator sends a reply with a bad citation back once."""

import re
from pathlib import Path

from pydantic_ai import Agent, Embedder, ModelRetry, RunContext, UnexpectedModelBehavior


async def run_harness(context):
    desk = Agent(
        f"openai:{context.model_name}",
        deps_type=dict,
        instructions="Answer from the notes only, and cite them like [maps.md].",
    )

    @desk.instructions
    def passages(run: RunContext[dict]) -> str:
        return "\n".join(f'<note name="{n}">{text}</note>' for n, text in run.deps.items())

    @desk.output_validator
    def cites_its_notes(run: RunContext[dict], reply: str) -> str:
        cited = set(re.findall(r"\[(.+?)\]", reply))
        if not cited or not cited <= set(run.deps):
            raise ModelRetry("Cite only the notes that you were given.")
        return reply

    embedder = Embedder("openai:text-embedding-3-small")
    notes = {p.name: p.read_text() for p in sorted(Path(context.data_directory).glob("*.md"))}
    vectors = (await embedder.embed_documents(list(notes.values()))).embeddings
    while prompt := context.get_user_prompt():
        [asked] = (await embedder.embed_query(prompt["content"])).embeddings
        fit = [sum(a * b for a, b in zip(asked, v, strict=True)) for v in vectors]
        chosen = {name: notes[name] for _, name in sorted(zip(fit, notes, strict=True))[-2:]}
        try:
            print((await desk.run(prompt["content"], deps=chosen)).output)
        except UnexpectedModelBehavior:
            print("Sorry, our notes do not say.")
