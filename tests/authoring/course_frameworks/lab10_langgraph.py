import operator
from typing import Annotated, TypedDict

import openai
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph
from langgraph.types import Send
from pydantic import BaseModel


class Plan(BaseModel):
    tasks: list[str]


class State(TypedDict):
    question: str
    tasks: list[str]
    findings: Annotated[list[str], operator.add]
    answer: str


def run_harness(context):
    model = ChatOpenAI(model=context.model_name)

    def plan(state):
        asked = [("system", "You are the planner of workers."), ("user", state["question"])]
        return {"tasks": model.with_structured_output(Plan).invoke(asked).tasks}

    def work(task):
        try:
            return {
                "findings": [model.invoke([("system", "You are a worker"), ("user", task)]).text]
            }
        except openai.OpenAIError:
            return {"findings": []}

    def write(state):
        system = f"You are the writer. The workers found: {state['findings']}"
        return {"answer": model.invoke([("system", system), ("user", state["question"])]).text}

    def hand_out(state):
        return [Send("work", task) for task in state["tasks"]] or "write"

    graph = StateGraph(State).add_node(plan).add_node(work).add_node(write)
    graph.add_edge(START, "plan").add_conditional_edges("plan", hand_out).add_edge("work", "write")
    while prompt := context.get_user_prompt():
        print(graph.compile().invoke({"question": prompt["content"]})["answer"])
