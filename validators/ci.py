"""An audit in the formats that CI systems read: JUnit XML and SARIF 2.1.0."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from .audit import Audited
from .kept import MANIFEST_FILE

_RULES = {
    "unsealed": "The run has no manifest",
    "tampered": "A file differs from the one that was sealed",
    "incomplete": "A sealed file is missing",
    "changed": "The recorded verdict is not reproduced",
    "untrusted": "The run is not signed by a trusted key",
    "not-official": "The run is not a complete official run",
    "unreadable": "The run cannot be read",
}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_junit(results: Sequence[Audited]) -> bytes:
    """One test case for each run."""
    counts = {"name": "slideproof audit", "tests": str(len(results)), "failures": str(sum(not r.ok for r in results))}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, errors="0", skipped="0")
    for result in results:
        case = ElementTree.SubElement(
            suite, "testcase", classname=f"slideproof.{_xml(result.kind)}", name=_xml(result.path)
        )
        if result.problems:
            first = result.problems[0]
            failure = ElementTree.SubElement(case, "failure", type=first.rule, message=_xml(first.message))
            failure.text = _xml("\n".join(f"{problem.rule}: {problem.message}" for problem in result.problems))
        if result.verdict:
            lines = (f"{gate.status} {name}: {gate.reason}" for name, gate in result.verdict.gates.items())
            ElementTree.SubElement(case, "system-out").text = _xml("\n".join(lines))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"


def to_sarif(results: Sequence[Audited]) -> dict[str, Any]:
    """One result for each problem, placed at its file. Paths are relative to the current folder."""
    found = [
        {
            "ruleId": problem.rule,
            "level": "error",
            "message": {"text": f"{result.path}: {problem.message}"},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": _uri(Path(result.path, problem.file or MANIFEST_FILE))},
                        "region": {"startLine": problem.line or 1},
                    }
                }
            ],
        }
        for result in results
        for problem in result.problems
    ]
    rules = [{"id": rule, "shortDescription": {"text": text}} for rule, text in _RULES.items()]
    run = {"tool": {"driver": {"name": "slideproof", "rules": rules}}, "results": found}
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def _uri(path: Path) -> str:
    absolute = path.absolute()
    inside = absolute.is_relative_to(Path.cwd())
    return quote(os.fsencode(absolute.relative_to(Path.cwd()).as_posix())) if inside else absolute.as_uri()
