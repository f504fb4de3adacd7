"""A stand-in for SearXNG, with the lab's own results or two made from the query."""

from collections.abc import Callable, Sequence
from urllib.parse import parse_qs

from practicum.chat.reply import ApiError
from practicum.chat.text import normalise
from practicum.providers.delivery import reply_json
from practicum.scenario.common import SearchResult, SearchRule
from practicum.server.http import Request, Service


class SearchService(Service):
    def __init__(
        self, rules: Sequence[SearchRule], on_query: Callable[[str], None] = lambda query: None
    ) -> None:
        self.rules = rules
        self.on_query = on_query

    def handle(self, call: Request) -> None:
        try:
            call.check()
            query = parse_qs(call.query.decode(errors="replace")).get("q", [""])[0].strip()
            if call.path != "/search" or not query:
                raise ApiError(400, None, "Ask for /search?q=YOUR+QUERY.")
            self.on_query(query)
            call.respond(reply_json({"query": query, "results": self._results(query)}))
        except ApiError as refusal:
            call.respond(reply_json({"error": refusal.message}, refusal.status))

    def _results(self, query: str) -> list[SearchResult]:
        for rule in self.rules:
            if normalise(rule.query) in normalise(query):
                return rule.results
        slug = "-".join(query.lower().split())[:48]
        return [
            SearchResult(
                f"{heading}: {query}",
                f"https://example.invalid/{section}/{slug}",
                f"A simulated search result about {query}.",
            )
            for heading, section in (("Course notes", "course"), ("Technical guide", "technical"))
        ]
