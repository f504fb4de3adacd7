"""The model that is asked when none is named. It imports nothing, so `--help` can show it."""

DEFAULT_MODEL = "gpt-6-luna"
OPENAI_URL = "https://api.openai.com/v1"
