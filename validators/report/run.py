"""One run on one self-contained page."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from ...base.errors import InputError, SlideproofError
from ...base.page import write_page
from ..evidence import Evidence
from ..judge import validate
from ..opening import open_run
from ..protocol import Protocol
from ..secrets import Scanner, environment_keys
from ..verdict import Pointer, Verdict
from . import exhibits
from .timeline import Timeline

REPORT_FILE = "report.html"
T = TypeVar("T")


def write_report(
    run: Path | str,
    output: Path | str | None = None,
    *,
    verdict: Verdict | None = None,
    protocol: Protocol | None = None,
) -> Path:
    """Write a run's page, by default to `report.html` in the run. Without a `verdict`, the run is judged first."""
    evidence = open_run(run, protocol)
    target = Path(output) if output else Path(run) / REPORT_FILE
    check_target(evidence.run, target, REPORT_FILE)
    verdict = verdict or validate(run, protocol)
    clean, notes = Scanner([*evidence.secrets, *environment_keys()]).scrub_text, []

    def attempt(what: str, read: Callable[[], T]) -> T | None:
        """A damaged run still gets its page, which says what it lacks."""
        try:
            return read()
        except (SlideproofError, RuntimeError, ValueError) as error:
            notes.append(clean(f"{what} cannot be shown: {error}".replace(f"{evidence.run}/", "")))
            return None

    def failed(name: str) -> bool:
        return name in verdict.gates and verdict.gates[name].status != "pass"

    leaks = verdict.gates["credential_scan_passed"].evidence if failed("credential_scan_passed") else []
    safe = all(pointer.file != evidence.name_of("$deck") for pointer in leaks)
    has_deck, shown = "pptx_reopens" in verdict.gates, safe and not failed("pptx_zip_valid")
    if has_deck and not shown:
        notes.append(f"The slides are not shown: the deck {'is missing or damaged' if safe else 'holds a credential'}.")
    pointers = [pointer for gate in verdict.gates.values() for pointer in gate.evidence]
    timeline = Timeline(clean, {p.line for p in pointers if p.line and p.file == evidence.stream_name})
    entries = [entry for gate in verdict.gates.values() for entry in gate.details.get("visuals", ())]
    with ThreadPoolExecutor(1) as aside:  # the slides take as long as all the rest
        drawing = aside.submit(exhibits.slides, evidence) if has_deck and shown else None
        attempt("The timeline", lambda: timeline.read(evidence.trace))
        crops = attempt("The visuals", lambda: [exhibits.crop(evidence, entry) for entry in entries]) or []
        slides = attempt("The slides", drawing.result) if drawing else None
    sheets = attempt("The grid", lambda: evidence.grids) if safe and "thumbnail_grid_present" in verdict.gates else None
    grids = {name: exhibits.picture(evidence, name, 1300) for name in (evidence.point(s).file for s in sheets or ())}

    anchors: dict[Any, str] = {evidence.name_of("$deck"): "slides", evidence.stream_name: "timeline"}
    anchors |= {evidence.name_of("$visuals"): "visuals", evidence.name_of("$paper"): "visuals"}
    anchors |= dict.fromkeys(grids, "grid") | {crop.entry["file"]: f"visual-{n}" for n, crop in enumerate(crops, 1)}
    anchors |= {(evidence.name_of("$deck"), None, s["number"]): f"slide-{s['number']}" for s in slides or ()}
    anchors |= {(evidence.stream_name, n, None): f"line-{row.lines[0]}" for row in timeline.rows for n in row.lines}

    def link(pointer: Pointer) -> tuple[str, str | None]:
        name = pointer.file.rpartition("/")[2]
        place = f"{name}:{pointer.line}" if pointer.line else f"slide {pointer.slide}" if pointer.slide else name
        return place, anchors.get((pointer.file, pointer.line, pointer.slide)) or anchors.get(pointer.file)

    return write_page(
        target,
        Path(__file__).with_name("run.html"),
        name=evidence.run.name,
        verdict=verdict,
        headline=headline(verdict),
        record=evidence.record,
        facts={name: clean(str(value)) for name, value in _facts(evidence, verdict, timeline).items()},
        notes=notes,
        link=link,
        clean=clean,
        timeline=timeline,
        slides=slides or [],
        grids={name: image for name, image in grids.items() if image},
        crops=crops,
    )


def headline(verdict: Verdict) -> str:
    return "official complete" if verdict.official_complete else "passed" if verdict.passed else "not passed"


def check_target(run: Path, target: Path, derived: str) -> None:
    """Any other file in the run would break its seal, or replace evidence."""
    if target.resolve().is_relative_to(run.resolve()) and target.resolve() != run.resolve() / derived:
        raise InputError(f"{target} is inside the run, where only {derived} may be written. Choose a path outside it.")
    if target.is_symlink() and target.parent.resolve().is_relative_to(run.resolve()):
        raise InputError(f"{target} is a link that the run holds. Remove it, or choose another path.")


def _facts(evidence: Evidence, verdict: Verdict, timeline: Timeline) -> dict[str, object]:
    record = evidence.record
    usage = record.usage if record and record.usage.requests else timeline
    facts: dict[str, object] = {
        "gates": f"{len(verdict.gates) - len(verdict.failures)} of {len(verdict.gates)}",
        "standing": verdict.standing,
        "seal": verdict.seal.state + (", late" if verdict.seal.late else ""),
        "signed by": verdict.seal.signer and verdict.seal.signer[:16],
        "runtime": f"{verdict.runtime} {record.runtime_version if record else ''}",
        "model": record.model if record else timeline.model,
        "tool calls": str(timeline.calls),
        "tokens in, out": f"{usage.input_tokens:,}, {usage.output_tokens:,}" if usage.input_tokens else "not recorded",
    }
    if record:
        cost = record.usage.cost_usd
        facts |= {"cost": "unknown" if cost is None else f"${cost:.4f}", "time": f"{record.seconds:.1f} s"}
        facts |= {"sandbox": record.sandbox, "stop": record.stop}
    return {name: value for name, value in facts.items() if value}
