"""A stand-in for SearXNG, with the lab's own results or two made from the query."""

from collections.abc import Sequence
from urllib.parse import parse_qs

from practicum.chat.reply import Refusal
from practicum.chat.text import normalise
from practicum.scenario.common import SearchResult, SearchRule
from practicum.server.call import Call, reply_json


class SearchService:
    def __init__(self, rules: Sequence[SearchRule]) -> None:
        self.rules = rules

    async def __call__(self, call: Call) -> None:
        try:
            call.refuse_foreign()
            query = parse_qs(call.query.decode(errors="replace")).get("q", [""])[0].strip()
            if call.path != "/search" or not query:
                raise Refusal(400, None, "Ask for /search?q=YOUR+QUERY.")
            await call.deliver(reply_json({"query": query, "results": self._results(query)}))
        except Refusal as refusal:
            await call.deliver(reply_json({"error": refusal.message}, refusal.status))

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
