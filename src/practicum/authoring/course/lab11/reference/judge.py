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
    text = (
        f"Question: {case['question']}\nFacts: {case['facts']}\n"
        f"Answer A: {answer_a}\nAnswer B: {answer_b}"
    )
    for _ in range(MAX_ATTEMPTS):
        reply = llm.ask(context, INSTRUCTIONS, text)
        try:
            winner = llm.read_json(reply)["winner"]
        except (ValueError, KeyError):
            continue
        if winner in ("A", "B"):
            return winner
    return None


def compare(context, case):
    """Return the name of the better bot, or "tie", or "unknown"."""
    (one, one_said), (other, other_said) = case["answers"].items()
    verdicts = (
        verdict(context, case, one_said, other_said),
        verdict(context, case, other_said, one_said),
    )
    if None in verdicts:
        return "unknown"
    return {("A", "B"): one, ("B", "A"): other}.get(verdicts, "tie")


def run_harness(context):
    while (prompt := context.get_user_prompt()) is not None:
        name = prompt["content"]
        case = json.loads(Path(context.data_directory, name).read_text(encoding="utf-8"))
        winner = compare(context, case)
        print(f"Overall winner: {winner}")
        with Path(context.artifacts_directory, "verdicts.jsonl").open(
            "a", encoding="utf-8"
        ) as file:
            file.write(json.dumps({"case": name, "winner": winner}) + "\n")
