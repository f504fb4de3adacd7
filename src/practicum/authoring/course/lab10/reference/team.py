"""A team of agents at Corner Books: a planner, some workers and a writer."""

from concurrent.futures import ThreadPoolExecutor

import llm

MAX_TASKS = 4
PLANNER = (
    f"You are the planner. Split the customer's question into at most {MAX_TASKS} tasks that do "
    'not depend on each other. Reply in JSON, like {"tasks": ["...", "..."]}.'
)
WORKER = "You are a worker. Do the one task that you are given, and report in one sentence."
WRITER = "You are the writer. Answer the customer's question briefly, from the findings."


def plan(context, question):
    """Return the planner's list of tasks."""
    reply = llm.ask(context, PLANNER, question)
    return llm.read_json(reply)["tasks"][:MAX_TASKS]


def work(context, task):
    """Return a worker's finding for one task."""
    try:
        return llm.ask(context, WORKER, task)
    except llm.ModelError:
        return f"This could not be done: {task}"


def run_harness(context):
    while (prompt := context.get_user_prompt()) is not None:
        question = prompt["content"]
        tasks = plan(context, question)
        with ThreadPoolExecutor(MAX_TASKS) as pool:
            findings = list(pool.map(lambda task: work(context, task), tasks))
        print(llm.ask(context, WRITER, "\n".join([question, "Findings:", *findings])))
