"""Lab 11 in the OpenAI Agents SDK: a typed verdict, asked for in both orders at once."""

import asyncio
import json
from pathlib import Path
from typing import Literal

from agents import Agent, ModelBehaviorError, Runner, set_tracing_disabled
from pydantic import BaseModel

set_tracing_disabled(True)


class Verdict(BaseModel):
    reason: str
    winner: Literal["A", "B"]


def winner_of(names, first, second):
    if None in (first, second):
        return "unknown"
    return "tie" if first == second else names["AB".index(first)]


async def run_harness(context):
    judge = Agent(
        "Judge",
        instructions="You are a judge. Which answer fits the facts?",
        model=context.model_name,
        output_type=Verdict,
    )

    async def verdict(case, a, b):
        text = f"Question: {case['question']}\nFacts: {case['facts']}\nAnswer A: {a}\nAnswer B: {b}"
        for _ in range(3):
            try:
                return (await Runner.run(judge, text)).final_output.winner
            except ModelBehaviorError:
                continue
        return None

    while prompt := context.get_user_prompt():
        case = json.loads(Path(context.data_directory, prompt["content"]).read_text())
        one, other = case["answers"].values()
        verdicts = await asyncio.gather(verdict(case, one, other), verdict(case, other, one))
        winner = winner_of(list(case["answers"]), *verdicts)
        print("Overall winner:", winner)
        with Path(context.artifacts_directory, "verdicts.jsonl").open("a") as file:
            print(json.dumps({"case": prompt["content"], "winner": winner}), file=file)
