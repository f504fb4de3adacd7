"""A run as JUnit XML, which CI services and other graders read."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from practicum.grading.results import RunRecord, StepResult
from practicum.reports.feedback import plain_findings

# XML cannot hold these, even escaped.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(record: RunRecord) -> bytes:
    counts = Counter(step.status for step in record.steps.values())
    totals = {
        "name": _legal(record.suite_title),
        "tests": str(len(record.steps)),
        "failures": str(counts["failed"]),
        "errors": str(counts["error"]),
        "skipped": str(counts["not_run"]),
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, timestamp=record.generated_at[:19])
    _points(suite, record.score.earned, record.score.possible)
    for step in record.steps.values():
        _describe(SubElement(suite, "testcase", name=step.id, classname=record.lab_id), step)
    indent(root)
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def _describe(case: Element, step: StepResult) -> None:
    _points(case, step.score, step.possible)
    if step.status == "failed":
        labels = "; ".join(root.label for root, _ in step.failures())
        failure = SubElement(case, "failure", message=_legal(labels), type="check")
        failure.text = _legal(plain_findings(step))
    elif step.status == "error":
        SubElement(case, "error", message=_legal(step.infrastructure_error or ""), type="grader")
    elif step.status == "not_run":
        SubElement(case, "skipped")
    if step.worker:
        for tag, text in (("system-out", step.worker.stdout), ("system-err", step.worker.stderr)):
            if text:
                SubElement(case, tag).text = _legal(text)


def _points(parent: Element, score: float, possible: float) -> None:
    properties = SubElement(parent, "properties")
    for name, value in (("score", score), ("possible", possible)):
        SubElement(properties, "property", name=name, value=f"{value:g}")


def _legal(text: str) -> str:
    return _FORBIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)
