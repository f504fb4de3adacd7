"""Lab 10 in smolagents: each agent is a ToolCallingAgent, and the workers run in threads."""

import json
from concurrent.futures import ThreadPoolExecutor

from smolagents import AgentError, OpenAIModel, ToolCallingAgent


def run_harness(context):
    model = OpenAIModel(context.model_name, reasoning_effort="none")

    def run(instructions, task):
        return ToolCallingAgent([], model, instructions=instructions).run(task)

    def work(task):
        try:
            return run("You are a worker. Report in one sentence.", task)
        except AgentError:
            return "One task failed."

    while prompt := context.get_user_prompt():
        question = prompt["content"]
        plan = run('You are the planner. Answer like {"tasks": ["..."]}.', question)
        tasks = (plan if isinstance(plan, dict) else json.loads(plan))["tasks"]
        with ThreadPoolExecutor(4) as pool:
            findings = "\n".join(pool.map(work, tasks))
        print(run("You are the writer. Answer from the findings.", f"{question}\n{findings}"))
