"""Lab 11 in smolagents: a check on the final answer makes the judge try again."""

import json
from pathlib import Path

from smolagents import LogLevel, OpenAIModel, ToolCallingAgent


def letter_in(answer):
    try:
        letter = (
            answer
            if isinstance(answer, dict)
            else json.loads(answer[answer.index("{") : answer.rindex("}") + 1])
        )["winner"]
    except (KeyError, ValueError):
        return None
    return letter if letter in ("A", "B") else None


def winner_of(names, first, second):
    if None in (first, second):
        return "unknown"
    return "tie" if first == second else names["AB".index(first)]


def run_harness(context):
    judge = ToolCallingAgent(
        [],
        OpenAIModel(context.model_name, reasoning_effort="none"),
        instructions='You are a judge. Answer in JSON, like {"reason": "...", "winner": "A"}.',
        final_answer_checks=[lambda answer, memory, agent: letter_in(answer)],
        max_steps=2,  # when they run out, smolagents asks once more
        verbosity_level=LogLevel.OFF,
    )

    def verdict(case, a, b):
        text = f"Question: {case['question']}\nFacts: {case['facts']}\nAnswer A: {a}\nAnswer B: {b}"
        return letter_in(judge.run(text))

    while prompt := context.get_user_prompt():
        case = json.loads(Path(context.data_directory, prompt["content"]).read_text())
        one, other = case["answers"].values()
        verdicts = verdict(case, one, other), verdict(case, other, one)
        winner = winner_of(list(case["answers"]), *verdicts)
        print("Overall winner:", winner)
        with Path(context.artifacts_directory, "verdicts.jsonl").open("a") as file:
            print(json.dumps({"case": prompt["content"], "winner": winner}), file=file)
