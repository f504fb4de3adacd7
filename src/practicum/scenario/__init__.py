"""Scenario files of version 1 and 2, both compiled to one graph."""
