from smolagents import OpenAIModel, ToolCallingAgent, tool


@tool
def weather(city: str) -> str:
    """The weather in a city.

    Args:
        city: Its name.
    """
    return f"Mild in {city}"


print(ToolCallingAgent([weather], OpenAIModel("m"), verbosity_level=-1).run("Weather?"))
