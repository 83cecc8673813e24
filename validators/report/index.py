"""An index over many runs, with a page for each."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ...base.errors import InputError
from ...base.page import write_page
from ..audit import audit
from ..opening import is_run, open_run
from ..protocol import Protocol
from .run import check_target, headline, write_report


def write_index(paths: Iterable[Path | str], output: Path | str, *, protocol: Protocol | None = None) -> Path:
    """Audit every run below `paths`. `output` is the index, and the runs' pages go in a folder beside it."""
    output = Path(output)
    audited = [found for found in audit(paths, protocol) if is_run(Path(found.path))]
    if not audited:
        raise InputError("no run was found")
    for found in audited:
        check_target(Path(found.path), output, "")
    root = os.path.commonpath([Path(found.path).resolve().parent for found in audited])
    folder, rows = re.sub(r"[^\w.-]", "-", output.stem) + "-runs", []
    for number, found in enumerate(audited, 1):
        run, verdict = Path(found.path), found.verdict
        page = f"{folder}/{number}-{re.sub(r'[^A-Za-z0-9.-]', '-', run.resolve().name)[:80]}.html" if verdict else None
        if page:
            write_report(run, output.parent / page, verdict=verdict, protocol=protocol)
        rows.append(
            {
                "name": run.resolve().relative_to(root).as_posix(),
                "page": page,
                "audit": found,
                "headline": headline(verdict) if verdict else "unreadable",
                "record": open_run(run, protocol).record if verdict else None,
            }
        )
    verdicts = [found.verdict for found in audited if found.verdict]
    facts = {
        "runs": len(rows),
        "passed": sum(verdict.passed for verdict in verdicts),
        "official complete": sum(verdict.official_complete for verdict in verdicts),
        "rehearsals": sum(verdict.standing == "rehearsal" for verdict in verdicts),
        "with audit problems": sum(bool(found.problems) for found in audited),
    }
    failures = Counter(name for verdict in verdicts for name in verdict.failures).most_common()
    return write_page(output, Path(__file__).with_name("index.html"), rows=rows, facts=facts, failures=failures)
