"""Compares the answers of two chatbots, with a model as the judge."""

import json
from pathlib import Path

import llm

MAX_ATTEMPTS = 3
INSTRUCTIONS = (
    "You are a judge. Decide which answer agrees better with the facts. "
    'Reply in JSON, like {"reason": "...", "winner": "A"}. The winner is "A" or "B".'
)


def verdict(context, case, answer_a, answer_b):
    """Return "A" or "B", or None if the judge gives no usable verdict."""
    # TODO 1: Show the judge the question and the facts too.
    text = f"Answer A: {answer_a}\nAnswer B: {answer_b}"
    reply = llm.ask(context, INSTRUCTIONS, text)
    # TODO 2: Return the winner in llm.read_json(reply). If there is no usable one, ask again, up
    #   to MAX_ATTEMPTS times in all.
    return reply.strip()


def compare(context, case):
    """Return the name of the better bot, or "tie", or "unknown"."""
    (one, one_said), (other, other_said) = case["answers"].items()
    # TODO 3: Ask with the answers swapped too, and work out the winner from both verdicts.
    return one if verdict(context, case, one_said, other_said) == "A" else other


def run_harness(context):
    while (prompt := context.get_user_prompt()) is not None:
        name = prompt["content"]
        case = json.loads(Path(context.data_directory, name).read_text(encoding="utf-8"))
        winner = compare(context, case)
        print(f"Overall winner: {winner}")
        # TODO 4: Append the case's name and its winner to verdicts.jsonl.
