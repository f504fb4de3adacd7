from agents import Agent, Runner, function_tool


@function_tool
def weather(city: str) -> str:
    """The weather in a city.

    Args:
        city: Its name.
    """
    return f"Mild in {city}"


agent = Agent("Forecaster", instructions="Be brief.", tools=[weather])
print(Runner.run_sync(agent, "Weather?").final_output)
