"""The help desk at Corner Books. It answers from the shop's notes, and says which it used."""

import re
from pathlib import Path

import llm

NOTES_TO_SEND = 3
INSTRUCTIONS = (
    "You are the help desk at Corner Books. Answer only from the notes that you are given. "
    "After each fact, cite its note in square brackets, like [maps.md]."
)
APOLOGY = "Sorry, I cannot find that in our notes. Please ask at the counter."


def read_notes(context):
    """Return a dict from each note's file name to its text."""
    paths = sorted(Path(context.data_directory).glob("*.md"))
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


def citations(reply):
    """Return the set of names that a reply has in square brackets."""
    return set(re.findall(r"\[(.+?)\]", reply))


def closest(context, question, vectors):
    """Return the names of the notes that are most similar to the question."""
    [wanted] = llm.embed(context, [question])

    def similarity(name):
        return sum(a * b for a, b in zip(wanted, vectors[name], strict=True))

    return sorted(vectors, key=similarity, reverse=True)[:NOTES_TO_SEND]


def run_harness(context):
    notes = read_notes(context)
    vectors = dict(zip(notes, llm.embed(context, list(notes.values())), strict=True))
    while (prompt := context.get_user_prompt()) is not None:
        question = prompt["content"]
        names = closest(context, question, vectors)
        passages = "".join(f"[{name}]\n{notes[name]}\n\n" for name in names)
        reply = llm.ask(context, INSTRUCTIONS, f"{passages}Question: {question}")
        cited = citations(reply)
        print(reply if cited and cited <= set(names) else APOLOGY)
