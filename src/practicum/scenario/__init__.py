"""Scenario files of version 1 and 2, both compiled to one graph."""

from pathlib import Path

SUFFIXES = (".yaml", ".yml", ".json")
BUILT_IN_FOLDER = Path(__file__).with_name("built_in")
#: Folders beside the students' copy of a lab. The second has data whose braces are not templates.
DATA, PLAIN_DATA, PROVIDED = "data", "plain-data", "provided"
