"""Terminal, HTML and CSV views of a check, a simulation, an analysis or a benchmark."""
