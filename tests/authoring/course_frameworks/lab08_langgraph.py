import re
from pathlib import Path

from langchain_openai import ChatOpenAI, OpenAIEmbeddings
from langgraph.graph import START, StateGraph
from langgraph.store.memory import InMemoryStore


def run_harness(context):
    model = ChatOpenAI(model=context.model_name)
    embeddings = OpenAIEmbeddings(check_embedding_ctx_length=False)
    store = InMemoryStore(index={"embed": embeddings, "dims": 1536, "fields": ["text"]})
    for file in Path(context.data_directory).iterdir():
        store.put(("notes",), file.name, {"text": file.read_text()})

    def retrieve(state):
        return state | {"found": store.search(("notes",), query=state["question"], limit=2)}

    def write(state):
        notes = "\n".join(f"<note file={one.key}>{one.value}</note>" for one in state["found"])
        reply = model.invoke([("system", f"Cite [file].\n{notes}"), ("user", state["question"])])
        cited = set(re.findall(r"\[(\S+)\]", reply.text))
        is_sound = cited and cited <= {one.key for one in state["found"]}
        return {"answer": reply.text if is_sound else "No idea."}

    graph = StateGraph(dict).add_sequence([retrieve, write]).add_edge(START, "retrieve").compile()
    while prompt := context.get_user_prompt():
        print(graph.invoke({"question": prompt["content"]})["answer"])
