import asyncio

from agents import Agent, Runner
from pydantic import BaseModel


class Plan(BaseModel):
    tasks: list[str]


async def run_harness(context):
    async def ask(role, text, **settings):
        agent = Agent(role, instructions=f"You are {role}.", model=context.model_name, **settings)
        return (await Runner.run(agent, text)).final_output

    while prompt := context.get_user_prompt():
        question = prompt["content"]
        tasks = (await ask("the planner", question, output_type=Plan)).tasks
        workers = (ask("a worker", f"For: {question}\nDo: {task}") for task in tasks)
        findings = await asyncio.gather(*workers, return_exceptions=True)
        print(await ask("the writer", f"{question} {[*zip(tasks, findings, strict=True)]}"))
