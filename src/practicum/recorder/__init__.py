"""Passes requests on to a real service, and writes what happens as a scenario."""
