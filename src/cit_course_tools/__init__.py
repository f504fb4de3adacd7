"""The names of cit-course-tools, handed on from Practicum."""

from practicum.version import __version__ as VERSION  # noqa: N812

__all__ = ["VERSION"]
