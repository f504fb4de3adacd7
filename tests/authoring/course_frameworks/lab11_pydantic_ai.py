import asyncio
import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from pydantic_ai import Agent, UnexpectedModelBehavior


class Verdict(BaseModel):
    reason: str
    winner: Literal["A", "B"]


async def run_harness(context):
    model = f"openai-chat:{context.model_name}"
    judge = Agent(model, instructions="Judge these.", output_type=Verdict, retries=2)

    async def choose(case, *names):
        shown = dict(zip("AB", map(case["answers"].get, names), strict=True))
        try:
            result = await judge.run(json.dumps(case | {"answers": shown}))
        except UnexpectedModelBehavior:
            return None
        return names["AB".index(result.output.winner)]

    while prompt := context.get_user_prompt():
        case = json.loads(Path(context.data_directory, prompt["content"]).read_text())
        one, other = case["answers"]
        chosen = set(await asyncio.gather(choose(case, other, one), choose(case, one, other)))
        winner = "unknown" if None in chosen else "tie" if len(chosen) > 1 else chosen.pop()
        print("Overall winner:", winner)
        with Path(context.artifacts_directory, "verdicts.jsonl").open("a") as file:
            print(json.dumps({"case": prompt["content"], "winner": winner}), file=file)
