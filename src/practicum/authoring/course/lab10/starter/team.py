"""A team of agents at Corner Books: a planner, some workers and a writer."""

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
    # TODO 1: Ask a worker. If that raises llm.ModelError, return a sentence that says so.
    raise NotImplementedError


def run_harness(context):
    while (prompt := context.get_user_prompt()) is not None:
        question = prompt["content"]
        tasks = plan(context, question)
        # TODO 2: Call `work` for all the tasks at the same time, and collect the findings.
        # TODO 3: Send the writer the question and the findings. Print its answer, not the tasks.
        print(tasks)
