"""One question and one student at a time, with the interface of mirofish-simulator."""
