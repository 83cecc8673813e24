"""Resolve and check what a run starts from, before a folder is made or a model is paid."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ..base.errors import InputError
from ..base.files import sha256_file
from ..documents import paper as papers
from ..documents.paper.model import Paper
from ..validators.catalog import PAPER_DECK, PAPER_DECK_MARKDOWN, PPTX_ANY_PAPER, shipped_protocol
from ..validators.protocol import Protocol
from .options import Brief, RunOptions, Task
from .papers import get_paper
from .skills import OUR_SKILL, Skill, fetch_skill, read_skill

TEMPLATE_FILE, THEME_FILE = "template.pptx", "theme.json"


@dataclass(frozen=True)
class Inputs:
    rules: Protocol | None
    """The protocol that the user brought, if any. A shipped one is the judge's to find."""
    protocol: Protocol
    """As run: with the paper's pin and the skill's name filled in."""
    skill: Skill | None
    paper: Paper | None
    files: dict[str, Path]
    """What the workspace starts with, by its path there."""
    prompt: str
    outputs: tuple[str, ...]
    """What the workspace should end with."""


def gather_inputs(options: RunOptions, rules: Protocol | None) -> Inputs:
    given_skill = read_skill(options.skill) if options.skill else None
    source = _paper_file(options, rules)
    paper = papers.read_paper(source) if source else None
    protocol = rules or _usual_protocol(paper, given_skill)
    skill = _skill(protocol, given_skill, options.official_repo)
    if skill and protocol.skill:
        protocol = replace(protocol, skill=replace(protocol.skill, name=skill.name))
    files = {**options.task.inputs, **_brief_files(options.brief)}
    if paper and protocol.paper:
        if paper.format != protocol.paper.format:
            raise InputError(
                f"the protocol {protocol.experiment_id} takes a {protocol.paper.format} paper, not {source}"
            )
        linked = {name: paper.path.parent / name for name in paper.linked_files}
        name = protocol.paper.file or _plain_name(paper)
        hashes = {link: sha256_file(path) for link, path in linked.items()}
        protocol = protocol.with_paper(name, sha256_file(paper.path), hashes)
        files |= {name: paper.path, **linked}
    prompt = options.task.prompt or protocol.render_prompt() + _wishes(options.brief, protocol)
    if not prompt.strip():
        raise InputError(f"the protocol {protocol.experiment_id} has no prompt")
    return Inputs(rules, protocol, skill, paper, files, prompt, _outputs(protocol, options.task))


def _outputs(protocol: Protocol, task: Task) -> tuple[str, ...]:
    if task.outputs is not None or task.prompt:
        return task.outputs or ()
    names = ["$deck"] if "pptx_zip_valid" in protocol.gates else [name for s in protocol.steps for name in s.makes]
    return tuple(dict.fromkeys(map(protocol.fill, names)))


def _paper_file(options: RunOptions, rules: Protocol | None) -> Path | None:
    pin = rules.paper if rules else None
    if rules and not pin:
        if options.paper:
            raise InputError(f"the protocol {rules.experiment_id} takes no paper")
        return None
    source = options.paper or (pin and pin.pdf_url) or papers.SAMPLE_PAPER
    return get_paper(source, pin.sha256 if pin else None)


def _usual_protocol(paper: Paper | None, skill: Skill | None) -> Protocol:
    if skill and skill.uses_html2pptx:
        return shipped_protocol(PPTX_ANY_PAPER)
    return shipped_protocol(PAPER_DECK_MARKDOWN if paper and paper.format == "markdown" else PAPER_DECK)


def _skill(protocol: Protocol, given: Skill | None, local: Path | None) -> Skill | None:
    if not (pin := protocol.skill):
        return given
    if given:
        skill = given
    elif pin.repository and pin.revision and pin.tree:
        skill = read_skill(fetch_skill(pin.repository, pin.revision, pin.path or "", pin.tree, local))
    elif pin.name == OUR_SKILL.name:
        skill = read_skill(OUR_SKILL)
    else:
        raise InputError(
            f"the protocol {protocol.experiment_id} gives no repository, revision and tree. Add --skill DIR."
        )
    for name in (step.file for step in protocol.steps if step.file and step.do in ("read", "run")):
        if not (skill.folder / name).is_file():
            raise InputError(
                f"the protocol {protocol.experiment_id} needs {name}, which the skill {skill.name} lacks. "
                "Give a protocol for this skill with --protocol."
            )
    for name, pinned in pin.files.items():
        if not (skill.folder / name).is_file() or sha256_file(skill.folder / name) != pinned:
            raise InputError(f"{skill.folder / name} is not the file that the protocol pins ({pinned})")
    return skill


def _plain_name(paper: Paper) -> str:
    """A name that needs no quoting in a prompt or a shell, and that every file system can hold."""
    stem = re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", paper.path.stem))[:60].strip(".-")
    return f"{stem or 'paper'}.{'pdf' if paper.format == 'pdf' else 'md'}"


def _brief_files(brief: Brief) -> dict[str, Path]:
    files = {}
    if brief.template:
        from ..documents.deck.deck import Deck

        Deck.open(brief.template)
        files[TEMPLATE_FILE] = brief.template
    if brief.theme:
        from ..documents.compose.theme import load_theme

        load_theme(brief.theme)
        if brief.theme.endswith(".json"):
            files[THEME_FILE] = Path(brief.theme)
    return files


def theme_argument(brief: Brief) -> str | None:
    """The theme as the agent names it."""
    return THEME_FILE if brief.theme and brief.theme.endswith(".json") else brief.theme


def _wishes(brief: Brief, protocol: Protocol) -> str:
    fewest, most = protocol.output.minimum_slides, protocol.output.maximum_slides
    if brief.slides is not None and not fewest <= brief.slides <= most:
        raise InputError(f"--slides must be from {fewest} to {most} under the protocol {protocol.experiment_id}")
    wishes = {
        "Slides, with the title slide": brief.slides,
        "Audience": brief.audience,
        "Language of the slides": brief.language,
        "Theme": theme_argument(brief),
        "Template": brief.template and TEMPLATE_FILE,
    }
    lines = [f"- {name}: {value}\n" for name, value in wishes.items() if value]
    return "\nThe speaker asks for:\n" + "".join(lines) if lines else ""
