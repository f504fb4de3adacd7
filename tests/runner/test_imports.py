from pathlib import Path

import pytest

from practicum.runner.imports import leading_imports

HELPERS = {
    "plain.py": "import numpy\nLIMIT = 3\ndef ask(): print()",
    "settings.py": "import os\nos.environ['A'] = '1'",
    "tools/__init__.py": "",
    "tools/shop.py": "import requests, harness",
}


@pytest.mark.parametrize(
    ("source", "libraries"),
    [
        ("'Words.'\nimport json\nfrom openai.types import X", ["json", "openai.types"]),
        ("import plain, openai", ["numpy", "openai"]),
        ("from tools import shop\nimport openai", ["requests", "openai"]),
        ("try: import openai\nexcept ImportError: pass", ["openai"]),
        ("import openai\nimport os\nos.environ['A'] = '1'\nimport agents", ["openai", "os"]),
        ("from dotenv import load_dotenv\nload_dotenv()\nimport openai", ["dotenv"]),
        ("import settings, openai", ["os"]),
        ("HERE = Path(__file__)\nif __name__ == '__main__': go()\nimport openai", ["openai"]),
        ("if False: import openai", []),
        ("import venv.__main__", []),
        ("import openai\ndef (", []),
        ("(" * 10_000, []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_only_imports_that_nothing_could_have_changed_are_made_ahead(source, libraries):
    files = {Path(name): text.encode() for name, text in (HELPERS | {"harness.py": source}).items()}
    assert leading_imports(Path("harness.py"), files.get) == libraries
