"""The list of similar work, and a page for each finding with the shared code side by side."""

from collections.abc import Iterator

from practicum.classroom.pages.rendering import highlighted, render
from practicum.classroom.similarity.findings import Resemblance, SimilarityReport, Sources
from practicum.classroom.similarity.passages import Lines, shared_passages

SIMILARITY = "similarity.html"
#: Of each kind. The rest are only listed.
_SIDE_BY_SIDE = 100


def finding_title(found: Resemblance) -> str:
    first, *others = (student.label for student in found.students)
    match found.kind:
        case "identical":
            more = f" and {len(others) - 3} more" if len(others) > 3 else ""
            return f"The same code was handed in by {', '.join([first, *others[:3]])}{more}"
        case "pair":
            return f"{first} and {others[0]} share {found.share:.0%} of their own code"
        case "solution":
            return f"{first} has {found.share:.0%} of what {found.other} adds to the starter"
        case "name":
            return f"The ZIP from {first} was packaged under the name {found.other}"


def finding_link(similar: SimilarityReport, place: int) -> str:
    found = similar.findings[place]
    rank = sum(other.kind == found.kind for other in similar.findings[: place + 1])
    has_page = found.kind != "name" and rank <= _SIDE_BY_SIDE
    return f"similarity/{found.kind}-{rank}.html" if has_page else SIMILARITY


def similarity_pages(title: str, similar: SimilarityReport) -> Iterator[tuple[str, str]]:
    """Each with its path in the output folder."""
    links = [finding_link(similar, place) for place in range(len(similar.findings))]
    rows = [
        (f, link * (link != SIMILARITY)) for f, link in zip(similar.findings, links, strict=True)
    ]
    yield SIMILARITY, render("similarity.html", title=title, rows=rows, code=similar.code)
    for found, link in rows:
        if link:
            yield link, _side_by_side(title, found, similar)


def _side_by_side(title: str, found: Resemblance, similar: SimilarityReport) -> str:
    left = similar.code_of(found.students[0])
    if found.kind == "solution":
        right: Sources = similar.code.solutions[found.other]
    else:
        right = similar.code_of(found.students[1])
    passages = [
        (_excerpt(left, mine), _excerpt(right, theirs))
        for mine, theirs in shared_passages(left, right, similar.starter_runs)
    ]
    values = {"title": title, "found": found, "heading": finding_title(found)}
    return render("side_by_side.html", passages=passages, **values)


def _excerpt(files: Sources, lines: Lines) -> tuple[Lines, list[str]]:
    return lines, [*highlighted(lines.file, files[lines.file])[lines.first : lines.last + 1]]
