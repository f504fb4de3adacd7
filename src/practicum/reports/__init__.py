"""Views of results: terminal, Markdown, HTML and JUnit."""
