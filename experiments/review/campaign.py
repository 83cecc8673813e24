"""A campaign: paper -> figures -> repeats of the comparison -> summary -> seal -> page."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path

from ...base.errors import InputError, SlideproofError
from ...base.files import held, sha256_file, write_atomic, write_json
from ...base.process import patient
from ...base.wire import Json
from ...documents.paper import SAMPLE_PAPER, Paper, read_paper
from ...documents.slidev.session import slidev_programs
from ...harness.folder import LOCAL_RUNS, check_room, new_folder, refuse_existing
from ...harness.models import Client, Endpoint, Meter, ModelError, check_key, environment, resolve
from ...harness.papers import get_paper
from ...validators.catalog import OFFICIAL, shipped_protocol
from ...validators.seal import ATTRIBUTES, ATTRIBUTES_FILE, seal
from ...validators.secrets import Scanner, environment_keys, redact
from .agents import Ledger
from .comparison import Clients, compare
from .figures import write_figures
from .formats import TRIAL_PAGES, Format, open_format
from .loop import Loop
from .page import write_report
from .records import SUMMARY_FILE, Repeat
from .rehearsal import rehearsal
from .replies import Unreadable
from .settings import ReviewSettings
from .summary import summarise

Say = Callable[[str], None]
REHEARSAL_NOTE = (
    "A script stood in for every model. The renders, measurements and requests are real, and the scores come from "
    "simple rules on pixels: they say nothing of a model's quality."
)


@dataclass(frozen=True)
class ReviewResult:
    folder: Path
    summary: Json
    """As in comparison_summary.json. Its `status` is `completed`, `failed` or `interrupted`."""
    deck: Path | None
    """The best deck by the judge's score."""
    page: Path


def run_review(settings: ReviewSettings, output: Path | None = None, say: Say = lambda _: None) -> ReviewResult:
    """Run a campaign into `output`, a new folder, and seal it.

    Unusable input, a missing program and a refused key raise a `SlideproofError` before any folder is made. A later
    failure, or Ctrl-C, gives a sealed campaign like any other: see `summary["status"]`.
    """
    _check(settings, output)
    with ExitStack() as stack:
        paid = None if settings.dry_run else _endpoints(settings)
        paper = read_paper(_paper_file(settings))
        endpoints, counting = paid, "as the provider reported them"
        if not endpoints:
            scripted, counting = stack.enter_context(rehearsal(paper, settings.rules, settings.models.provider))
            endpoints = [scripted] * 3
            say("This is a rehearsal: no model is called, and nothing is spent.")
        meter = Meter(settings.budget)
        clients = Clients(*(stack.enter_context(Client(endpoint, meter=meter)) for endpoint in endpoints))
        folder = new_folder(output, "review")
        stack.enter_context(held(folder))
        refuse_existing(folder)
        write_atomic(folder / ATTRIBUTES_FILE, ATTRIBUTES)  # so that an audit finds a campaign that was killed
        format = stack.enter_context(open_format(settings.format, paper, folder, settings.sandbox))
        repeats: list[Repeat] = []
        loop = Loop(paper, format, settings.rules, settings.max_rounds, say)
        status, failure = _perform(settings, loop, clients, repeats)
        stack.enter_context(patient(lambda: say("Sealing the campaign. Press Ctrl-C again to leave it unsealed.")))
        if meter.usage.estimated:
            counting = "estimated, since the provider did not report them all"
        secrets = [*(endpoint.key for endpoint in endpoints), *environment_keys()]
        summary = {
            "status": status,
            "failure": failure and Scanner(secrets).scrub_text(failure),
            **_described(settings, paper, endpoints),
            "token_counting": counting,
            "spent": {"tokens": meter.usage.tokens, "cost": meter.usage.cost, "calls": meter.usage.requests},
            **summarise(repeats),
        }
        return _finish(format, summary, repeats, secrets, settings.sign)


def smoke_test(settings: ReviewSettings, output: Path | None = None) -> tuple[list[Path], list[str]]:
    """Render two pages with no model. Gives their pictures, and their serious faults: there should be none."""
    _check(settings, output)
    folder = new_folder(output, "smoke")
    with open_format(settings.format, None, folder, settings.sandbox) as format:
        _, findings = format.render(TRIAL_PAGES, "smoke")
    return sorted(folder.glob("rendered/smoke/*.png")), [f.message for f in findings if f.severity == "high"]


def _check(settings: ReviewSettings, output: Path | None) -> None:
    refuse_existing(output)
    check_room(output or LOCAL_RUNS)
    if settings.format == "slidev":
        slidev_programs(settings.sandbox)
    if settings.sign:
        from ...validators.signing import load_private_key

        load_private_key(settings.sign)


def _endpoints(settings: ReviewSettings) -> list[Endpoint]:
    """For text, vision and the judge."""
    models = settings.models
    if not (text := models.text or models.vision or environment().get("OPENAI_MODEL")):
        raise InputError("no model is named. Give --model, or rehearse at no cost with --dry-run.")
    names = [text, models.vision or text, models.judge or models.vision or text]
    found = {name: resolve(name, models.provider, models.base_url) for name in names}
    for endpoint in found.values():
        if refusal := Meter(settings.budget).refusal(endpoint):
            raise refusal
    checked = {name: check_key(endpoint) for name, endpoint in found.items()}
    return [checked[name] for name in names]


def _paper_file(settings: ReviewSettings) -> Path:
    if settings.paper or settings.dry_run:
        return get_paper(settings.paper or SAMPLE_PAPER)
    pin = shipped_protocol(OFFICIAL).paper
    assert pin and pin.pdf_url
    return get_paper(pin.pdf_url, pin.sha256)


def _perform(settings: ReviewSettings, loop: Loop, clients: Clients, repeats: list[Repeat]) -> tuple[str, str | None]:
    """Run the repeats into `repeats`, and give the status and the first failure. One failed repeat ends no other."""
    folder = loop.format.folder
    ledger = Ledger(folder)
    try:
        shutil.copyfile(loop.paper.path, folder / f"paper{'.pdf' if loop.paper.format == 'pdf' else '.md'}")
        write_figures(loop.paper, folder)
        loop.format.try_out()
        for number in range(1, settings.repeats + 1):
            repeats.append(repeat := Repeat())
            prefix = f"repeat{number}_" if settings.repeats > 1 else ""
            try:
                compare(repeat, loop, clients, ledger, {name: prefix + name for name in settings.arms})
            except (SlideproofError, Unreadable) as error:
                if isinstance(error, ModelError) and error.fatal:
                    raise
                repeat.failure = str(error)
    except (SlideproofError, OSError, KeyboardInterrupt) as error:
        status, failure = ("interrupted",) * 2 if isinstance(error, KeyboardInterrupt) else ("failed", str(error))
        for repeat in repeats[-1:]:
            repeat.failure = failure
        return status, failure
    failure = next((repeat.failure for repeat in repeats if repeat.failure), None)
    return "failed" if failure else "completed", failure


def _described(settings: ReviewSettings, paper: Paper, endpoints: Sequence[Endpoint]) -> Json:
    return {
        "rehearsal": settings.dry_run,
        "standing": "rehearsal" if settings.dry_run else "custom",
        "note": REHEARSAL_NOTE if settings.dry_run else None,
        "paper": {"title": paper.title or paper.path.stem, "file": paper.path.name, "sha256": sha256_file(paper.path)},
        "format": settings.format,
        "mode": settings.mode,
        "max_rounds": settings.max_rounds,
        "rules": asdict(settings.rules),
        "sandbox": settings.sandbox if settings.format == "slidev" else None,
        "models": {role: endpoint.model for role, endpoint in zip(Clients._fields, endpoints, strict=True)},
        "endpoints": [] if settings.dry_run else sorted({endpoint.base_url for endpoint in endpoints}),
    }


def _finish(
    format: Format, summary: Json, repeats: list[Repeat], secrets: list[str], sign: Path | None
) -> ReviewResult:
    folder, deck = format.folder, summary["deck_from"] and format.deliver(summary["deck_from"])
    write_json(folder / SUMMARY_FILE, summary := {**summary, "deck": deck and deck.name})
    redact(folder, secrets)
    claims = {key: summary[key] for key in ("status", "standing", "format", "mode")}
    seal(folder, kind="review", claims=claims, sign=sign)
    return ReviewResult(folder, summary, deck, write_report(folder, summary, repeats))
