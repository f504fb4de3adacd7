from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


def weather(city: str) -> str:
    """The weather in a city.

    Args:
        city: Its name.
    """
    return f"Mild in {city}"


model = ChatOpenAI(model="m").bind_tools([weather])
graph = StateGraph(MessagesState)
graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
graph.add_node("tools", ToolNode([weather]))
graph.add_edge(START, "model").add_edge("tools", "model")
graph.add_conditional_edges("model", tools_condition)
print(graph.compile().invoke({"messages": ["Weather?"]})["messages"][-1].content)
