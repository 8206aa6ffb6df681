"""Results as JUnit XML, which CI services display: a suite for each file, a case for each check.

It keeps to junit-10.xsd of Jenkins's xUnit plugin, in which a case has no file and no line.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bl_verify.base.errors import InputError, printable
from bl_verify.base.replacing import FileKind
from bl_verify.claims.results.result import Result
from bl_verify.claims.results.text import describe, failure_text, standing

# An undecided check is an error, not a skip: CI services let skipped cases pass.
_TAGS = {"bad": "failure", "undecided": "error"}
_UNFINISHED = "the run has not finished"


def junit_results(results: Sequence[Result]) -> str:
    root = Element("testsuites", name="bl-verify")
    for file, group in groupby(results, key=lambda result: printable(result.file or "")):
        suite = SubElement(root, "testsuite", name=file, file=file)
        suite.extend([_case(result, file) for result in group])
    return _document(root)


def _notice(fault: InputError | None) -> str:
    if fault is None:
        return _one_error("bl-verify", "run", "unfinished", _UNFINISHED, _UNFINISHED)
    file = printable(fault.place.file if fault.place else "bl-verify")
    return _one_error(file, "input", "bad input", printable(fault.cause), str(fault))


_MARK = rb'\A<\?xml .*\s+<testsuites name="bl-verify"'
JUNIT = FileKind("a JUnit report", (".xml",), _MARK, _notice, is_awaited=True)


def _one_error(file: str, name: str, kind: str, message: str, text: str) -> str:
    root = Element("testsuites", name="bl-verify")
    suite = SubElement(root, "testsuite", name=file)
    case = SubElement(suite, "testcase", classname=file, name=name, time="0")
    SubElement(case, "error", type=kind, message=message).text = text
    return _document(root)


def _case(result: Result, file: str) -> Element:
    name = printable(f"{result.name}[{result.logic}]")
    case = Element("testcase", classname=file, name=name, time=f"{result.seconds:.3f}")
    if tag := _TAGS.get(standing(result)):
        kind = "not certified" if result.ok else result.verdict.value
        fault = SubElement(case, tag, type=kind, message=printable(describe(result)[0]))
        fault.text = failure_text(result)
    elif result.warnings:
        lines = (printable(f"warning: {warning}") for warning in result.warnings)
        SubElement(case, "system-out").text = "\n".join(lines)
    return case


def _document(root: Element) -> str:
    for group in (root, *root):
        cases = list(group.iter("testcase"))
        group.set("tests", str(len(cases)))
        group.set("failures", str(len(list(group.iter("failure")))))
        group.set("errors", str(len(list(group.iter("error")))))
        group.set("time", f"{sum(float(case.attrib['time']) for case in cases):.3f}")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
