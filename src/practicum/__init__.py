"""Rehearse a course before it meets real models or real students."""

from practicum.version import __version__

__all__ = ["__version__"]
