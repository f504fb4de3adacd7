"""Lab 10 in pydantic-ai: the plan is a typed output, and the workers are gathered."""

import asyncio

from pydantic import BaseModel
from pydantic_ai import Agent, format_as_xml


class Plan(BaseModel):
    tasks: list[str]


async def run_harness(context):
    model = f"openai:{context.model_name}"
    planner = Agent(model, output_type=Plan, instructions="You are the planner. List the tasks.")
    worker = Agent(model, instructions="You are a worker. Report in one sentence.")
    writer = Agent(model, instructions="You are the writer. Answer from the findings.")
    while prompt := context.get_user_prompt():
        plan = (await planner.run(prompt["content"])).output
        runs = await asyncio.gather(*map(worker.run, plan.tasks), return_exceptions=True)
        findings = [run.output for run in runs if not isinstance(run, Exception)]
        brief = format_as_xml({"question": prompt["content"], "findings": findings})
        print((await writer.run(brief)).output)
