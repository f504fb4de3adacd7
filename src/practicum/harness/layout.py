"""Lets a program import the rest of its repository, wherever in project/ it lies."""

import os
import sys
from pathlib import Path


def make_importable(path: str) -> str:
    """Its own folder comes first. Returns the package that its relative imports start from."""
    project, folder = Path(os.getcwd(), "project"), Path(path).parent
    above = [place for place in folder.parents if place.is_relative_to(project)]
    sys.path[:0] = map(str, [folder, *above])
    parts = [folder.name] if above else []
    for place in above[:-1]:
        if not (place / "__init__.py").is_file():
            break
        parts.insert(0, place.name)
    if parts:
        # Or agent/agent.py would be found in place of the package `agent`.
        has_namesake = (folder / f"{parts[0]}.py").is_file()
        sys.path.insert(0 if has_namesake else 1, str(above[len(parts) - 1]))
    return ".".join(parts)
