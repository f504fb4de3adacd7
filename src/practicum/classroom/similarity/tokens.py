"""Code as runs of tokens that stay the same when names, comments and layout are changed.

Commas and round brackets are dropped too, since a formatter adds and removes them.
One expression reads every language. Pygments would know each better, but is many times slower.
"""

import keyword
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import NamedTuple

#: Tokens in a run. Fewer match by chance; more miss a copy in which every line was touched.
RUN = 10
_REST = (
    r'''|(?P<long>[rRbBfFuU]{0,2}(?:"""[\s\S]*?(?:"""|\Z)|\'\'\'[\s\S]*?(?:\'\'\'|\Z)))'''
    r"""|[rRbBfFuU]{0,2}(?P<text>"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|`[^`]*`?)"""
    r"|(?<!self)(?<!this)(?P<member>\.[^\W\d]\w*)|(?P<name>[^\W\d]\w*)|(?P<other>\d+|[^\s;\\,()])"
)
_HASH_COMMENTS = re.compile(rf"(?P<comment>#.*){_REST}")
_SLASH_COMMENTS = re.compile(
    rf"(?P<comment>//.*|/\*[\s\S]*?(?:\*/|\Z)|<!--[\s\S]*?(?:-->|\Z)){_REST}"
)
_WITH_HASH_COMMENTS = (".py", ".ipynb", ".rb", ".sh", ".r")
#: Names that a copy cannot change.
_BUILT_IN = """
all any bool dict enumerate filter float getattr int isinstance iter len list map max min next open
print range reversed set sorted str sum tuple type zip Exception KeyError TypeError ValueError
case catch const function let new null switch throw typeof var
"""
_FIXED = frozenset([*keyword.kwlist, *_BUILT_IN.split()])
_KINDS: dict[str | None, str] = {"comment": "comment", "long": "text", "text": "text"}
_SHORTEST_REMARK = 7


class Fingerprints(NamedTuple):
    #: A hash of the run that starts at each token, by the file's path.
    runs: dict[str, list[int]]
    #: Sentences in comments and docstrings.
    remarks: set[str]

    @property
    def distinct(self) -> set[int]:
        return set().union(*self.runs.values())


def fingerprints(files: Mapping[str, str]) -> Fingerprints:
    found = Fingerprints({}, set())
    for name, text in files.items():
        tokens = []
        for comment, long, quoted, member, word, other in _pattern(name).findall(text):
            if word:
                tokens.append(word if word in _FIXED else "name")
            elif other or member:
                tokens.append(other or member)
            elif quoted:
                # A key such as "role" says what the code does. A message is easily reworded.
                tokens.append("text" if " " in quoted else quoted[1:-1])
            else:
                found.remarks.update(_sentences(comment or long))
        runs = zip(*(tokens[at:] for at in range(RUN)), strict=False)
        found.runs[name] = [*map(hash, runs)]
    return found


def token_lines(name: str, text: str) -> list[int]:
    """The line of each token, counted from 0."""
    ends = [found.start() for found in re.finditer("\n", text)]
    tokens = (t for t in _pattern(name).finditer(text) if t.lastgroup not in ("comment", "long"))
    return [bisect_left(ends, token.start()) for token in tokens]


def pieces(name: str, text: str) -> Iterator[tuple[str, str]]:
    """The whole text in order. Each piece has a kind, such as `comment`, or none."""
    start = 0
    for token in _pattern(name).finditer(text):
        kind = _KINDS.get(token.lastgroup) or (
            "keyword" if token[0] in _FIXED else "number" * token[0].isdecimal()
        )
        if kind:
            yield from (("", text[start : token.start()]), (kind, token[0]))
            start = token.end()
    yield "", text[start:]


def _pattern(name: str) -> re.Pattern[str]:
    return _HASH_COMMENTS if name.lower().endswith(_WITH_HASH_COMMENTS) else _SLASH_COMMENTS


def _sentences(comment: str) -> list[str]:
    lines = (line.strip("#/*\"' \t").split() for line in comment.split("\n"))
    return [" ".join(words) for words in lines if len(words) >= _SHORTEST_REMARK]
