"""Grades a student's MCP server, with the grader as its client."""
