"""Version 2: a file that reads like the conversation that it scripts."""
