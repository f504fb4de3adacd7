"""Where mirofish-simulator keeps its agents."""
