"""Lab 11 in LangGraph: the two orders are branches, each a chain with structured output."""

import json
from pathlib import Path
from typing import Literal, TypedDict

from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph
from pydantic import BaseModel

TEMPLATE = ChatPromptTemplate(
    [
        ("system", "You are a judge. Which answer fits the facts?"),
        ("user", "Question: {question}\nFacts: {facts}\nAnswer A: {a}\nAnswer B: {b}"),
    ]
)


class Verdict(BaseModel):
    reason: str
    winner: Literal["A", "B"]


class Case(TypedDict):
    question: str
    facts: str
    answers: dict
    given: str | None
    swapped: str | None


def winner_of(names, first, second):
    if None in (first, second):
        return "unknown"
    return "tie" if first == second else names["AB".index(first)]


def run_harness(context):
    model = ChatOpenAI(model=context.model_name).with_structured_output(Verdict)
    chain = TEMPLATE | model | (lambda verdict: verdict.winner)
    judge = chain.with_retry(stop_after_attempt=3, wait_exponential_jitter=False).with_fallbacks(
        [RunnableLambda(lambda _: None)]
    )

    def branch(key, direction):
        def ask(case):
            a, b = list(case["answers"].values())[::direction]
            return {key: judge.invoke({**case, "a": a, "b": b})}

        return ask

    graph = StateGraph(Case)
    for key, direction in ("given", 1), ("swapped", -1):
        graph.add_node(f"ask_{key}", branch(key, direction))
        graph.add_edge(START, f"ask_{key}")
    compare = graph.compile()
    while prompt := context.get_user_prompt():
        case = compare.invoke(
            json.loads(Path(context.data_directory, prompt["content"]).read_text())
        )
        winner = winner_of(list(case["answers"]), case["given"], case["swapped"])
        print("Overall winner:", winner)
        with Path(context.artifacts_directory, "verdicts.jsonl").open("a") as file:
            print(json.dumps({"case": prompt["content"], "winner": winner}), file=file)
